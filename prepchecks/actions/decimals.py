"""The cap of a column that held decimals in training."""

from dataclasses import dataclass

from prepchecks.actions.bounds import Cap


@dataclass(frozen=True)
class CapDecimals(Cap):
    """A cap that knows the scale in training, since a column of Python objects declares none."""

    name = "cap_decimals"

    scale: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if type(self.scale) is not int or abs(self.scale) > 10_000:
            raise ValueError(f"{self.scale!r} is not a scale")

    def known_scale(self) -> int:
        return self.scale
