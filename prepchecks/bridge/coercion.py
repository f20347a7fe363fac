"""A schema's `coerce=True` as an action on one column. Pandera does the converting."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

import pandas as pd
from pandera import dtypes
from pandera.engines import pandas_engine
from pandera.errors import ParserError
lazy from pandera.polars import PolarsData

from prepchecks.actions import CellAction, ColumnError
from prepchecks.bridge.dtypes import rebuild
from prepchecks.engines import engine_of
from prepchecks.engines.base import Column, Stored


@dataclass(frozen=True)
class Coerce(CellAction):
    """Convert the column to the dtype that `dtypes.describe` gave as `dtype` and `options`."""

    name = "coerce"
    remedy = "converts the column"

    dtype: str
    options: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.dtype, str) or not isinstance(self.options, Mapping):
            raise ValueError("coerce takes the name of a dtype, and its options")

    @property
    def conversion(self) -> tuple[str, Mapping[str, Any]]:
        return self.dtype, self.options

    def edit(self, column: Column) -> Column:
        stored = column.stored()
        on_polars = "polars" in self.options and engine_of(stored.to_frame()) == "polars"
        try:
            return self._with_polars(stored) if on_polars else self._with_pandas(stored)
        except (ParserError, TypeError, ValueError) as error:
            dtype = self.options["polars"][0] if on_polars else self.dtype
            raise ColumnError(
                self.column, f"some of its values cannot be read as {dtype}; correct those values"
            ) from error

    def _with_polars(self, stored: Stored) -> Stored:
        frame = stored.to_frame().rename(lambda _: "cells").lazy()
        dtype = rebuild(self.dtype, self.options, polars=True)
        return stored.of_series(dtype.try_coerce(PolarsData(frame, "cells")).collect().to_series())

    def _with_pandas(self, stored: Stored) -> Stored:
        series, name = stored.to_pandas(), self.dtype
        if re.fullmatch(r"u?int\d+|bool", name):
            # These have no missing value. Whether one is allowed is for the schema to say later.
            nullable = "boolean" if name == "bool" else name.replace("u", "U").replace("i", "I")
            keeps_dtype = stored.one_of_many and series.dtype == nullable
            name = nullable if keeps_dtype or stored.missing().any() else name
        dtype = rebuild(name, self.options)
        converted, example = dtype.try_coerce(series), _example(dtype)
        if example is None or converted.notna().any() or engine_of(stored.to_frame()) == "pandas":
            return stored.of_series(converted)
        # Arrow and Polars tell the type of objects by their values, and this partition has none.
        return stored.of_series(pd.Series([*[None] * len(series), example])).take(slice(-1))


def _example(dtype: Any) -> Any:
    """A value of a dtype that pandas holds as Python objects; `None` for any other dtype."""
    if isinstance(dtype, dtypes.Decimal):
        return Decimal(1).scaleb(-dtype.scale)
    return date.min if isinstance(dtype, pandas_engine.Date) else None
