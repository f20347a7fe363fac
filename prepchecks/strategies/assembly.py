"""Turning a draft into the frame or series that a test receives, with the declared index."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.random import Generator

from prepchecks.bridge.declarations import has_multi_index
from prepchecks.drafting import shapes
from prepchecks.drafting.draft import Draft
from prepchecks.strategies.blueprint import Blueprint


def assemble(blueprint: Blueprint, draft: Draft, index: pd.Index[Any] | None) -> Any:
    """The frame, or the series of a `SeriesSchema`."""
    data: Any = draft.frame()
    if blueprint.layout.series:
        data = data.iloc[:, 0].rename(blueprint.layout.schema.name)
    if index is not None:
        data.index = index
    return data


def draw_index(blueprint: Blueprint, n_rows: int, rng: Generator) -> pd.Index[Any] | None:
    """An index as the schema declares it; `None` if it declares none."""
    specs = [level.specs[0] for level in blueprint.levels]
    if not specs:
        return None
    if len(specs) > 1 and not any(spec.unique or spec.needs_every_value for spec in specs):
        columns = shapes.distinct_rows(specs, n_rows, rng)
    else:
        columns = [np.sort(shapes.classes_of(spec, n_rows, n_rows, True, rng)) for spec in specs]
    levels: list[pd.Index[Any]] = [
        pd.Index(spec.domain.series(values), dtype=spec.domain.storage.dtype, name=level.label)
        for level, spec, values in zip(blueprint.levels, specs, columns, strict=True)
    ]
    if has_multi_index(blueprint.layout.schema):
        return pd.MultiIndex.from_arrays(levels)
    return levels[0]
