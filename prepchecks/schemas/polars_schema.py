"""The schema class for a file that `pandera.polars` wrote."""

from pandera.polars import DataFrameSchema

from prepchecks.schemas.prep_schema import WholeTableRules


class PolarsPrepSchema(WholeTableRules, DataFrameSchema):
    """A Polars `DataFrameSchema` whose prepchecks rules always judge the whole table."""
