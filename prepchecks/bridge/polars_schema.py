"""The schema class for a file that `pandera.polars` wrote."""

from pandera.polars import DataFrameSchema

from prepchecks.bridge.whole_table_rules import WholeTableRules


class PolarsPrepSchema(WholeTableRules, DataFrameSchema):
    """A Polars `DataFrameSchema` whose prepchecks rules always judge the whole table."""
