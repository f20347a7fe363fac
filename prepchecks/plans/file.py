"""The plan file: versioned JSON, one line for each step so that it reads and diffs well."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from prepchecks.actions.entries import action_entry, read_action
from prepchecks.bridge.edits_file import from_plain, to_plain
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError
from prepchecks.gate import history_file
from prepchecks.gate.contract import Contract
from prepchecks.gate.deferred import DeferredHistory
from prepchecks.gate.history import NO_HISTORY
from prepchecks.gate.version_1 import Baseline
from prepchecks.json_values import decode, encode
from prepchecks.labels import Label, show
from prepchecks.plans.steps import ColumnWarning, Decisions, Step
from prepchecks.safe_files import PathLike, check_size, read_limited, replacing

FORMAT = "prepchecks-plan"
VERSION = 2
MAX_MEGABYTES = 128
_MAX_ITEMS = 10_000_000
_STEP_KEYS = {"rule", "reason", "observed", "limit", "evidence", "action", "with"}
_KEYS = {"format", "version", "target", "protected", "kept", "steps", "history"}


def save(plan: Decisions, path: PathLike) -> None:
    """Write the plan atomically."""
    text = to_text(plan)
    with replacing(path) as draft:
        draft.write_text(text, encoding="utf-8")


def to_text(plan: Decisions) -> str:
    """The content of the plan's file."""
    head: dict[str, Any] = {"format": FORMAT, "version": VERSION}
    head |= {"target": plan.target, "protected": list(plan.protected)}
    lists = {
        "kept": _column_entries(plan.kept),
        "steps": [_step_entry(step) for step in plan.steps],
    }
    if plan.reading:
        head["reading"] = dict(plan.reading)
    if plan.edits:
        head["schema"] = to_plain(plan.edits)
    if plan.sources:
        lists["sources"] = _column_entries(plan.sources)
    if plan.warnings:
        lists["warnings"] = list(map(_warning_entry, plan.warnings))
    if plan.contract:
        head["contract"] = plan.contract.to_plain()
    if plan.baselines:
        lists["baselines"] = [{"column": c, **old._asdict()} for c, old in plan.baselines.items()]
    history = history_file.to_plain(plan.history)
    history_lists = {key: history.pop(key) for key in ("batches", "columns")}
    parts = [*_parts(head, lists, "  "), f'  "history": {_object(history, history_lists)}']
    return "{\n" + ",\n".join(parts) + "\n}\n"


def _parts(values: Mapping[str, Any], lists: Mapping[str, list[Any]], indent: str) -> list[str]:
    """The members of an object: each value on a line, and each entry of a list on a line."""
    parts = [f'{indent}"{key}": {_dump(value)}' for key, value in values.items()]
    for key, entries in lists.items():
        lines = ",".join(f"\n{indent}  {_dump(entry)}" for entry in entries)
        parts.append(f'{indent}"{key}": [{lines}\n{indent}]')
    return parts


def _object(values: Mapping[str, Any], lists: Mapping[str, list[Any]]) -> str:
    return "{\n" + ",\n".join(_parts(values, lists, "    ")) + "\n  }"


def _dump(value: Any) -> str:
    return json.dumps(encode(value), allow_nan=False)


def _column_entries(kinds: Mapping[Label, Kind]) -> list[dict[str, Any]]:
    return [{"column": label, "kind": kind.value} for label, kind in kinds.items()]


def _warning_entry(warning: ColumnWarning) -> dict[str, Any]:
    reason = f"{show(warning.column)}: {warning.text}"
    return {"column": warning.column, "rule": warning.rule, "reason": reason}


def _step_entry(step: Step) -> dict[str, Any]:
    return {
        **action_entry(step.action),
        "rule": step.rule,
        "reason": step.reason,
        "observed": step.observed,
        "limit": step.limit,
        "evidence": step.evidence,
    }


def load(path: PathLike) -> Decisions:
    """Read a plan, or say what is wrong with the file."""
    content = read_limited(path, what="plan file", megabytes=MAX_MEGABYTES)
    remedy = "restore it, or run fix again and save a new one"
    try:
        document = json.loads(content)
        if not isinstance(document, dict) or document.get("format") != FORMAT:
            raise PrepchecksError("it is not a plan file; pass one that Plan.save wrote")
        version = _typed(document["version"], int)
        if version > VERSION:
            raise PrepchecksError(
                f"it has format version {version}, newer than the version {VERSION} that this "
                "release reads; upgrade prepchecks"
            )
        if version < 1:
            raise ValueError(f"there is no version {version}")
        check_size(document, items=_MAX_ITEMS)
        document = decode(document)
        return _decisions(_from_version_1(document) if version == 1 else document)
    except PrepchecksError as error:
        raise PrepchecksError(f"cannot load the plan {path}: {error}") from error
    except RecursionError:
        raise PrepchecksError(f"the plan {path} is damaged: it is nested too deeply") from None
    except KeyError as error:
        raise PrepchecksError(f"the plan {path} is damaged at {error}; {remedy}") from error
    except (ValueError, TypeError, LookupError, OverflowError, AttributeError) as error:
        raise PrepchecksError(f"the plan {path} is damaged ({error}); {remedy}") from error


def _typed[T](value: Any, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError(f"expected {kind.__name__}, found {type(value).__name__}")
    return value


def _entry(value: Any, keys: set[str]) -> dict[str, Any]:
    for key in _typed(value, dict).keys() ^ keys:
        raise KeyError(key)
    return dict(value)


def _label(value: Any) -> Label:
    hash(value)
    label: Label = value
    return label


def _step(value: Any) -> Step:
    entry = _entry(value, _STEP_KEYS)
    action = read_action(entry)
    evidence = _typed(entry["evidence"], dict)
    _label((action.column, action.adds, evidence.get("partner")))
    rule, (text, named) = _typed(entry["rule"], str), _reason(entry["reason"], action.column)
    return Step(action, rule, text, entry["observed"], entry["limit"], evidence, named)


def _reason(value: Any, column: Label) -> tuple[str, bool]:
    """A file spells a reason about a column as `name: text`. Give the text, and whether it did."""
    text = _typed(value, str).removeprefix(f"{show(column)}: ")
    return text, text != value


def _warning(value: Any) -> ColumnWarning:
    entry = _entry(value, {"column", "rule", "reason"})
    column = _label(entry["column"])
    return ColumnWarning(column, _typed(entry["rule"], str), _reason(entry["reason"], column)[0])


def _columns(value: Any) -> dict[Label, Kind]:
    entries = [_entry(entry, {"column", "kind"}) for entry in _typed(value, list)]
    return {_label(entry["column"]): Kind(entry["kind"]) for entry in entries}


def _baselines(value: Any) -> dict[Label, Baseline]:
    entries = [_entry(entry, {"column", *Baseline._fields}) for entry in _typed(value, list)]
    return {entry.pop("column"): Baseline(**entry).checked() for entry in entries}


def _from_version_1(document: dict[str, Any]) -> dict[str, Any]:
    """That version has no history, and gives a few figures beside each column's kind."""
    baselines = []
    for key in [key for key in ("kept", "sources") if key in document]:
        entries = [_typed(entry, dict) for entry in _typed(document[key], list)]
        document[key] = [{"column": e["column"], "kind": e.pop("kind")} for e in entries]
        baselines += entries
    return document | {"baselines": baselines, "history": history_file.to_plain(NO_HISTORY)}


def _decisions(value: Any) -> Decisions:
    warnings = tuple(map(_warning, _typed(value.pop("warnings", []), list)))
    edits = from_plain(_typed(value.pop("schema"), dict)) if "schema" in value else FrameEdits()
    contract = Contract.from_plain(value.pop("contract")) if "contract" in value else Contract()
    sources, baselines = _columns(value.pop("sources", [])), _baselines(value.pop("baselines", []))
    reading = _typed(value.pop("reading", {}), dict)
    document = _entry(value, _KEYS)
    kept = _columns(document["kept"])
    steps = tuple(_step(entry) for entry in _typed(document["steps"], list))
    protected = tuple(map(_label, _typed(document["protected"], list)))
    dropped = {label for step in steps for label in step.action.drops}
    for label in dropped & {*kept, *protected}:
        raise ValueError(f"{label!r} is both kept and dropped")
    for label in {step.action.column for step in steps} - {None, *dropped, *kept, *protected}:
        raise ValueError(f"a step names {label!r}, which is neither kept nor dropped")
    past, target = DeferredHistory(history_file.from_plain(document["history"])), document["target"]
    plan = Decisions(
        steps, kept, past, _label(target), protected, warnings, edits, sources, contract, baselines
    )
    for label in plan.inputs.keys() - {*plan.history.columns, *baselines}:
        raise ValueError(f"it has no history of {label!r}")
    return replace(plan, reading=reading)
