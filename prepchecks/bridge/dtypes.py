"""Pandera's dtypes as plain values, so that a plan or a schema file can hold their options."""

import dataclasses
import datetime
import inspect
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from pandera.engines import pandas_engine
lazy import polars as pl
lazy from pandera.engines import polars_engine

from prepchecks.errors import PrepchecksError
from prepchecks.json_values import through_json
lazy from prepchecks.engines.polars import series_to_pandas

type Description = tuple[str, dict[str, Any]]
"""The name of a pandas dtype, and options. These are the arguments of the dtype's class, and:

- `class`, the class among those registered with Pandera, where the name does not tell it;
- `polars`, a Polars dtype as its name and arguments. The pandas dtype is then the nearest one.
"""

_POLARS_ARGUMENTS = ("time_unit", "time_zone", "precision", "scale", "inner", "size")
# A decimal's context follows from its options, and an enum's values are its categories.
_DERIVED = ("_ctx", "enum_type")


def describe(dtype: Any) -> Description | None:
    """Plain values from which `rebuild` makes this very dtype; `None` if there are none."""
    polars = any(k.__module__ == "pandera.engines.polars_engine" for k in type(dtype).__mro__)
    # A dtype's constructor may be the user's own, and so may raise anything.
    with suppress(Exception):
        for name, options in _candidates(dtype, polars):
            with suppress(Exception):
                if _same(rebuild(name, through_json(options), polars=polars), dtype):
                    return name, options
    return None


def rebuild(name: str, options: Mapping[str, Any], *, polars: bool = False) -> Any:
    """The dtype that `describe` described, for `pandera.polars` or else for `pandera.pandas`."""
    arguments = {key: value for key, value in options.items() if key not in ("class", "polars")}
    if "polars" in options and not polars:
        return pandas_engine.Engine.dtype(name)
    if "class" in options:
        engine = polars_engine.Engine if polars else pandas_engine.Engine
        return _registered(engine, options["class"])(**arguments)
    if polars:
        return polars_engine.Engine.dtype(_polars_dtype(options["polars"]))
    named = pandas_engine.Engine.dtype(name)
    return type(named)(**(_arguments(named) | arguments)) if arguments else named


def _candidates(dtype: Any, polars: bool) -> Iterator[Description]:
    name, options = str(dtype), {}
    if polars:
        name = str(series_to_pandas(pl.Series([None], dtype=dtype.type)).dtype)
        options = {"polars": _polars_description(dtype.type)}
    yield name, options
    yield str(dtype.type), options
    yield name, {**options, "class": _path(type(dtype)), **_arguments(dtype)}


def _arguments(dtype: Any) -> dict[str, Any]:
    accepted = inspect.signature(type(dtype)).parameters
    given = {
        f.name: getattr(dtype, f.name) for f in dataclasses.fields(dtype) if f.name in accepted
    }
    return {k: str(v) if isinstance(v, datetime.tzinfo) else v for k, v in given.items()}


def _same(first: Any, second: Any) -> bool:
    """Pandera's own `==` leaves out options such as `to_datetime_kwargs`."""

    def state(dtype: Any) -> dict[str, str]:
        return {k: str(v) for k, v in vars(dtype).items() if k not in _DERIVED}

    alike = type(first) is type(second) and first.type == second.type
    return alike and state(first) == state(second)


def _path(kind: type) -> str:
    return f"{kind.__module__}.{kind.__qualname__}"


def _registered(engine: Any, path: str) -> Any:
    for kind in engine.get_registered_dtypes():
        if _path(kind) == path:
            return kind
    raise PrepchecksError(
        f"the dtype {path!r} is not registered with Pandera; import its module first"
    )


def _polars_description(dtype: Any) -> list[Any]:
    arguments = [getattr(dtype, name) for name in _POLARS_ARGUMENTS if hasattr(dtype, name)]
    if isinstance(dtype, pl.Enum):
        arguments = [dtype.categories.to_list()]
    elif isinstance(dtype, pl.Struct):
        arguments = [{name: _polars_description(t) for name, t in dtype.to_schema().items()}]
    elif isinstance(dtype, pl.List | pl.Array):
        arguments[0] = _polars_description(dtype.inner)
    return [dtype.base_type().__name__, *arguments]


def _polars_dtype(description: Any) -> Any:
    name, *arguments = description
    kind = getattr(pl.datatypes, name, None)
    if not (isinstance(kind, type) and issubclass(kind, pl.DataType)):
        raise PrepchecksError(f"Polars has no dtype {name!r}")
    if kind is pl.Struct:
        arguments = [{field: _polars_dtype(inner) for field, inner in arguments[0].items()}]
    elif kind in (pl.List, pl.Array):
        arguments[0] = _polars_dtype(arguments[0])
    return kind(*arguments)
