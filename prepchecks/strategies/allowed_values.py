"""The values of one dtype that pass a column's Pandera checks."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from prepchecks.bridge.check_demands import Demands, TextDemands, demands_of, passing_rows
from prepchecks.bridge.declarations import Declaration
from prepchecks.drafting.domains import Domain, Listed, Range, Spec
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.drafting.storage import Storage
from prepchecks.engines.base import Kind
from prepchecks.labels import show, show_some
from prepchecks.strategies import candidate_text

_CATEGORIES = 8
_SAMPLED_STRETCHES = 8


def spec_for(storage: Storage, declared: Declaration, count: int, words: Sequence[str]) -> Spec:
    """The values of this dtype that the declaration allows.

    Where they have to be listed there are about `count`, and text includes the `words`.
    """
    checks = declared.checks
    demands = demands_of(checks)
    try:
        domain = _domain(storage, checks, demands, count, words)
    except (TypeError, ValueError, OverflowError, AttributeError, NotImplementedError) as error:
        raise CannotGenerateError(
            f"{_named(checks)} cannot be applied to {storage.dtype} ({show(error)}); "
            "correct the check or the dtype"
        ) from error
    if not domain.size:
        remedy = "list some with Check.isin" if demands.has_user_code else "loosen the checks"
        raise CannotGenerateError(
            f"found no {storage.dtype} value that passes {_named(checks)}; {remedy}"
        )
    nullable = declared.nullable and storage.holds_missing and not demands.needs_every_value
    nullable &= all(check.ignore_na for check in checks)
    return Spec(domain, domain, nullable, declared.unique, demands.needs_every_value)


def _named(checks: Sequence[Any]) -> str:
    return show_some([check.error or check.name for check in checks]) or "its dtype"


def _domain(
    storage: Storage, checks: Sequence[Any], demands: Demands, count: int, words: Sequence[str]
) -> Domain:
    if demands.lists:
        cells = _stored(storage, min(demands.lists, key=len))
    elif storage.numbers is not None:
        found = _range(storage, demands)
        if not demands.has_user_code or not found.size:
            return found
        rng = np.random.default_rng(0)
        stretches = [found.levels(count, rng) for _ in range(_SAMPLED_STRETCHES)]
        cells = found.series(np.concatenate([found.levels(count), *stretches]))
    elif storage.kind is Kind.BOOLEAN:
        cells = storage.series([False, True])
    elif storage.kind is Kind.CATEGORY and getattr(storage.dtype, "categories", None) is not None:
        cells = storage.series(storage.dtype.categories)
    elif storage.kind in (Kind.TEXT, Kind.CATEGORY):
        cells = storage.series([*candidate_text.candidates(demands.text, count), *words])
    else:
        raise CannotGenerateError(
            "values of its dtype cannot be made up; list some with Check.isin, or declare a "
            "number, boolean, text, category, date, time, duration or decimal"
        )
    cells = cells.dropna().reset_index(drop=True)
    for check in checks:
        if len(cells):
            cells = cells[passing_rows(check, cells)].reset_index(drop=True)
    if storage.kind is Kind.CATEGORY and getattr(storage.dtype, "categories", ()) is None:
        few = [c for at, c in enumerate(cells) if demands.lists or at < _CATEGORIES or c in words]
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


def _range(storage: Storage, demands: Demands) -> Range:
    if demands.text != TextDemands():
        raise TypeError("it is for text")
    found = Range(storage)
    for value, upper, strict in demands.ends:
        end = storage.encode(value)
        end = found.past(end, up=not upper) if strict else end
        found = found.within(found.low, end) if upper else found.within(end, found.high)
    excluded = [value for value in demands.excluded if not pd.isna(value)]
    if storage.kind.numeric:
        excluded = _stored(storage, excluded).tolist()
    return replace(found, excluded=frozenset(map(storage.encode, excluded)))
