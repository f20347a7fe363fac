"""What Pandera's dtypes and checks allow in one column."""

import math
import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from pandera.pandas import SeriesSchema

from prepchecks.engines.base import Kind, Mask
from prepchecks.labels import show, show_some
from prepchecks.strategies import text
from prepchecks.strategies.domains import Domain, Listed, Range
from prepchecks.strategies.refusals import CannotGenerateError
from prepchecks.strategies.storage import Storage

_LISTS = {"equal_to": "value", "isin": "allowed_values", "unique_values_eq": "values"}
_HOLES = {"not_equal_to": "value", "notin": "forbidden_values"}
_STRICT = ("greater_than", "less_than")
_RANGES = (*_STRICT, "greater_than_or_equal_to", "less_than_or_equal_to", "in_range")
_TEXT = ("str_matches", "str_contains", "str_startswith", "str_endswith", "str_length")
_CATEGORIES = 8
_SAMPLED_STRETCHES = 8
REMEDY = "leave it out of the schema that you generate from, and filter the frames with it"

_Known = list[tuple[str, Mapping[str, Any]]]


@dataclass(frozen=True)
class Spec:
    """One way to fill a column.

    Attributes:
        allowed: The values that Pandera's checks allow.
        domain: Those of them that our rules allow too.
        complete: Whether every value has to appear.
    """

    allowed: Domain
    domain: Domain
    nullable: bool
    unique: bool
    complete: bool

    @property
    def kind(self) -> Kind:
        """What the column holds."""
        return self.allowed.storage.kind


def built_in(check: Any) -> str | None:
    """Which of Pandera's built-in checks this is. Its user may have renamed it."""
    names = (check.name, (check.error or "").partition("(")[0])
    known = (*_LISTS, *_HOLES, *_RANGES, *_TEXT)
    return next((name for name in names if name in known and check.statistics), None)


def spec_for(
    storage: Storage,
    checks: Sequence[Any],
    *,
    nullable: bool,
    unique: bool,
    count: int,
    words: Sequence[str],
) -> Spec:
    """The values of this dtype that pass the checks.

    Where they have to be listed there are about `count`, and text includes the `words`.
    """
    known = [(name, check.statistics) for check in checks if (name := built_in(check))]
    try:
        domain = _domain(storage, checks, known, count, words)
    except (TypeError, ValueError, OverflowError, AttributeError, NotImplementedError) as error:
        raise CannotGenerateError(
            f"{_named(checks)} cannot be applied to {storage.dtype} ({show(error)}); "
            "correct the check or the dtype"
        ) from error
    if not domain.size:
        remedy = "loosen the checks" if len(known) == len(checks) else "list some with Check.isin"
        raise CannotGenerateError(
            f"found no {storage.dtype} value that passes {_named(checks)}; {remedy}"
        )
    complete = any(name == "unique_values_eq" for name, _ in known)
    nullable &= storage.holds_gaps and not complete and all(check.ignore_na for check in checks)
    return Spec(domain, domain, nullable, unique, complete)


def _named(checks: Sequence[Any]) -> str:
    return show_some([check.error or check.name for check in checks]) or "its dtype"


def _values(known: _Known, keys: Mapping[str, str]) -> list[list[Any]]:
    """The values that each of these checks names."""
    given = [(keys[name] == "value", stats[keys[name]]) for name, stats in known if name in keys]
    return [
        [v] if single else sorted(v, key=repr) if isinstance(v, set | frozenset) else list(v)
        for single, v in given
    ]


def _domain(
    storage: Storage, checks: Sequence[Any], known: _Known, count: int, words: Sequence[str]
) -> Domain:
    if lists := _values(known, _LISTS):
        cells = _stored(storage, min(lists, key=len))
    elif storage.numbers is not None:
        found = _range(storage, known)
        if len(known) == len(checks) or not found.size:
            return found
        rng = np.random.default_rng(0)
        stretches = [found.levels(count, rng) for _ in range(_SAMPLED_STRETCHES)]
        cells = found.series(np.concatenate([found.levels(count), *stretches]))
    elif storage.kind is Kind.BOOLEAN:
        cells = storage.series([False, True])
    elif storage.kind is Kind.CATEGORY and getattr(storage.dtype, "categories", None) is not None:
        cells = storage.series(storage.dtype.categories)
    elif storage.kind in (Kind.TEXT, Kind.CATEGORY):
        cells = storage.series([*text.candidates(known, count), *words])
    else:
        raise CannotGenerateError(
            "values of its dtype cannot be made up; list some with Check.isin, or declare a "
            "number, boolean, text, category, date, time, duration or decimal"
        )
    cells = cells.dropna().reset_index(drop=True)
    for check in checks:
        if len(cells) and built_in(check) != "unique_values_eq":
            cells = cells[_passes(check, cells)].reset_index(drop=True)
    if storage.kind is Kind.CATEGORY and getattr(storage.dtype, "categories", ()) is None:
        few = [c for at, c in enumerate(cells) if lists or at < _CATEGORIES or c in words]
        cells = storage.series(few)
    return Listed.of(storage, cells)


def _stored(storage: Storage, values: list[Any]) -> pd.Series[Any]:
    """Those of the values that the dtype can hold."""
    if storage.kind is Kind.TEXT and not all(isinstance(value, str) for value in values):
        values = [value for value in values if isinstance(value, str) or storage.mixed]
    elif (categories := getattr(storage.dtype, "categories", None)) is not None:
        values = [value for value in values if value in categories]
    elif storage.kind.numeric:
        whole = Range(storage) if storage.numbers is not None else None
        values = [
            value
            for value in values
            if isinstance(value, int | float | np.number | np.bool_)
            and not pd.isna(value)
            and (value in (0, 1) if whole is None else whole.nearest(value, True) is not None)
            and (storage.kind is Kind.FLOAT or whole is None or whole.nearest(value, True) == value)
        ]
    return storage.series(values)


def _range(storage: Storage, known: _Known) -> Range:
    found = Range(storage)
    for name, stats in known:
        if name in _TEXT:
            raise TypeError("it is for text")
        if name not in _RANGES:
            continue
        ends = [-math.inf, math.inf]
        for at, side in enumerate(("min", "max")):
            if f"{side}_value" in stats:
                ends[at] = storage.encode(stats[f"{side}_value"])
                if name in _STRICT or not stats.get(f"include_{side}", True):
                    ends[at] = found.past(ends[at], up=side == "min")
        found = found.within(*ends)
    holes = [value for values in _values(known, _HOLES) for value in values if not pd.isna(value)]
    if storage.kind.numeric:
        holes = _stored(storage, holes).tolist()
    return replace(found, holes=frozenset(map(storage.encode, holes)))


def _passes(check: Any, cells: pd.Series[Any]) -> Mask:
    """Pandera's own verdict on each value."""
    verdicts = None
    if check.groupby is None:
        SeriesSchema().validate(cells)  # Pandera registers its backends on first use
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # such as pandas' on groups in a pattern
            verdicts = check(cells).check_output
    if not isinstance(verdicts, pd.Series) or not verdicts.index.equals(cells.index):
        raise CannotGenerateError(
            f"the check {_named([check])} is your own code and judges the column as a whole, so "
            f"values cannot be built for it; {REMEDY}"
        )
    return np.asarray(verdicts.fillna(False), dtype=bool)
