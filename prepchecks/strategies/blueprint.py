"""A schema read as columns to fill: their labels, their values and the rules on each."""

import itertools
import math
from typing import Any

from prepchecks.bridge.attributes import components, index_levels
from prepchecks.bridge.check_demands import built_in_name
from prepchecks.bridge.declarations import (
    Declaration,
    declaration_of,
    pandera_checks,
    storages_of,
)
from prepchecks.bridge.frame_edits import has_parsers
from prepchecks.bridge.layout import Layout, matches
from prepchecks.bridge.unique_keys import joint_keys
from prepchecks.drafting import storage
from prepchecks.drafting.breaking import Breaker
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.draft import ColumnBlueprint
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.engines.base import Kind
from prepchecks.labels import Label, show
from prepchecks.rules.base import Rule
from prepchecks.rules.recipes import recipe_of
from prepchecks.strategies import column_names
from prepchecks.strategies.allowed_values import spec_for

# Simplest first. Floats come twice, because most of the rules are about them.
_FEATURE_DTYPES = ("float64", "float64", "float32", "int64", "Int64", "bool", "object", "category")
_TARGET_DTYPES = ("int64", "object", "bool", "category")
_SPARE_DTYPES = ("float64", "datetime64[ns]", "timedelta64[ns]")
_CONTINUOUS = (Kind.FLOAT, Kind.TIME)
_LISTED_VALUES = 200


class Blueprint:
    """Everything about a schema that is the same for all examples.

    Attributes:
        broken: The rule that the examples are to fail, if any.
        columns: All columns in the frame's order.
        levels: The levels of the index.
        made_up: The labels of the columns that the schema does not name.
        names_features: Whether the schema names a column other than the target and exclusions.
        keys: The groups of columns that are unique together.
        placed: The rules with their places. `recipes` has the recipe of each, in the same order.
        frame_checks: The frame-level checks that are the user's own code.
        by_trying: Whether there is a rule or a check that can only be met by trying.
        needs_pandera: Whether Pandera has to confirm each frame.
    """

    def __init__(
        self,
        layout: Layout,
        n_made_up: int,
        regex: column_names.RegexColumns,
        size: int | None,
        broken: Rule | None,
        breaker: Breaker | None,
    ) -> None:
        self.layout, self.broken, schema = layout, broken, layout.schema
        if has_parsers(schema):
            raise CannotGenerateError(
                "it has a Parser, whose code cannot be run backwards; generate from a schema "
                "without one"
            )
        self._patterns = {key: c for key, c in layout.columns.items() if c.regex}
        self._count = max(_LISTED_VALUES, 2 * (size or 0))
        self._specs: dict[Any, Spec] = {}
        self._words = breaker.words if breaker else ()
        self.targets = list(dict.fromkeys(r.target for r in layout.rules if r.target is not None))
        self.keys = [] if layout.series else joint_keys(schema)
        on_frame = [] if layout.series else pandera_checks(schema)
        self._on_every_column = [check for check in on_frame if built_in_name(check)]
        self.frame_checks = [c for c in on_frame if not built_in_name(c) and not c.raise_warning]
        labels = self._settle_labels(n_made_up, regex, breaker)
        self.placed = [placed for placed, _ in layout.place(labels)]
        self.recipes = [recipe_of(placed.rule, placed.scope(labels)) for placed in self.placed]
        self.columns = {label: self._column(label) for label in labels}
        self.levels = [self._level(level) for level in index_levels(schema)]
        user_code = not all(built_in_name(c) for p in components(schema) for c in pandera_checks(p))
        unique_together = self.keys or (len(self.levels) > 1 and schema.index.unique)
        self.needs_pandera = bool(unique_together) or user_code
        self.by_trying = user_code or any(recipe.by_trying for recipe in self.recipes)

    def judged_by(self, rule: Rule) -> list[Label]:
        """The columns that the rule looks at."""
        recipes = [recipe for recipe in self.recipes if recipe.rule == rule]
        return [c for c, column in self.columns.items() if set(recipes) & set(column.constraints)]

    def _settle_labels(
        self, n_made_up: int, regex: column_names.RegexColumns, breaker: Breaker | None
    ) -> list[Label]:
        """The labels of all columns: the named ones, the made-up ones and undeclared targets."""
        layout, rules = self.layout, self.layout.rules
        recipes = [recipe_of(rule) for rule in rules]
        self._mentioned = [label for rule in rules for label in rule.mentioned()]
        self._mentioned += [label for key in self.keys for label in key]
        self._mentioned += [c for recipe in recipes for c in recipe.needs_columns(layout.columns)]
        known = column_names.named_labels(layout, self._mentioned, regex)
        named = [
            label
            for label in known
            if not (self._optional(label) and any(recipe.forbids(label) for recipe in recipes))
        ]
        left_out = {*layout.protected, *(label for rule in rules for label in rule.excluded)}
        self.names_features = not left_out.issuperset(named)
        if self.broken and breaker and breaker.names:
            added = column_names.forbidden_label(layout, recipe_of(self.broken), breaker, known)
            self._mentioned.append(added)
            named = [c for c in dict.fromkeys([*known, added]) if c == added or c in named]
        rooms = (recipe.room_for_columns(named) for recipe in recipes if recipe.rule != self.broken)
        count = int(max(min(n_made_up, min(rooms, default=math.inf)), 0))
        self.made_up = list(
            itertools.islice(column_names.new_labels(layout, recipes, named), count)
        )
        last = [label for label in self.targets if not self._components(label)]
        return [*(label for label in named if label not in last), *self.made_up, *last]

    def _optional(self, label: Label) -> bool:
        parts = self._components(label)
        return bool(parts) and not declaration_of(parts).required and label not in self._mentioned

    def _components(self, label: Label) -> list[Any]:
        """The schema's components that describe this column."""
        if self.layout.series:
            return [self.layout.schema]
        found = [c for key, c in self._patterns.items() if matches(key, c, (label,))]
        column = None if label in self._patterns else self.layout.columns.get(label)
        return found if column is None else [column, *found]

    def declaration(self, label: Label) -> Declaration:
        """What Pandera's part of the schema says of this column."""
        declared = declaration_of(self._components(label))
        declared = declared._replace(checks=[*declared.checks, *self._on_every_column])
        if self.layout.schema.dtype is not None:
            declared = declared._replace(dtype=self.layout.schema.dtype)
        return declared

    def _column(self, label: Label) -> ColumnBlueprint:
        declared = self.declaration(label)
        recipes = [recipe for recipe in self.recipes if recipe.looks_at(label)]
        target = label in self.targets
        try:
            specs = self._options(declared, _TARGET_DTYPES if target else _FEATURE_DTYPES)
            for recipe in recipes:
                specs = recipe.narrow(label, specs)
        except CannotGenerateError as error:
            raise CannotGenerateError(f"column {show(label)}: {error}") from None
        needed = any(r.needs_classes() and r.rule.target == label for r in self.recipes)
        classes = target and (needed or not (specs[0].unique or specs[0].kind in _CONTINUOUS))
        return ColumnBlueprint(label, specs, recipes, self._optional(label), classes)

    def _level(self, level: Any) -> ColumnBlueprint:
        try:
            specs = self._options(declaration_of([level]), _TARGET_DTYPES)
        except CannotGenerateError as error:
            raise CannotGenerateError(f"the index: {error}") from None
        return ColumnBlueprint(level.name, specs[:1])

    def _options(self, declared: Declaration, usual: tuple[str, ...]) -> list[Spec]:
        """A spec for each dtype that suits the checks: the declared one, or else the `usual`."""
        checks = [
            check for check in declared.checks if built_in_name(check) or not check.raise_warning
        ]
        declared = declared._replace(checks=checks)
        if declared.dtype is not None:
            groups = [storages_of(declared.dtype)]
        else:
            groups = [[*map(storage.of_pandas, names)] for names in (usual, _SPARE_DTYPES)]
            groups.append([storage.OBJECTS[0]])
        errors = []
        for group in groups:
            specs = []
            for way in group:
                key = (way, declared.nullable, declared.unique, *map(id, checks))
                try:
                    if key not in self._specs:
                        self._specs[key] = spec_for(way, declared, self._count, self._words)
                    specs.append(self._specs[key])
                except CannotGenerateError as error:
                    errors.append(error)
            if declared.dtype is None:
                specs = _with_enough_values(specs)
            if specs:
                return specs
        raise errors[0]


def _with_enough_values(specs: list[Spec]) -> list[Spec]:
    """Of the dtypes that are ours to choose, those in which the column can vary enough."""
    most = max((spec.domain.size for spec in specs), default=0)
    return [s for s in specs if s.domain.size >= min(most, _LISTED_VALUES if s.unique else 2)]
