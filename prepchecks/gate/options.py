"""Reading which columns and tests the user sets a margin for, or switches off."""

from collections.abc import Collection
from typing import Any

from prepchecks.errors import ParameterError
from prepchecks.gate.comparing import TEST_NAMES
from prepchecks.gate.of_rows import ROW_TESTS
from prepchecks.labels import Label, as_label, suggest

TESTS = ("column", *TEST_NAMES, "schema")


def _test(name: Any) -> str | None:
    short = str(name).removeprefix("batch_")
    return short if short in TESTS else None


def read_choice(given: Any, labels: Collection[Label]) -> tuple[Label, str | None]:
    """The column and the test in `"age"`, `"range"`, `"age:range"` or `("age", "range")`.

    What is left out is `None`, and stands for any. A column goes before a test of the same name.
    """
    given = as_label(given)
    by_text = {str(label): label for label in labels}  # the command has only text
    if given in labels or given in by_text:
        return by_text.get(given, given), None
    if test := _test(given):
        return None, test
    pair = tuple(given.rsplit(":", 1)) if isinstance(given, str) else given
    if not (isinstance(pair, tuple) and len(pair) == 2):
        hint = suggest(given, [*labels, *TESTS]) or f"; the tests are {', '.join(TESTS)}"
        raise ParameterError(f"batch_schema: {given!r} is neither a column nor a test{hint}")
    column, test = pair[0] if pair[0] in labels else by_text.get(pair[0]), _test(pair[1])
    if column is None:
        raise ParameterError(
            f"batch_schema: there is no column {pair[0]!r}{suggest(pair[0], labels)}"
        )
    if test is None:
        hint = suggest(pair[1], TESTS) or f"; the tests are {', '.join(TESTS)}"
        raise ParameterError(f"batch_schema: there is no test {pair[1]!r}{hint}")
    if test in ROW_TESTS:
        raise ParameterError(f"batch_schema: {test} judges whole rows; give it without a column")
    return column, test
