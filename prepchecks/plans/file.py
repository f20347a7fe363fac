"""The plan file: versioned JSON, one line for each step so that it reads and diffs well."""

import json
from collections.abc import Mapping
from typing import Any

from prepchecks.actions.entries import action_entry, read_action
from prepchecks.bridge.edits_file import from_plain, to_plain
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError
from prepchecks.json_values import decode, encode
from prepchecks.labels import Label, show
from prepchecks.plans.steps import ColumnWarning, Decisions, Step
from prepchecks.safe_files import PathLike, check_size, read_limited, replacing
from prepchecks.stats.baseline import Baseline

FORMAT = "prepchecks-plan"
VERSION = 1
MAX_MEGABYTES = 128
_MAX_ITEMS = 10_000_000
_STEP_KEYS = {"rule", "reason", "observed", "limit", "evidence", "action", "with"}
_KEYS = {"format", "version", "target", "protected", "kept", "steps"}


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
        "kept": _column_entries(plan, plan.kept),
        "steps": [_step_entry(step) for step in plan.steps],
    }
    if plan.edits:
        head["schema"] = to_plain(plan.edits)
    if plan.sources:
        lists["sources"] = _column_entries(plan, plan.sources)
    if plan.warnings:
        lists["warnings"] = list(map(_warning_entry, plan.warnings))
    parts = [f'"{key}": {_dump(value)}' for key, value in head.items()]
    for key, entries in lists.items():
        lines = ",".join(f"\n    {_dump(entry)}" for entry in entries)
        parts.append(f'"{key}": [{lines}\n  ]')
    return "{\n  " + ",\n  ".join(parts) + "\n}\n"


def _dump(value: Any) -> str:
    return json.dumps(encode(value), allow_nan=False)


def _column_entries(plan: Decisions, kinds: Mapping[Label, Kind]) -> list[dict[str, Any]]:
    return [
        {"column": label, "kind": kind.value, **plan.baselines[label]._asdict()}
        for label, kind in kinds.items()
    ]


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
        return _decisions(decode(document))
    except PrepchecksError as error:
        raise PrepchecksError(f"cannot load the plan {path}: {error}") from error
    except RecursionError:
        raise PrepchecksError(f"the plan {path} is damaged: it is nested too deeply") from None
    except KeyError as error:
        raise PrepchecksError(f"the plan {path} is damaged at {error}; {remedy}") from error
    except (ValueError, TypeError, LookupError, OverflowError) as error:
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


def _columns(value: Any) -> tuple[dict[Label, Kind], dict[Label, Baseline]]:
    entries = [_entry(e, {"column", "kind", *Baseline._fields}) for e in _typed(value, list)]
    kinds = {_label(entry["column"]): Kind(entry["kind"]) for entry in entries}
    baselines = {e["column"]: Baseline(*map(e.get, Baseline._fields)).checked() for e in entries}  # type: ignore[arg-type]
    return kinds, baselines


def _decisions(value: Any) -> Decisions:
    warnings = tuple(map(_warning, _typed(value.pop("warnings", []), list)))
    edits = from_plain(_typed(value.pop("schema"), dict)) if "schema" in value else FrameEdits()
    sources, source_baselines = _columns(value.pop("sources", []))
    document = _entry(value, _KEYS)
    kept, baselines = _columns(document["kept"])
    steps = tuple(_step(entry) for entry in _typed(document["steps"], list))
    protected = tuple(map(_label, _typed(document["protected"], list)))
    dropped = {label for step in steps for label in step.action.drops}
    for label in dropped & {*kept, *protected}:
        raise ValueError(f"{label!r} is both kept and dropped")
    for label in {step.action.column for step in steps} - {None, *dropped, *kept, *protected}:
        raise ValueError(f"a step names {label!r}, which is neither kept nor dropped")
    target, baselines = _label(document["target"]), baselines | source_baselines
    return Decisions(steps, kept, baselines, target, protected, warnings, edits, sources)
