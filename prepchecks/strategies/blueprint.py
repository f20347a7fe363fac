"""A schema read as columns to fill: their labels, their values and the rules on each."""

import itertools
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.frame_edits import has_parsers
from prepchecks.bridge.layout import Layout, matches
from prepchecks.engines.base import Kind
from prepchecks.labels import Label, as_label, show
from prepchecks.rules.base import Rule, Scope
from prepchecks.rules.bounds.fixed import BoundsRule
from prepchecks.rules.cleanup.rules import ForbiddenColumns, NoPlaceholders
from prepchecks.rules.relevance.rules import TopFeatures
from prepchecks.strategies import naming, storage, support
from prepchecks.strategies.declared import REMEDY, Spec, built_in, spec_for
from prepchecks.strategies.fences import Fence
from prepchecks.strategies.refusals import CannotGenerateError

# Simplest first. Floats come twice, because most of the rules are about them.
_FEATURE_DTYPES = ("float64", "float64", "float32", "int64", "Int64", "bool", "object", "category")
_TARGET_DTYPES = ("int64", "object", "bool", "category")
_SPARE_DTYPES = ("float64", "datetime64[ns]", "timedelta64[ns]")
_MEASURED = (Kind.FLOAT, Kind.TIME)
_LISTED_VALUES = 200


@dataclass
class Slot:
    """One column to fill.

    Attributes:
        specs: The ways to fill it, the simplest first.
        rules: The rules that judge it or compare other columns with it.
        classes: Whether it is a target that has to be made of classes.
    """

    label: Label
    specs: list[Spec]
    rules: list[tuple[Rule, Scope]] = field(default_factory=list)
    optional: bool = False
    classes: bool = False

    def under[R: Rule](self, kind: type[R]) -> list[R]:
        """The column's rules of one class."""
        return [rule for rule, _ in self.rules if isinstance(rule, kind)]

    @cached_property
    def fences(self) -> list[Fence]:
        """The column's bounds rules."""
        return [
            Fence.of(rule, self.label, scope.named)
            for rule, scope in self.rules
            if isinstance(rule, BoundsRule) and self.label in scope.columns
        ]


class Blueprint:
    """Everything about a schema that is the same for all examples.

    Attributes:
        slots: All columns in the frame's order.
        made_up: The labels of the columns that the schema does not name.
        names_features: Whether the schema names a column that it does not just leave alone.
        keys: The groups of columns that are unique together.
        unsure: Whether Pandera has to confirm each frame, as it has checks of unknown meaning.
    """

    def __init__(
        self,
        layout: Layout,
        n_made_up: int,
        n_regex_columns: int,
        size: int | None,
        broken: Rule | None,
    ) -> None:
        self.layout, schema = layout, layout.schema
        if has_parsers(schema):
            raise CannotGenerateError(
                "it has a Parser, whose code cannot be run backwards; generate from a schema "
                "without one"
            )
        self._patterns = {key: c for key, c in layout.columns.items() if c.regex}
        self._count = max(_LISTED_VALUES, 2 * (size or 0))
        self._specs: dict[Any, Spec] = {}
        self.rules = support.rules_of(layout)
        self.targets = list(dict.fromkeys(r.target for r in self.rules if r.target is not None))
        self.keys = [] if layout.series else _keys(schema.unique)
        self._shared = [] if layout.series else self._frame_checks()
        self._words = tuple(broken.values) if isinstance(broken, NoPlaceholders) else ()
        self._mentioned = [label for rule in self.rules for label in rule.mentioned()]
        self._mentioned += [label for key in self.keys for label in key]
        named = self._labels(n_regex_columns, broken)
        n_made_up = int(min(n_made_up, self._room(named, broken)))
        self.made_up = list(
            itertools.islice(naming.new_labels(layout, self.rules, named), n_made_up)
        )
        last = [label for label in self.targets if not self._declarations(label)]
        labels = [*(label for label in named if label not in last), *self.made_up, *last]
        self.placed = [p for p, _ in layout.place(labels) if support.is_judged(p.rule)]
        scopes = [(placed.rule, placed.scope(labels)) for placed in self.placed]
        self.slots = {label: self._slot(label, scopes) for label in labels}
        self.levels = [self._level(level) for level in _levels(schema.index)]
        own = [check for part in (schema, *layout.columns.values()) for check in _own(part)]
        own += [check for level in _levels(schema.index) for check in level.checks]
        jointly = self.keys or (len(self.levels) > 1 and schema.index.unique)
        self.unsure = bool(jointly) or not all(map(built_in, own))

    def _frame_checks(self) -> list[Any]:
        own = _own(self.layout.schema)
        for check in own:
            if not built_in(check) and not check.raise_warning:
                raise CannotGenerateError(
                    f"the frame-level check {show(check.error or check.name)} is your own code, "
                    f"so frames cannot be built for it; {REMEDY}"
                )
        return [check for check in own if built_in(check)]

    def _labels(self, n_regex_columns: int, broken: Rule | None) -> list[Label]:
        """The columns that are not made up."""
        labels = naming.named_labels(self.layout, self._mentioned, n_regex_columns)
        left_out = {*self.layout.protected, *(c for rule in self.rules for c in rule.excluded)}
        wanted = [
            label
            for label in labels
            if not self._optional(label) or not any(support.forbids(r, label) for r in self.rules)
        ]
        self.names_features = not left_out.issuperset(wanted)
        if not isinstance(broken, ForbiddenColumns):
            return wanted
        self._mentioned.append(naming.forbidden_label(self.layout, broken, labels))
        kept = {*wanted, self._mentioned[-1]}
        return [label for label in dict.fromkeys([*labels, self._mentioned[-1]]) if label in kept]

    def _room(self, named: list[Label], broken: Rule | None) -> float:
        """How many more columns there can be before `top_features` fails."""
        rules = [r for r in self.rules if isinstance(r, TopFeatures) and r != broken]
        room = (r.k - len(set(named) - r.left_out) for r in rules if r.named is None)
        return max(min(room, default=math.inf), 0)

    def _optional(self, label: Label) -> bool:
        parts = self._declarations(label)
        required = any(getattr(part, "required", True) for part in parts)
        return bool(parts) and not required and label not in self._mentioned

    def _declarations(self, label: Label) -> list[Any]:
        if self.layout.series:
            return [self.layout.schema]
        found = [c for key, c in self._patterns.items() if matches(key, c, (label,))]
        column = None if label in self._patterns else self.layout.columns.get(label)
        return found if column is None else [column, *found]

    def _slot(self, label: Label, scopes: list[tuple[Rule, Scope]]) -> Slot:
        parts = self._declarations(label)
        rules = [(r, scope) for r, scope in scopes if support.sees(r, scope, label)]
        target = label in self.targets
        whole = self.layout.schema.dtype
        dtype = whole if whole is not None else next((p.dtype for p in parts if p.dtype), None)
        try:
            specs = self._options(dtype, parts, self._shared, target)
            specs = support.narrowed(specs, label, rules)
        except CannotGenerateError as error:
            raise CannotGenerateError(f"column {show(label)}: {error}") from None
        needed = any(support.needs_classes(rule) and rule.target == label for rule in self.rules)
        classes = target and (needed or not (specs[0].unique or specs[0].kind in _MEASURED))
        return Slot(label, specs, rules, self._optional(label), classes)

    def _level(self, level: Any) -> Slot:
        try:
            return Slot(level.name, self._options(level.dtype, [level], [], target=True)[:1])
        except CannotGenerateError as error:
            raise CannotGenerateError(f"the index: {error}") from None

    def _options(self, dtype: Any, parts: list[Any], shared: list[Any], target: bool) -> list[Spec]:
        """A spec for each dtype that suits the checks."""
        checks = [*(check for part in parts for check in _own(part)), *shared]
        checks = [check for check in checks if built_in(check) or not check.raise_warning]
        unique = any(part.unique for part in parts)
        nullable = all(part.nullable for part in parts)
        # Pandera fills in the default before it checks, and that value could repeat.
        nullable &= not (unique and any(getattr(p, "default", None) is not None for p in parts))
        if dtype is not None:
            groups = [storage.of_pandera(dtype)]
        else:
            usual = _TARGET_DTYPES if target else _FEATURE_DTYPES
            groups = [[*map(storage.of_pandas, names)] for names in (usual, _SPARE_DTYPES)]
            groups.append([storage.OBJECTS[0]])
        errors = []
        for group in groups:
            specs = []
            for way in group:
                key = (way, nullable, unique, *map(id, checks))
                try:
                    if key not in self._specs:
                        self._specs[key] = spec_for(
                            way,
                            checks,
                            nullable=nullable,
                            unique=unique,
                            count=self._count,
                            words=self._words,
                        )
                    specs.append(self._specs[key])
                except CannotGenerateError as error:
                    errors.append(error)
            if dtype is None:
                specs = _roomy(specs)
            if specs:
                return specs
        raise errors[0]


def _roomy(specs: list[Spec]) -> list[Spec]:
    """Of the dtypes that are ours to choose, those in which the column can vary enough."""
    most = max((spec.domain.size for spec in specs), default=0)
    return [s for s in specs if s.domain.size >= min(most, _LISTED_VALUES if s.unique else 2)]


def _own(part: Any) -> list[Any]:
    return [check for check in part.checks if not isinstance(check, RuleCheck)]


def _keys(unique: Any) -> list[list[Label]]:
    groups = unique if unique and isinstance(unique[0], list) else [unique] if unique else []
    return [[as_label(label) for label in group] for group in groups]


def _levels(index: Any) -> list[Any]:
    return [] if index is None else list(getattr(index, "indexes", [index]))
