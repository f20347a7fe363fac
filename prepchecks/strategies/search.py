"""Finding a way to build a schema's frames, or the reason why there is none."""

from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from prepchecks.bridge.layout import Layout, for_polars
from prepchecks.drafting.breaking import Breaker
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.errors import ParameterError
from prepchecks.labels import Label, counted, show, show_some, suggest
from prepchecks.rules.base import Labels, Rule
from prepchecks.rules.recipes import breaker_of
from prepchecks.strategies.arguments import MAX_COLUMNS, MAX_ROWS, require_count, require_small
from prepchecks.strategies.awkward_edits import edits_for
from prepchecks.strategies.blueprint import Blueprint
from prepchecks.strategies.breaking_checks import broken_check, check_names
from prepchecks.strategies.builder import STILL_PASSES, Builder, Example
from prepchecks.strategies.column_names import RegexColumns
from prepchecks.strategies.row_counts import (
    USUAL_ROWS,
    RowCounts,
    find_row_counts,
    most_unique_rows,
    not_found,
    plain_example,
)

_USUAL_MADE_UP = 6
_LONG_TABLE = 200
_SHORT_TABLE = 5
_MOST_EDITS = 4
_TRIES = 2
_MOST_COLUMNS_TRIED = 4


class Source(NamedTuple):
    """A builder that is known to work, with the sizes at which it does."""

    builder: Builder
    least_made_up: int
    row_counts: RowCounts


class Search:
    """The checked arguments of a strategy, and the search for its first frames."""

    def __init__(
        self, schema: Any, size: Any, n_columns: Any, n_regex_columns: Any, regex_names: Labels
    ) -> None:
        require_count("size", size, MAX_ROWS)
        require_count("n_columns", n_columns, MAX_COLUMNS, least=0)
        self.layout = Layout(schema)
        if for_polars(self.layout.schema):
            raise ParameterError("the strategies make pandas frames; pass a schema for pandas")
        self.size, self.n_columns = size, n_columns
        self.regex = RegexColumns.read(self.layout, n_regex_columns, regex_names)

    def rules_named(self, name: Any) -> list[Rule]:
        """The schema's distinct rules of this name; with `None`, all that can fail."""
        rules = self.layout.rules
        rules = [r for r in rules if (not r.raise_warning if name is None else r.name == name)]
        if name is None and not rules:
            checks = show_some(list(self._checked), 30)
            remedy = f"name one of Pandera's checks with rule= ({checks})" if checks else "add one"
            raise ParameterError(f"the schema has no prepchecks rule that can fail; {remedy}")
        failing = [rule for rule in rules if not rule.raise_warning]
        return list(dict.fromkeys(failing or rules))

    @cached_property
    def _plain(self) -> Blueprint:
        return self._blueprint(None, None)

    @cached_property
    def _checked(self) -> dict[str, list[Label]]:
        """The names of Pandera's own checks, each with the columns in which it might fail."""
        checked: dict[str, list[Label]] = {}
        for label in self._plain.columns:
            for name in dict.fromkeys(check_names(self._plain, label)):
                checked.setdefault(name, []).append(label)
        return checked

    def failing_check(self, name: Any, column: Label) -> Source:
        """The source of frames that fail only this one of Pandera's checks."""
        if not isinstance(name, str) or name not in self._checked:
            names = list(dict.fromkeys([*(r.name for r in self.layout.rules), *self._checked]))
            raise ParameterError(
                f"rule must name one of the schema's rules or checks "
                f"({show_some(names, 30) or 'it has none'}), got {name!r}{suggest(name, names)}"
            )
        labels = self._checked[name]
        if column is not None and column not in labels:
            raise ParameterError(
                f"column must be one that {show(name)} judges ({show_some(labels, 30)}), "
                f"got {column!r}{suggest(column, labels)}"
            )
        check = broken_check(self._plain, name, labels if column is None else [column])

        def builder(candidates: Collection[Label]) -> Builder:
            chosen = check._replace(candidates={c: check.candidates[c] for c in candidates})
            return Builder(self._plain, check.breaker, chosen)

        # A check of the frame may read few of its columns, and a rule may stand in the way in some.
        n_rows = self.size or int(min(USUAL_ROWS, most_unique_rows(self._plain)))
        able: Collection[Label] = check.candidates
        if len(able) > 1:
            n_made_up = len(self._plain.made_up)
            tried = {c: plain_example(builder([c]), n_made_up, n_rows, _TRIES) for c in able}
            able = [c for c, found in tried.items() if isinstance(found, Example)] or able
        return self._source(builder(able))

    def passing(self) -> Source:
        """The source of frames that pass."""
        return self._source(Builder(self._plain, None))

    def failing(self, rule: Rule) -> list[Source]:
        """The sources of frames that fail only this rule."""
        breaker = breaker_of(rule)
        blueprint = self._blueprint(rule, breaker)
        if breaker is None:
            return self._try_edits(blueprint, rule)
        builder = Builder(blueprint, breaker)
        if len(builder.candidates) < breaker.columns.fewest:
            raise CannotGenerateError(
                f"that takes {breaker.columns.description} among those that it judges; declare "
                "what is missing, or have columns made up with n_columns="
            )
        return [self._source(builder)]

    def _blueprint(self, broken: Rule | None, breaker: Breaker | None) -> Blueprint:
        """The blueprint, with made-up columns if they are asked for or the schema needs them."""

        def with_made_up(count: int) -> Blueprint:
            return Blueprint(self.layout, count, self.regex, self.size, broken, breaker)

        blueprint = with_made_up(self.n_columns or 0)
        if len(blueprint.made_up) < (self.n_columns or 0):
            room = counted(len(blueprint.made_up), "undeclared column")
            raise CannotGenerateError(f"it has room for {room}; lower n_columns")
        if self.n_columns is None and not blueprint.names_features:
            blueprint = with_made_up(max(_USUAL_MADE_UP, _columns_wanted(breaker)))
        require_small(self.size, len(blueprint.columns))
        return blueprint

    def _least_made_up(self, builder: Builder) -> int:
        most = len(builder.blueprint.made_up)
        return min(_columns_wanted(builder.breaker), most) if self.n_columns is None else most

    def _source(self, builder: Builder) -> Source:
        """Try few made-up columns, then all: a limit on each row may take a wider table."""
        least, most = self._least_made_up(builder), len(builder.blueprint.made_up)
        try:
            return Source(builder, least, find_row_counts(builder, least, self.size))
        except CannotGenerateError:
            n_rows = self.size or int(min(USUAL_ROWS, most_unique_rows(builder.blueprint)))
            if least < most and isinstance(plain_example(builder, most, n_rows, 2), Example):
                return Source(builder, most, find_row_counts(builder, most, self.size))
            raise

    def _try_edits(self, blueprint: Blueprint, rule: Rule) -> list[Source]:
        """The first few of the awkward edits that make only this rule fail."""
        builders = [Builder(blueprint, edit) for edit in edits_for(rule)]
        builders = [
            b for b in builders if b.breaker and len(b.candidates) >= b.breaker.columns.fewest
        ]
        room = most_unique_rows(blueprint)
        lengths = [self.size] if self.size else [USUAL_ROWS, _LONG_TABLE, _SHORT_TABLE]
        lengths = list(dict.fromkeys(int(min(n_rows, room)) for n_rows in lengths))
        obstacles = []
        for n_rows in lengths:
            sources: list[Source] = []
            for builder in builders:
                # The long table is also the wide one.
                wide = n_rows == _LONG_TABLE
                n_made_up = len(blueprint.made_up) if wide else self._least_made_up(builder)
                # Made-up columns are all alike, but each declared one has its own checks.
                declared = builder.candidates.keys() - set(blueprint.made_up)
                tries = min(max(len(declared), 1), _MOST_COLUMNS_TRIED)
                found = plain_example(builder, n_made_up, n_rows, tries)
                if isinstance(found, Example):
                    with suppress(CannotGenerateError):
                        sources.append(self._source(builder))
                elif found != STILL_PASSES:
                    obstacles.append((n_rows, found))
                if len(sources) == _MOST_EDITS:
                    break
            if sources:
                return sources
        if obstacles:
            raise not_found(*obstacles[0], self.size)
        raise CannotGenerateError(
            f"it passed all {len(builders)} kinds of awkward column and row that were tried; "
            "write such a frame by hand"
        )


def _columns_wanted(breaker: Breaker | None) -> int:
    """How many columns to make up, at least."""
    if breaker is None:
        return 1
    return min(max(breaker.columns.fewest, breaker.columns.most or 1), MAX_COLUMNS)
