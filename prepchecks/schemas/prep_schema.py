"""The schema classes that our builders and `load_schema` return."""

from typing import Any

from pandera.pandas import DataFrameSchema

from prepchecks.bridge.layout import for_polars
from prepchecks.bridge.whole_table_rules import WholeTableRules
from prepchecks.rules.base import Labels
lazy from prepchecks import strategies
lazy from prepchecks.bridge.polars_schema import PolarsPrepSchema


class PrepSchema(WholeTableRules, DataFrameSchema):
    """A `DataFrameSchema` whose prepchecks rules always judge the whole table, gaps included.

    `head=`, `tail=`, `sample=`, `default=` and `drop_invalid_rows=` apply to Pandera's own checks.
    """

    def strategy(  # type: ignore[override]
        self, *, size: int | None = None, n_regex_columns: int = 1, regex_names: Labels = None
    ) -> Any:
        """A Hypothesis strategy for frames that pass; see `prepchecks.strategies.valid_frames`."""
        return strategies.valid_frames(
            self, size=size, n_regex_columns=n_regex_columns, regex_names=regex_names
        )

    def example(  # type: ignore[override]
        self,
        size: int | None = None,
        n_regex_columns: int = 1,
        *,
        regex_names: Labels = None,
        seed: int | None = None,
    ) -> Any:
        """One frame that passes. The same `seed` gives the same frame."""
        return strategies.example(
            self, size=size, n_regex_columns=n_regex_columns, regex_names=regex_names, seed=seed
        )


def adopted(schema: Any) -> PrepSchema:
    """The schema as one of our classes; that for Polars has all but `strategy` and `example`."""
    kind: Any = PolarsPrepSchema if for_polars(schema) else PrepSchema
    ours: PrepSchema = kind.adopt(schema)
    return ours
