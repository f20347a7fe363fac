"""The schema class that our builders return."""

from typing import Any

from pandera.pandas import DataFrameSchema

from prepchecks.schemas.validation import validate
lazy from prepchecks import strategies


class PrepSchema(DataFrameSchema):
    """A `DataFrameSchema` whose prepchecks rules always judge the whole table, gaps included.

    `head=`, `tail=`, `sample=`, `default=` and `drop_invalid_rows=` apply to Pandera's own checks.
    """

    @classmethod
    def adopt(cls, schema: Any) -> PrepSchema:
        """The same schema as one of this class."""
        adopted = cls.__new__(cls)
        adopted.__dict__ = dict(schema.__dict__)
        return adopted

    @classmethod
    def get_backend(cls, *args: Any, **kwargs: Any) -> Any:
        """Pandera looks backends up by the exact class."""
        return DataFrameSchema.get_backend(*args, **kwargs)

    def validate(
        self,
        check_obj: Any,
        head: int | None = None,
        tail: int | None = None,
        sample: int | None = None,
        random_state: int | None = None,
        lazy: bool = False,
        inplace: bool = False,
    ) -> Any:
        """Return the frame if it passes; else raise `SchemaError`, or if `lazy`, `SchemaErrors`."""
        subset = {"head": head, "tail": tail, "sample": sample, "random_state": random_state}
        return validate(self, check_obj, lazy=lazy, inplace=inplace, **subset)

    def strategy(  # type: ignore[override]
        self, *, size: int | None = None, n_regex_columns: int = 1
    ) -> Any:
        """A Hypothesis strategy for frames that pass; see `prepchecks.strategies.valid_frames`."""
        return strategies.valid_frames(self, size=size, n_regex_columns=n_regex_columns)

    def example(  # type: ignore[override]
        self, size: int | None = None, n_regex_columns: int = 1, *, seed: int | None = None
    ) -> Any:
        """One frame that passes. The same `seed` gives the same frame."""
        return strategies.example(self, size=size, n_regex_columns=n_regex_columns, seed=seed)
