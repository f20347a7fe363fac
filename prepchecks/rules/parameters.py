"""Checking a rule's parameters, with errors that name the rule and the remedy."""

import math
import numbers
from collections.abc import Sequence
from typing import Any, ClassVar, NoReturn

from prepchecks.errors import ParameterError, PrepchecksError
from prepchecks.labels import Label, as_label, suggest


class ParameterChecks:
    """The methods with which a rule refuses a bad parameter, or a table that it cannot judge."""

    name: ClassVar[str]

    def refuse(self, problem: str) -> NoReturn:
        """Raise for a bad parameter."""
        raise ParameterError(f"{self.name}: {problem}")

    def give_up(self, problem: str) -> NoReturn:
        """Raise for a table that the rule cannot be applied to at all."""
        raise PrepchecksError(f"{self.name}: {problem}")

    def require_number(
        self,
        name: str,
        low: float,
        high: float = math.inf,
        *,
        above: bool = False,
        whole: bool = False,
        optional: bool = False,
    ) -> None:
        """Refuse a parameter unless it is a finite number from (or `above`) `low` to `high`."""
        given = getattr(self, name)
        if given is None and optional:
            return
        try:  # YAML reads 1e-3 as text
            numeric = isinstance(given, numbers.Real | str) and not isinstance(given, bool)
            value = float(given) if numeric else math.nan
        except ValueError, OverflowError:
            value = math.nan
        in_range = math.isfinite(value) and low <= value <= high and not (above and value == low)
        if not in_range or (whole and not value.is_integer()):
            span = f"above {low:g}" if above else f"of at least {low:g}"
            span += f" and at most {high:g}" if high < math.inf else ""
            hint = f" (for {value:g}%, write {value / 100:g})" if high == 1 < value <= 100 else ""
            noun = "a whole number" if whole else "a number"
            self.refuse(f"{name} must be {noun} {span}, got {given!r}{hint}")
        self._set(**{name: int(value) if whole else value})

    def require_choice(self, name: str, choices: Sequence[str | None]) -> None:
        """Refuse a parameter unless it is one of the choices."""
        given = getattr(self, name)
        if not isinstance(given, str | None) or given not in choices:
            listed = ", ".join(map(repr, choices))
            self.refuse(f"{name} must be one of {listed}, got {given!r}{suggest(given, choices)}")

    def require_seed(self) -> None:
        """Refuse a `seed` parameter that NumPy or scikit-learn would."""
        self.require_number("seed", 0, 2**32 - 1, whole=True)

    def require_at_most(self, numeric: Sequence[Label], most: int) -> None:
        """Give up on more columns than the rule's cost allows."""
        if len(numeric) > most:
            self.give_up(
                f"{len(numeric):,} numeric columns is over the limit of {most:,}; "
                "narrow them down first, or pass columns="
            )

    def require_flag(self, name: str) -> None:
        """Refuse a parameter unless it is `True` or `False`."""
        given = as_label(getattr(self, name))
        if not isinstance(given, bool):
            self.refuse(f"{name} must be True or False, got {given!r}")
        self._set(**{name: given})

    def _set(self, **values: Any) -> None:
        for name, value in values.items():
            object.__setattr__(self, name, value)
