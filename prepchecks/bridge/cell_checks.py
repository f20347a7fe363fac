"""Pandera's own checks on cells, cut out of a schema so that they can run on later batches."""

import operator
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pandera.pandas import Check, Column, DataFrameSchema

from prepchecks.bridge.attributes import index_levels
from prepchecks.bridge.dtypes import describe, rebuild
from prepchecks.bridge.frame_edits import has_default, plain_class
from prepchecks.bridge.layout import Layout, clone, matches
from prepchecks.bridge.native_checks import native_findings
from prepchecks.bridge.unique_keys import (
    JOINT_KEY,
    has_unique_index,
    joint_keys,
    repeated_keys,
    unique_columns,
)
from prepchecks.engines import reopened
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.json_values import through_json
from prepchecks.labels import Label, as_label, show
from prepchecks.rules.findings import Finding

_OPTIONS = ("ignore_na", "raise_warning", "error")
_NEEDS_CODE = "is code that a file cannot hold; supply the schema, as with --schema"


@dataclass(frozen=True, eq=False)
class CellChecks:
    """The checks, `nullable` and `unique` of a schema, with every column optional.

    Attributes:
        schema: A frame schema with nothing else; `None` if the schema declares no column or check.
        lost: The column and the name of each check that a file could not hold.
    """

    schema: Any = None
    lost: tuple[tuple[Label, str], ...] = ()

    @classmethod
    def of(cls, layout: Layout, labels: Collection[Label], filled: Collection[Label]) -> CellChecks:
        """Cut them out of a schema.

        Args:
            layout: The schema.
            labels: The columns of the table that it was used on.
            filled: The columns that may have missing values, whatever the schema says.
        """
        native = layout.native
        if native is None:
            return cls()
        if layout.series:
            column = Column(checks=native.checks, nullable=native.nullable, unique=native.unique)
            column.default = native.default
            native = DataFrameSchema({next(iter(labels)): column}, index=native.index)
        columns = {}
        for key, column in native.columns.items():
            # A plan converts the columns that it has met. Any other is converted here.
            converts = (column.coerce or native.coerce) and not matches(key, column, labels)
            columns[key] = plain_class(column)(
                column.dtype if converts else None,
                checks=column.checks,
                nullable=bool(
                    column.nullable or has_default(column) or matches(key, column, filled)
                ),
                unique=column.unique,
                coerce=bool(converts),
                required=False,
                regex=column.regex,
            )
        schema = plain_class(native)(columns, checks=native.checks, unique=native.unique)
        if any(level.checks or level.unique for level in index_levels(native)):
            schema.index = native.index
        return cls(schema)

    def declared(self, labels: Collection[Label]) -> set[Label]:
        """Those of the labels that the schema declares."""
        columns = self.schema.columns.items() if self.schema else ()
        return {label for key, column in columns for label in matches(key, column, labels)}

    def of_columns(self) -> CellChecks:
        """Only the checks that stand on a column."""
        return CellChecks(self.schema and clone(self.schema, checks=[], unique=None, index=None))

    def findings(self, table: Table, labels: Collection[Label]) -> list[Finding]:
        """What fails or warns among these columns of the table, and what could not be checked."""
        found = [_skipped(c, name, f"it {_NEEDS_CODE}") for c, name in self.lost]
        if self.schema is None:
            return found
        schema = self.schema
        columns = {
            k: c for k, c in schema.columns.items() if _checks_cells(c) and matches(k, c, labels)
        }
        joint = [key for key in joint_keys(schema) if all(label in labels for label in key)]
        if len(joint) < len(joint_keys(schema)):  # Pandera would demand that the rest be unique
            found.append(_skipped(None, JOINT_KEY, "a column of the key is absent or left out"))
            schema = clone(schema, unique=joint or None)
        repeated: Callable[[], list[Finding]] = list
        if table.partitioned:
            repeated = repeated_keys(table, unique_columns(columns, labels), joint)
            columns = {key: clone(column, unique=False) for key, column in columns.items()}
            schema = clone(schema, unique=None)
            if has_unique_index(schema):
                found.append(_skipped(None, "index", "Pandera would judge one partition at a time"))
                schema = clone(schema, index=None)
        schema = clone(schema, columns=columns)
        if not (schema.checks or schema.unique):
            labels = CellChecks(schema).declared(labels)
            if not labels and schema.index is None:
                return [*found, *repeated()]
        edited = table.edit(partial(_only, labels), same_rows=True).edit(reopened, same_rows=True)
        return [*native_findings(Layout(schema), edited), *found, *repeated()]

    def to_plain(self) -> dict[str, Any]:
        """The checks as plain values. Of one that is code, only the name is kept."""
        lost = list(self.lost)

        def entries(label: Label, checks: list[Any]) -> list[dict[str, Any]]:
            found = [(check, _entry(check)) for check in checks]
            lost.extend((label, _name(check)) for check, entry in found if entry is None)
            return [entry for _, entry in found if entry]

        plain: dict[str, Any] = {}
        if self.schema is not None:
            plain["columns"] = [
                {
                    "name": key,
                    **{
                        flag: bool(getattr(column, flag))
                        for flag in ("regex", "nullable", "unique")
                    },
                    "dtype": column.dtype and describe(column.dtype),
                    "checks": entries(as_label(key), column.checks),
                }
                for key, column in self.schema.columns.items()
            ]
            plain |= {"checks": entries(None, self.schema.checks), "unique": self.schema.unique}
            lost += [(None, "index")] * (self.schema.index is not None)
        return {**plain, "not_stored": [list(pair) for pair in lost]}

    @classmethod
    def from_plain(cls, plain: Mapping[str, Any]) -> CellChecks:
        """The checks that `to_plain` was given, as a pandas schema, which runs on every engine."""
        lost = [(as_label(label), str(name)) for label, name in plain["not_stored"]]

        def checks(label: Label, entries: list[dict[str, Any]]) -> Iterator[Any]:
            for entry in entries:
                if _maker(entry["name"]):
                    yield _check(entry)
                else:  # the user registered it, in a module that has not been imported
                    lost.append((label, str(entry["name"])))

        if "columns" not in plain:
            return cls(None, tuple(lost))
        columns = {
            entry["name"]: Column(
                entry["dtype"] and rebuild(*entry["dtype"]),
                checks=list(checks(entry["name"], entry["checks"])),
                coerce=bool(entry["dtype"]),
                required=False,
                **{flag: entry[flag] for flag in ("regex", "nullable", "unique")},
            )
            for entry in plain["columns"]
        }
        whole = list(checks(None, plain["checks"]))
        return cls(DataFrameSchema(columns, checks=whole, unique=plain["unique"]), tuple(lost))


def _checks_cells(column: Any) -> bool:
    return bool(column.checks or column.unique or column.coerce or not column.nullable)


def _only(labels: Collection[Label], part: Part) -> Part:
    return replace(part, columns={c: column for c, column in part.columns.items() if c in labels})


def _skipped(column: Label, name: str, reason: str) -> Finding:
    return Finding(show(name), column, "skipped", statement=f"not checked, as {reason}")


def _name(check: Any) -> str:
    return str(check.error if check.name == "<lambda>" and check.error else check.name)


def _maker(name: str) -> Any:
    """What makes the check of this name. A file can name nothing but a check."""
    builtin = isinstance(vars(Check).get(name), classmethod) and name != "from_builtin_check_name"
    return getattr(Check, name) if builtin or name in Check.REGISTERED_CUSTOM_CHECKS else None


def _check(entry: Mapping[str, Any]) -> Any:
    try:
        check = _maker(entry["name"])(**entry["statistics"])
    except re.PatternError as error:
        raise ValueError(f"a pattern is no regular expression: {error}") from None
    return clone(check, **{name: entry[name] for name in _OPTIONS})


def _entry(check: Any) -> dict[str, Any] | None:
    """A check as plain values; `None` unless those make the same check again."""
    if not _maker(check.name) or check.groupby is not None or not check.statistics:
        return None
    statistics = {
        name: sorted(value, key=repr) if isinstance(value, set | frozenset) else value
        for name, value in check.statistics.items()
    }
    entry = {"name": check.name, "statistics": statistics}
    entry |= dict(zip(_OPTIONS, operator.attrgetter(*_OPTIONS)(check), strict=True))
    try:
        _check(through_json(entry))
    except PrepchecksError, TypeError, ValueError:
        return None
    return entry
