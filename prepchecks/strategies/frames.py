"""Strategies for frames that pass a schema, or that break one of its rules."""

import random
from typing import Any

from hypothesis import strategies as st

from prepchecks.drafting.draft import Missing, Style
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.drafting.shapes import Shape
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, as_label
from prepchecks.rules.base import Labels
from prepchecks.strategies.builder import Choices
from prepchecks.strategies.printing import printed_in_full
from prepchecks.strategies.sampling import examples
from prepchecks.strategies.search import Search, Source

_EXAMPLES_TO_PICK_FROM = 10
_STYLES = st.builds(
    Style, st.integers(0, 7), st.sampled_from(Shape), st.sampled_from(Missing), st.booleans()
)


def valid_frames(
    schema: Any,
    *,
    size: int | None = None,
    n_columns: int | None = None,
    n_regex_columns: int = 1,
    regex_names: Labels = None,
) -> st.SearchStrategy[Any]:
    """Frames that pass the schema, some of them exactly on its limits.

    Args:
        schema: Any Pandera schema or model for pandas. A `SeriesSchema` gives series.
        size: The number of rows. By default, from the fewest that can pass to about 60.
        n_columns: How many columns to make up. By default 1 to 6 if the schema names no feature.
        n_regex_columns: How many columns to make for each one that is declared by a pattern.
        regex_names: Labels for such columns. A pattern that matches some gets no made-up ones.

    Raises:
        PrepchecksError: No frame could be built; the message says why.

    >>> import prepchecks as prep
    >>> from hypothesis import given
    >>> @given(valid_frames(prep.build_schema(prep.max_nan_share(0.25))))
    ... def test_missing_share(frame):
    ...     assert frame.isna().mean().max() <= 0.25
    >>> test_missing_share()
    """
    search = Search(schema, size, n_columns, n_regex_columns, regex_names)
    try:
        return _frames(search.passing())
    except CannotGenerateError as error:
        raise CannotGenerateError(f"cannot build frames that pass this schema: {error}") from None


def invalid_frames(
    schema: Any,
    rule: str | None = None,
    *,
    column: Label = None,
    size: int | None = None,
    n_columns: int | None = None,
    n_regex_columns: int = 1,
    regex_names: Labels = None,
) -> st.SearchStrategy[Any]:
    """Frames that fail one rule of the schema and pass the rest, some by as little as possible.

    Args:
        schema: Any Pandera schema or model for pandas.
        rule: The name of a prepchecks rule, or that which reports give one of Pandera's own checks.
            By default each frame fails any one prepchecks rule that can be broken alone.
        column: The column in which to break one of Pandera's checks. By default, any that has it.
        size: As in `valid_frames`.
        n_columns: As in `valid_frames`.
        n_regex_columns: As in `valid_frames`.
        regex_names: As in `valid_frames`.

    Raises:
        PrepchecksError: The rule could not be broken alone; the message says why.

    >>> import prepchecks as prep
    >>> from hypothesis import given
    >>> schema = prep.build_schema(prep.max_nan_share(0.25), prep.not_constant())
    >>> @given(invalid_frames(schema, rule="max_nan_share"))
    ... def test_missing_share(frame):
    ...     assert frame.isna().mean().max() > 0.25
    >>> test_missing_share()
    """
    search = Search(schema, size, n_columns, n_regex_columns, regex_names)
    try:
        if not (rules := search.rules_named(rule)):
            return _frames(search.failing_check(rule, as_label(column)))
    except CannotGenerateError as error:
        wanted = "one check" if rule is None else rule
        raise CannotGenerateError(f"cannot build frames that fail only {wanted}: {error}") from None
    if column is not None:
        raise ParameterError("column is for one of Pandera's own checks; name that with rule=")
    found, reasons = [], []
    for each in rules:
        try:
            found.append(st.one_of([_frames(source) for source in search.failing(each)]))
        except CannotGenerateError as error:
            reasons.append(f"cannot build frames that fail only {each.name}: {error}")
    if not found:
        raise CannotGenerateError(reasons[0])
    return st.one_of(found)


def example(
    schema: Any,
    *,
    size: int | None = None,
    n_regex_columns: int = 1,
    regex_names: Labels = None,
    seed: int | None = None,
) -> Any:
    """One frame from `valid_frames`, for looking at. The same `seed` gives the same frame.

    >>> import prepchecks as prep
    >>> len(example(prep.recommended_schema(), size=5))
    5
    """
    frames = valid_frames(
        schema, size=size, n_regex_columns=n_regex_columns, regex_names=regex_names
    )
    seed = random.SystemRandom().getrandbits(64) if seed is None else seed
    return max(examples(frames, _EXAMPLES_TO_PICK_FROM, seed), key=lambda frame: frame.size)


def _frames(source: Source) -> st.SearchStrategy[Any]:
    builder, least_made_up, row_counts = source
    made_up = builder.blueprint.made_up
    named = [column for column in builder.blueprint.columns.values() if column.label not in made_up]
    named_styles = st.tuples(*(st.none() | _STYLES if c.optional else _STYLES for c in named))
    made_up_styles = st.lists(_STYLES, min_size=least_made_up, max_size=len(made_up))
    lengths = st.sampled_from(row_counts.choices)
    failures = st.tuples(st.integers(0, max(len(builder.candidates) - 1, 0)), st.booleans())

    @st.composite
    def frames(draw: st.DrawFn) -> Any:
        n_rows, seed = draw(lengths), draw(st.integers(0, 2**16 - 1))
        failing, far = draw(failures) if builder.breaker else (0, False)
        chosen = zip(named, draw(named_styles), strict=True)
        styles = {column.label: style for column, style in chosen if style is not None}
        styles.update(zip(made_up, draw(made_up_styles), strict=False))
        choices = Choices(n_rows, styles, seed, failing, far)
        return printed_in_full(builder.build(choices, row_counts.shortest, row_counts.most))

    return frames()
