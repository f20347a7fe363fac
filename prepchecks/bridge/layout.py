"""A schema taken apart: our rules with their places, and what is left for Pandera to run."""

import copy
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from importlib import import_module
from typing import Any

from pandera.api.base.model import BaseModel
from pandera.api.dataframe.components import ComponentSchema
from pandera.api.dataframe.container import DataFrameSchema as AnyFrameSchema
from pandera.pandas import Column, DataFrameSchema, MultiIndex, SeriesSchema
lazy import polars as pl

from prepchecks.bridge.attributes import index_levels, refuse_unknown_parts
from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.registration import is_switched_off
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, as_label
from prepchecks.rules.base import Rule, as_labels
from prepchecks.rules.judging import Placed

FRAME = sentinel("FRAME")
"""The key of the frame-level checks, beside the keys of the schema's columns."""

_FRAMES = frozendict(polars="Polars frames", pyarrow="Arrow tables", ibis="Ibis tables")


def as_schema(schema: Any) -> Any:
    """The frame or series schema behind a schema or a model."""
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        return schema.to_schema()
    if isinstance(schema, AnyFrameSchema | SeriesSchema):
        return schema
    several = isinstance(schema, list | tuple)
    checks = isinstance(schema[0] if several and schema else schema, RuleCheck)
    raise PrepchecksError(
        f"expected a Pandera schema or model, got {type(schema).__name__}; "
        + ("put the checks in build_schema(...)" if checks else "make one with build_schema(...)")
    )


def library_of(schema: Any) -> str:
    """Which of Pandera's interfaces a schema or a column is from, such as `"pandas"`."""
    modules = [kind.__module__.split(".") for kind in type(schema).__mro__]
    found = (path[2] for path in modules if path[:2] == ["pandera", "api"])
    return next((name for name in found if name in _FRAMES), "pandas")


def for_polars(schema: Any) -> bool:
    """Whether it is a schema of `pandera.polars`, which runs on Polars frames only."""
    return library_of(schema) == "polars"


def column_class(schema: Any) -> Any:
    """The `Column` that belongs in this schema."""
    return import_module(f"pandera.{library_of(schema)}").Column


def other_library(schema: Any) -> PrepchecksError:
    """The error for a frame that the schema does not take. A pandas schema takes all."""
    return PrepchecksError(
        f"this schema is for {_FRAMES[library_of(schema)]}; pass one, or use build_schema"
    )


def pandera_class(kind: type) -> Any:
    """The nearest of Pandera's own classes among a class and its bases."""
    return next(base for base in kind.__mro__ if base.__module__.startswith("pandera."))


def clone(component: Any, **changes: Any) -> Any:
    """A shallow copy of a schema, column or check, with some attributes replaced."""
    twin = copy.copy(component)
    twin.__dict__ = dict(component.__dict__)  # Pandera's __setstate__ shares the dictionary
    for name, value in changes.items():
        setattr(twin, name, value)
    return twin


def map_checks(schema: Any, change: Callable[[Any, Any], Any]) -> Any:
    """A copy of the schema with `change(key, check)` for each check; `None` removes one."""

    def changed(key: Any, component: Any) -> Any:
        checks = (change(key, check) for check in component.checks)
        return clone(component, checks=[check for check in checks if check is not None])

    twin = changed(FRAME, schema)
    if not isinstance(schema, ComponentSchema):
        twin.columns = {key: changed(key, column) for key, column in schema.columns.items()}
    return twin


def matches(key: Any, column: Any, labels: Collection[Label]) -> list[Label]:
    """The labels that one of a schema's columns stands for, by Pandera's rules for patterns."""
    if not column.regex:
        return [as_label(key)] if as_label(key) in labels else []
    if for_polars(column):
        header = pl.DataFrame(schema=[str(label) for label in labels])
        return list(header.select(pl.col(column.selector)).columns)
    if library_of(column) != "pandas":
        return [label for label in labels if re.search(column.selector, str(label))]
    if not isinstance(key, tuple):
        return [label for label in labels if re.match(key, str(label))]
    return [
        label
        for label in labels
        if isinstance(label, tuple)
        and all(re.match(pattern, str(part)) for pattern, part in zip(key, label, strict=False))
    ]


@dataclass(frozen=True)
class Site:
    """Where one of our checks sits: `schema.checks[index]`, or that of the column under `key`."""

    key: Any
    index: int
    check: RuleCheck
    labels: tuple[Label, ...] | None


class Layout:
    """The parts of a schema or model.

    Attributes:
        schema: A copy in which every rule knows the columns that any of them protects, so that
            naming the target once is enough.
        target: The target, if any rule names one.
        protected: The targets and the other columns that are not features.
        kept: The features that no rule may drop.
        excluded: Those of them that are not simply the target.
    """

    def __init__(self, schema: Any) -> None:
        schema = as_schema(schema)
        refuse_unknown_parts(schema)
        self.series = isinstance(schema, SeriesSchema)
        self.schema = schema
        rules = self.rules
        target, protected = getattr(schema, "roles", (None, ()))
        self.protected = tuple(
            dict.fromkeys([*protected, *(c for r in rules for c in r.protected)])
        )
        targets = (target, *(rule.target for rule in rules))
        self.target = next((label for label in targets if label is not None), None)
        self.kept = tuple(dict.fromkeys(label for rule in rules for label in rule.kept))
        if self.protected or self.kept:
            self.schema = _bind(schema, self.target, self.protected, self.kept)
        given = {label for label in protected if label != target}
        self.excluded = tuple(c for c in self.protected if c != self.target or c in given)

    @property
    def columns(self) -> dict[Any, Any]:
        """The columns that the schema declares."""
        return {} if self.series else self.schema.columns

    def matches(self, key: Any, labels: Collection[Label]) -> list[Label]:
        """The labels that the column under `key` stands for in this schema."""
        column = self.columns[key]
        found = matches(key, column, labels)
        if column.regex and for_polars(column):  # there, a column's own entry goes before a pattern
            return [c for c in found if c not in self.columns or self.columns[c].regex]
        return found

    @property
    def rules(self) -> list[Rule]:
        """Our rules on the frame and its columns."""
        return [check.rule for _, _, check in self._rule_checks()]

    @property
    def has_rules(self) -> bool:
        """Whether any of our rules stands in the schema."""
        return bool(self.rules) or self.index is not None

    @cached_property
    def index(self) -> Layout | None:
        """Our rules on the index, as those of a frame with a column for each level.

        They are judged and never repaired. `None` if there are none.
        """
        alone: dict[str, Any] = {"action": None, "target": None, "protect": None, "keep": None}
        columns = {}
        for at, level in enumerate(index_levels(self.schema)):
            ours = [check for check in level.checks if isinstance(check, RuleCheck)]
            checks: Any = [check.with_rule(replace(check.rule, **alone)) for check in ours]
            columns[level_label(level.name, at)] = Column(checks=checks, nullable=True)
        has_rules = any(column.checks for column in columns.values())
        return Layout(DataFrameSchema(columns)) if has_rules else None

    def _rule_checks(self) -> Iterator[tuple[Any, int, RuleCheck]]:
        """Each of our checks, with its key and its index there."""
        for key, component in (*self.columns.items(), (FRAME, self.schema)):
            for index, check in enumerate(component.checks):
                if isinstance(check, RuleCheck):
                    yield key, index, check

    @cached_property
    def native(self) -> Any:
        """The schema without our checks, or `None` if that leaves nothing to check."""
        native = map_checks(self.schema, lambda _, check: check if _is_panderas(check) else None)
        if self.index is not None:
            native.index = _index_without_rules(native.index)
        if self.series:
            return native
        if native.strict == "filter":
            # Pandera would remove an undeclared target.
            wanted = dict.fromkeys((*self.protected, *self.kept))
            declared = {
                c for key, column in native.columns.items() for c in matches(key, column, wanted)
            }
            undeclared = [label for label in wanted if label not in declared]
            if undeclared and native.ordered:
                raise PrepchecksError(
                    f'strict="filter" would remove {undeclared[0]!r}, and with ordered=True we '
                    "cannot tell where it belongs; declare it among the columns"
                )
            column = column_class(native)
            native.columns |= {c: column(name=c, nullable=True, required=False) for c in undeclared}
        parts = (native.columns, native.checks, native.parsers, native.strict, native.unique)
        return (
            native if any(parts) or native.index is not None or native.dtype is not None else None
        )

    def place(self, labels: Collection[Label]) -> list[tuple[Placed, list[Site]]]:
        """Our rules for a table with these columns, in the order in which Pandera runs them.

        A rule that stands in many columns is placed once, so that it takes one pass.
        """
        groups: dict[Any, list[Site]] = {}
        for key, index, check in self._rule_checks():
            if key is FRAME:
                found = tuple(labels) if self.series else None
                groups[1, index] = [Site(key, index, check, found)]
            else:
                found = tuple(self.matches(key, labels))
                site = Site(key, index, check, found)
                groups.setdefault((0, index, repr(check.rule)), []).append(site)
        placed = []
        for _, sites in sorted(groups.items(), key=lambda group: group[0][:2]):
            attached = tuple(dict.fromkeys(c for site in sites for c in site.labels or ()))
            if sites[0].labels is None or attached:
                placed.append((Placed(sites[0].check.rule, attached or None), sites))
        return placed


def level_label(name: Label, position: int) -> Label:
    """What findings call a level of the index."""
    if name is not None:
        return as_label(name)
    return f"index level {position}" if position else "index"


def _is_panderas(check: Any) -> bool:
    return not isinstance(check, RuleCheck) and not is_switched_off(check)


def _index_without_rules(index: Any) -> Any:
    def bare(part: Any) -> Any:
        return clone(part, checks=list(filter(_is_panderas, part.checks)))

    if not isinstance(index, MultiIndex):
        return bare(index)
    columns = {key: bare(column) for key, column in index.columns.items()}
    return clone(index, indexes=list(map(bare, index.indexes)), columns=columns)


def protect(
    schema: Any, target: Label, protected: Collection[Label], kept: Collection[Label] = ()
) -> Any:
    """A copy whose rules inherit the target, leave `protected` alone and never drop `kept`."""
    bound = _bind(schema, target, protected, kept)
    bound.roles = (target, tuple(protected))  # a rule that sits on one of them cannot carry it
    return bound


def _bind(schema: Any, target: Label, protected: Collection[Label], kept: Collection[Label]) -> Any:
    def bind(key: Any, check: Any) -> Any:
        if not isinstance(check, RuleCheck):
            return check
        rule = _bound(check.rule, target, protected, None if key is FRAME else as_label(key))
        if not set(kept) <= set(rule.kept):
            rule = replace(rule, keep=[*rule.kept, *kept])
        return check if rule is check.rule else check.with_rule(rule)

    return map_checks(schema, bind)


def _bound(rule: Rule, target: Label, protected: Collection[Label], column: Label) -> Rule:
    changes: dict[str, Any] = {}
    # A check that the user put on a protected column itself is judged, and never repaired.
    chosen = [c for c in (column, *(rule.named or ())) if c in protected and c != rule.target]
    chosen = [c for c in chosen if not (rule.cleans_target and c == target)]
    if column in chosen and rule.action is not None:
        changes["action"] = None
    elif chosen and column not in chosen:
        rule.refuse(
            f"columns names {chosen[0]!r}, which the schema protects; remove one of the two"
        )
    if rule.target is None and target is not None and (target != column or rule.cleans_target):
        changes["target"] = target
    own_target = changes.get("target", rule.target)
    others = [c for c in (*as_labels(rule.protect), *protected) if c not in (column, own_target)]
    if as_labels(others) != rule.protect:
        changes["protect"] = others
    return replace(rule, **changes) if changes else rule
