"""How a column behaves from batch to batch, which decides the tests that suit it."""

import re
from collections.abc import Sequence
from enum import Enum
from itertools import islice

import numpy as np

from prepchecks.gate.cells import Form
from prepchecks.gate.pools import Pool, distribution_of
from prepchecks.gate.sketches import Sketch
from prepchecks.labels import Label
from prepchecks.stats.identifiers import named_like_a_code

FEWEST_BATCHES = 4
"""With fewer batches than this, a history cannot show how they differ by nature."""

_FEWEST_VALUES = 20
_LONG_CODE = 1000
_OTHER_DATE = re.compile(r"\d{1,2}[-/. ](\d{1,2}|[A-Za-z]{3})[-/. ]\d{2,4}\b|\d{4}-[WQ]?\d\d?$")
_PART_OF_DATE = re.compile(
    r"(.*[_ .])?(year|yr|quarter|season|month|week|day|date|dow|doy|[wmy]day|weekday|weekend"
    r"|dayofweek|dayofyear|holiday|timestamp|epoch)([_ .]?(num|number|name|id|key))?"
)


class Role(Enum):
    """What a column is to the gate. A value says why some tests leave such a column alone."""

    STEADY = ""
    WANDERING = "it varies more between batches than within them"
    CONSTANT = "it had one value in the history"
    CALENDAR = "it is part of a date"
    COUNTER = "it rises from batch to batch"
    KEY = "it is like an id, whose values are meant to be new"
    EMPTY = "the history has no values of it"
    OPAQUE = "its values cannot be compared"


def identifies(label: Label, form: Form, sketches: Sequence[Sketch]) -> bool:
    """Whether a column names its rows or their day, so that its values are meant to be new."""
    pool = Pool(sketches)
    if form is Form.TEXT:
        dates = [bool(_OTHER_DATE.match(text)) for text in islice(sketches[-1].texts.values(), 50)]
        uncounted = sum(found.n_distinct - len(found.counts) for found in sketches)
        mostly_new = len(pool.counts) + uncounted > max(pool.n_values / 2, _FEWEST_VALUES)
        return mostly_new or sum(dates) > 0.8 * len(dates)
    if form is not Form.NUMBERS or any(found.decimals[1] > 0 for found in sketches):
        return False
    if named_like_a_code(label):  # a few short codes, such as 200 and 404, are categories
        long = any(np.abs([*s.points, *s.counts]).max(initial=0) >= _LONG_CODE for s in sketches)
        if long or max(found.n_distinct for found in sketches) > _FEWEST_VALUES:
            return True
    if sum(found.n_distinct for found in sketches) < 0.98 * pool.n_values:
        return False
    # Whole numbers are a key if few repeat, where chance would have made many pairs.
    spans = [(s.n_values, s.points[-1] - s.points[0] + 1) for s in sketches if len(s.points) > 1]
    repeats = pool.n_values - sum(found.n_distinct for found in sketches)
    return bool(sum(n * (n - 1) / (2 * span) for n, span in spans) > 12 + 4 * repeats)


def role_of(label: Label, form: Form, pool: Pool, batches: Sequence[Sketch]) -> Role:
    """The role of a column that is no key, from all its past rows and from its past batches."""
    if not pool.n_values:
        return Role.EMPTY
    if form is not Form.NUMBERS and form is not Form.TEXT:
        return Role.STEADY if form is Form.TIMES else Role.OPAQUE
    batches = [found for found in batches if found.n_values]
    whole = all(found.decimals[1] <= 0 for found in pool.sketches)
    named = whole and _PART_OF_DATE.fullmatch(str(label).lower())
    if len(pool.counts) == 1 and not pool.n_uncounted:
        return Role.CALENDAR if named else Role.CONSTANT
    if len(batches) < FEWEST_BATCHES:  # only its name can tell a part of a date then
        return Role.CALENDAR if named else Role.STEADY
    alone = sum(found.n_distinct == 1 for found in batches) > 0.7 * len(batches)
    if named and alone:  # such as a year, of which the history has only seen the next begin
        return Role.CALENDAR
    if form is Form.TEXT:
        changes = len({max(s.counts, key=s.counts.__getitem__, default=0) for s in batches}) > 1
        return Role.CALENDAR if alone and changes else Role.STEADY
    between, ranks = _variation_between(pool, batches)
    if between < 0.3:
        return Role.STEADY
    if between > 0.9 and np.mean(np.diff(ranks) > 0) > 0.95:
        return Role.COUNTER
    few = np.median([found.n_distinct for found in batches]) <= 8
    small = pool.numbers.values[0] >= 0 and pool.numbers.values[-1] <= 366
    return Role.CALENDAR if named or (whole and few and small and between > 0.5) else Role.WANDERING


def drifts(pool: Pool, batches: Sequence[Sketch]) -> bool:
    """Whether a numeric column's level carries over from batch to batch, as with the seasons."""
    batches = [found for found in batches if found.n_values]
    if len(batches) < FEWEST_BATCHES:
        return False
    between, ranks = _variation_between(pool, batches)
    levels = np.subtract(ranks, np.mean(ranks))
    return bool(between > 0.05 and levels[1:] @ levels[:-1] > 0.3 * (levels @ levels))


def _variation_between(pool: Pool, batches: Sequence[Sketch]) -> tuple[float, list[float]]:
    """The share of the variance of ranks that lies between batches, and each one's mean rank."""
    means, within = [], []
    for found in batches:
        own = distribution_of([found])
        ranks = (pool.numbers.below(own.values) + pool.numbers.up_to(own.values)) / 2
        means.append(float(ranks @ own.weights))
        within.append(float((ranks - means[-1]) ** 2 @ own.weights))
    by_chance = float(np.mean(np.divide(within, [found.n_values for found in batches])))
    between = max(float(np.var(means)) - by_chance, 0)
    return between / (between + float(np.mean(within)) + 1e-12), means
