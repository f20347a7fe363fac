"""What Pandera's checks demand of values: read from a built-in check, or found by running it.

Pandera documents neither the keys of a built-in check's `statistics` nor `check_output`. Nothing
else tells a check's limits or its verdict on each row, so tests/bridge/test_check_demands.py
pins both.
"""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandera.pandas import SeriesSchema

from prepchecks.engines.base import Mask

_LISTS = {"isin": "allowed_values", "unique_values_eq": "values"}
_STRICT = ("greater_than", "less_than")
_RANGES = (*_STRICT, "greater_than_or_equal_to", "less_than_or_equal_to", "in_range")
_TEXT = ("str_matches", "str_contains", "str_startswith", "str_endswith", "str_length")
_BUILT_IN = (*_LISTS, "equal_to", "not_equal_to", "notin", *_RANGES, *_TEXT)


class End(NamedTuple):
    """One end of a range. A `strict` end is itself outside the range."""

    value: Any
    upper: bool
    strict: bool


@dataclass
class TextDemands:
    """What the `str_` checks ask for."""

    patterns: list[Any] = field(default_factory=list)
    prefixes: list[str] = field(default_factory=list)
    suffixes: list[str] = field(default_factory=list)
    min_lengths: list[int] = field(default_factory=list)
    max_lengths: list[int] = field(default_factory=list)


@dataclass
class Demands:
    """What some checks ask of each value.

    Attributes:
        lists: A value has to be in each of these.
        needs_every_value: Whether each listed value has to appear.
        has_user_code: Whether there is also a check whose meaning cannot be read.
    """

    lists: list[list[Any]] = field(default_factory=list)
    excluded: list[Any] = field(default_factory=list)
    ends: list[End] = field(default_factory=list)
    text: TextDemands = field(default_factory=TextDemands)
    needs_every_value: bool = False
    has_user_code: bool = False


def built_in_name(check: Any) -> str | None:
    """Which of Pandera's built-in checks this is, even if its user has renamed it."""
    names = (check.name, (check.error or "").partition("(")[0])
    return next((name for name in names if name in _BUILT_IN and check.statistics), None)


def demands_of(checks: Sequence[Any]) -> Demands:
    """Read the parameters of the built-in checks among these."""
    demands = Demands()
    for check in checks:
        name, given = built_in_name(check), check.statistics
        if name is None:
            demands.has_user_code = True
        elif name in _LISTS:
            demands.lists.append(_in_order(given[_LISTS[name]]))
            demands.needs_every_value |= name == "unique_values_eq"
        elif name == "equal_to":
            demands.lists.append([given["value"]])
        elif name == "not_equal_to":
            demands.excluded.append(given["value"])
        elif name == "notin":
            demands.excluded += _in_order(given["forbidden_values"])
        elif name in _RANGES:
            for side in ("min", "max"):
                if f"{side}_value" in given:
                    strict = name in _STRICT or not given.get(f"include_{side}", True)
                    demands.ends.append(End(given[f"{side}_value"], side == "max", strict))
        else:
            _read_text_check(name, given, demands.text)
    return demands


def _in_order(values: Any) -> list[Any]:
    return sorted(values, key=repr) if isinstance(values, set | frozenset) else list(values)


def _read_text_check(name: str, given: Any, text: TextDemands) -> None:
    if name == "str_length":
        for lengths, key in ((text.min_lengths, "min_value"), (text.max_lengths, "max_value")):
            lengths += [given[k] for k in (key, "exact_value") if given.get(k) is not None]
    elif name in ("str_matches", "str_contains"):
        text.patterns.append(given["pattern"])
    else:
        affix = given["string"]  # pandas also takes a tuple of alternatives
        affixes = text.prefixes if name == "str_startswith" else text.suffixes
        affixes.append(affix if isinstance(affix, str) else affix[0])


def passing_rows(check: Any, data: pd.Series[Any] | pd.DataFrame) -> Mask:
    """The rows that the check does not object to. One verdict for all the data marks no row out."""
    verdicts = None
    if check.groupby is None and built_in_name(check) != "unique_values_eq":
        SeriesSchema().get_backend(pd.Series())  # Pandera registers its backends on first use
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as pandas' on groups in a pattern
            verdicts = check(data).check_output
    if not isinstance(verdicts, pd.Series | pd.DataFrame) or not verdicts.index.equals(data.index):
        return np.ones(len(data), dtype=bool)
    passed = np.asarray(verdicts.fillna(False), dtype=bool)
    return np.asarray(passed.reshape(len(data), -1).all(axis=1))
