"""Strategies for frames that pass a schema, or that break one of its rules."""

import random
from contextlib import suppress
from typing import Any

from hypothesis import strategies as st

from prepchecks.bridge.layout import Layout, for_polars
from prepchecks.errors import ParameterError
from prepchecks.labels import counted, show_some, suggest
from prepchecks.rules.base import Rule
from prepchecks.rules.cleanup.rules import MaxRowNanShare
from prepchecks.rules.missing.rules import NanClassBalance
from prepchecks.rules.targets import TargetRule
from prepchecks.strategies import support
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.breaking import BREAKERS
from prepchecks.strategies.builder import Builder, Recipe
from prepchecks.strategies.draft import Gaps, Style
from prepchecks.strategies.refusals import (
    MAX_COLUMNS,
    MAX_ROWS,
    CannotGenerateError,
    require_count,
    require_small,
)
from prepchecks.strategies.running import as_table, examples
from prepchecks.strategies.shapes import Shape
from prepchecks.strategies.sizes import find_sizes

_USUAL_MADE_UP = 6
_EXAMPLES_TO_PICK_FROM = 10
_STYLES = st.builds(
    Style, st.integers(0, 7), st.sampled_from(Shape), st.sampled_from(Gaps), st.booleans()
)


def valid_frames(
    schema: Any, *, size: int | None = None, n_columns: int | None = None, n_regex_columns: int = 1
) -> st.SearchStrategy[Any]:
    """Frames that pass the schema, some of them exactly on its limits.

    Args:
        schema: Any Pandera schema or model for pandas. A `SeriesSchema` gives series.
        size: The number of rows. By default, from the fewest that can pass to about 60.
        n_columns: How many columns to make up. By default 1 to 6 if the schema names no feature.
        n_regex_columns: How many columns to make for each one that is declared by a pattern.

    Raises:
        PrepchecksError: No frame could be built; the message says why.

    >>> import prepchecks as prep
    >>> from hypothesis import given
    >>> @given(valid_frames(prep.build_schema(prep.max_nan_share(0.25))))
    ... def test_gaps(frame):
    ...     assert frame.isna().mean().max() <= 0.25
    >>> test_gaps()
    """
    request = _Request(schema, size, n_columns, n_regex_columns)
    try:
        return request.frames(None)
    except CannotGenerateError as error:
        raise CannotGenerateError(f"cannot build frames that pass this schema: {error}") from None


def invalid_frames(
    schema: Any,
    rule: str | None = None,
    *,
    size: int | None = None,
    n_columns: int | None = None,
    n_regex_columns: int = 1,
) -> st.SearchStrategy[Any]:
    """Frames that fail one rule of the schema and pass the rest, some by as little as possible.

    Args:
        schema: Any Pandera schema or model for pandas.
        rule: The rule's name. By default each frame fails any one that can be broken alone.
        size: As in `valid_frames`.
        n_columns: As in `valid_frames`.
        n_regex_columns: As in `valid_frames`.

    Raises:
        PrepchecksError: The rule could not be broken alone; the message says why.

    >>> import prepchecks as prep
    >>> from hypothesis import given
    >>> schema = prep.build_schema(prep.max_nan_share(0.25), prep.not_constant())
    >>> @given(invalid_frames(schema, rule="max_nan_share"))
    ... def test_gaps(frame):
    ...     assert frame.isna().mean().max() > 0.25
    >>> test_gaps()
    """
    request = _Request(schema, size, n_columns, n_regex_columns)
    found, reasons = [], []
    for each in request.rules_named(rule):
        try:
            found.append(request.frames(each))
        except CannotGenerateError as error:
            reasons.append(f"cannot build frames that fail only {each.name}: {error}")
    if not found:
        raise CannotGenerateError(reasons[0])
    return st.one_of(found)


def example(
    schema: Any, *, size: int | None = None, n_regex_columns: int = 1, seed: int | None = None
) -> Any:
    """One frame from `valid_frames`, for looking at. The same `seed` gives the same frame.

    >>> import prepchecks as prep
    >>> len(example(prep.recommended_schema(), size=5))
    5
    """
    frames = valid_frames(schema, size=size, n_regex_columns=n_regex_columns)
    seed = random.SystemRandom().getrandbits(64) if seed is None else seed
    return max(examples(frames, _EXAMPLES_TO_PICK_FROM, seed), key=lambda frame: frame.size)


class _Request:
    """The arguments of a strategy, checked."""

    def __init__(self, schema: Any, size: Any, n_columns: Any, n_regex_columns: Any) -> None:
        require_count("size", size, MAX_ROWS)
        require_count("n_columns", n_columns, MAX_COLUMNS, least=0)
        require_count("n_regex_columns", n_regex_columns, MAX_COLUMNS)
        self.layout = Layout(schema)
        if for_polars(self.layout.schema):
            raise ParameterError("the strategies make pandas frames; pass a schema for pandas")
        self.size, self.n_columns, self.n_regex_columns = size, n_columns, n_regex_columns or 1

    def rules_named(self, name: Any) -> list[Rule]:
        """The schema's distinct rules of this name; with `None`, all that can fail."""
        rules = support.rules_of(self.layout)
        names = list(dict.fromkeys(rule.name for rule in rules))
        rules = [r for r in rules if (not r.raise_warning if name is None else r.name == name)]
        if name is None and not rules:
            raise ParameterError("the schema has no prepchecks rule that can fail; add one")
        if not rules:
            raise ParameterError(
                f"rule must name one of the schema's prepchecks rules "
                f"({show_some(names, 30) or 'it has none'}), got {name!r}{suggest(name, names)}"
            )
        failing = [rule for rule in rules if not rule.raise_warning]
        return list(dict.fromkeys(failing or rules))

    def frames(self, broken: Rule | None) -> st.SearchStrategy[Any]:
        """The strategy, with as many made-up columns as the schema needs."""
        fewest, best = (0, 1) if broken is None else _columns_to_break(broken)
        blueprint = self._blueprint(self.n_columns or 0, broken)
        least = len(blueprint.made_up)
        if self.n_columns is not None and least < self.n_columns:
            raise CannotGenerateError(
                f"it has room for {counted(least, 'undeclared column')}; lower n_columns"
            )
        if self.n_columns is None and not blueprint.names_features:
            blueprint = self._blueprint(max(_USUAL_MADE_UP, best), broken)
            least = min(best, len(blueprint.made_up))
        require_small(self.size, len(blueprint.slots))
        builder = Builder(blueprint, broken)
        if broken is not None and len(builder.victims) < fewest:
            raise CannotGenerateError(
                f"that takes {BREAKERS[broken.name].needs} among those that it judges; declare "
                "what is missing, or have columns made up with n_columns="
            )
        # Where a row may only have so many gaps, one gap takes several columns.
        limited = any(isinstance(rule, MaxRowNanShare) for rule in blueprint.rules)
        if broken is not None and limited and least < len(blueprint.made_up):
            with suppress(CannotGenerateError):
                return _frames(builder, least, self.size)
            least = len(blueprint.made_up)
        return _frames(builder, least, self.size)

    def _blueprint(self, n_made_up: int, broken: Rule | None) -> Blueprint:
        return Blueprint(self.layout, n_made_up, self.n_regex_columns, self.size, broken)


def _columns_to_break(rule: Rule) -> tuple[int, int]:
    """The fewest columns that can break the rule, and how many to make up for it."""
    if rule.name not in BREAKERS:
        raise CannotGenerateError(f"{support.why_not(rule)}; write such a frame by hand")
    if isinstance(rule, NanClassBalance | TargetRule) and rule.target is None:
        raise CannotGenerateError("the rule is skipped without a target; pass target=")
    breaker = BREAKERS[rule.name]
    fewest = breaker.fewest(rule)
    return fewest, min(max(fewest, breaker.best or 1), MAX_COLUMNS)


def _frames(builder: Builder, least_made_up: int, size: int | None) -> st.SearchStrategy[Any]:
    blueprint, sizes = builder.blueprint, find_sizes(builder, least_made_up, size)
    named = [slot for slot in blueprint.slots.values() if slot.label not in blueprint.made_up]
    named_styles = st.tuples(*(st.none() | _STYLES if s.optional else _STYLES for s in named))
    new_styles = st.lists(_STYLES, min_size=least_made_up, max_size=len(blueprint.made_up))
    lengths = st.sampled_from(sizes.choices)
    blows = st.tuples(st.integers(0, max(len(builder.victims) - 1, 0)), st.booleans())

    @st.composite
    def frames(draw: st.DrawFn) -> Any:
        n_rows, seed = draw(lengths), draw(st.integers(0, 2**16 - 1))
        victim, far = (0, False) if builder.broken is None else draw(blows)
        chosen = zip(named, draw(named_styles), strict=True)
        styles = {slot.label: style for slot, style in chosen if style is not None}
        styles.update(zip(blueprint.made_up, draw(new_styles), strict=False))
        recipe = Recipe(n_rows, styles, seed, victim, far)
        return as_table(builder.build(recipe, sizes.proof, sizes.most))

    return frames()
