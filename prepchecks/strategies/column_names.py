"""Which columns a schema's frames have."""

import itertools
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from prepchecks.bridge.check_demands import TextDemands
from prepchecks.bridge.layout import Layout, matches
from prepchecks.drafting.breaking import Breaker
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, as_label, show_some
from prepchecks.rules.base import Labels, as_labels
from prepchecks.rules.recipes import Recipe
from prepchecks.strategies import candidate_text
from prepchecks.strategies.arguments import MAX_COLUMNS, require_count

_NAMES = 50
_FORBIDDEN_NAMES = 20


class RegexColumns(NamedTuple):
    """The columns to make for each pattern: those of the `names` that it matches, or a `number`."""

    number: int
    names: tuple[Label, ...]

    @classmethod
    def read(cls, layout: Layout, count: Any, names: Labels) -> RegexColumns:
        """From the arguments of a strategy."""
        require_count("n_regex_columns", count, MAX_COLUMNS)
        if isinstance(names, Mapping):
            raise ParameterError("regex_names takes a list; each name finds its own pattern")
        given = as_labels(names)
        patterns = {key: column for key, column in layout.columns.items() if column.regex}
        for label in given:
            if not any(matches(key, column, [label]) for key, column in patterns.items()):
                raise ParameterError(
                    f"regex_names has {label!r}, which matches no column with regex=True "
                    f"({show_some(list(patterns)) or 'the schema has none'})"
                )
        return cls(count or 1, given)


def named_labels(layout: Layout, mentioned: Sequence[Label], regex: RegexColumns) -> list[Label]:
    """The columns that the schema declares, matches or mentions, in its order."""
    if layout.series:
        return ["series" if layout.schema.name is None else as_label(layout.schema.name)]
    literal = [as_label(key) for key, column in layout.columns.items() if not column.regex]
    labels: list[Label] = []
    for key, column in layout.columns.items():
        if not column.regex:
            labels.append(as_label(key))
            continue
        found = list(dict.fromkeys(matches(key, column, [*regex.names, *literal, *mentioned])))
        if set(found).isdisjoint(regex.names):
            names = matches(key, column, _names(key, _NAMES + regex.number))
            fresh = [label for label in names if label not in found + labels]
            found += fresh[: max(regex.number - len(found), 0)]
        if not found:
            raise CannotGenerateError(f"found no name for the pattern {key!r}; pass regex_names=")
        labels += [label for label in found if label not in literal]
    return list(dict.fromkeys([*labels, *mentioned]))


def _names(key: Any, count: int) -> list[Label]:
    """Labels that a column's pattern is likely to match."""
    if isinstance(key, tuple):
        return list(itertools.islice(itertools.product(*(_names(k, count) for k in key)), count))
    names = candidate_text.candidates(TextDemands(patterns=[key]), count)
    names = [name for name in dict.fromkeys(names) if name and re.match(key, name)]
    names.sort(key=lambda name: not name.isidentifier())
    return list(names)


def new_labels(
    layout: Layout, recipes: Sequence[Recipe[Any]], taken: Sequence[Label]
) -> Iterator[Label]:
    """Labels that nothing else claims; none if the schema takes no further columns."""
    if layout.series or layout.schema.strict:
        return
    depth = min((len(label) if isinstance(label, tuple) else 0 for label in taken), default=0)
    for stem, at in itertools.product(("x", "c"), range(MAX_COLUMNS + 1)):
        label = (f"{stem}{at}",) * depth or f"{stem}{at}"
        if label not in taken and not any(recipe.forbids(label) for recipe in recipes):
            yield label


def forbidden_label(
    layout: Layout, recipe: Recipe[Any], breaker: Breaker, named: Sequence[Label]
) -> Label:
    """A label that breaks the rule: one that the schema names, or else a new one."""
    new: Iterable[Label] = ()
    if breaker.names and not (layout.series or layout.schema.strict or recipe.rule.named):
        new = breaker.names(lambda pattern: candidate_text.matching(pattern, _FORBIDDEN_NAMES))
    for label in itertools.chain(named, new):
        if recipe.forbids(label):
            return label
    raise CannotGenerateError(
        "the schema admits no column with a forbidden name; declare one with required=False"
    )
