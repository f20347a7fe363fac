"""The page's first words: its headline, and the notes under that."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from prepchecks.labels import counted, show, show_some
from prepchecks.report.results import (
    Results,
    added_columns,
    changed_columns,
    dropped_columns,
    shape_after,
    topic,
)
from prepchecks.report.runs import Applied, Run
from prepchecks.rules.findings import worst_first
from prepchecks.wording import as_sentence

_CAUSE_LEFT_OUT = "The command printed the cause, which is left out here as it can quote the data."


class Verdict(NamedTuple):
    """A word in its colour, the totals, and further sentences."""

    tone: str
    word: str
    summary: str
    notes: list[str]


def verdict(results: Results, run: Run) -> Verdict:
    """Whether the table passed or was fixed, and what became of it."""
    tone, word, summary = _headline(results, run)
    return Verdict(tone, word, as_sentence(summary), list(_notes(results, run, summary)))


def _headline(results: Results, run: Run) -> tuple[str, str, str]:
    fixed = results.losses is not None
    parts = list(_repairs(results) if fixed else _failures(results))
    n_warnings = sum(finding.status == "warned" for finding in results.findings)
    if run.stopped and (fixed or not parts):
        return "fail", "Failed", run.stopped.summary
    if parts and not fixed:
        tone, word = "fail", "Failed"
    elif parts:
        tone, word = ("warn", "Fixed with warnings") if n_warnings else ("edit", "Fixed")
    elif results.findings and all(finding.status == "skipped" for finding in results.findings):
        return "warn", "Not checked", "every check was skipped"
    else:
        tone, word = ("warn", "Warned") if n_warnings else ("pass", "Passed")
        parts.append("nothing needed repair" if fixed else "no check failed")
    if n_warnings:
        parts.append(counted(n_warnings, "warning"))
    if results.unchecked:
        parts.append(f"{counted(len(results.unchecked), 'rule')} could judge no column")
    return tone, word, "; ".join(parts)


def _failures(results: Results) -> Iterator[str]:
    failures = [finding for finding in results.findings if finding.status == "failed"]
    if columns := {finding.column for finding in failures} - {None}:
        yield f"{counted(len(columns), 'column')} failed a check"
    if n_whole := sum(finding.column is None for finding in failures):
        yield f"{counted(n_whole, 'check')} of the whole table failed"


def _repairs(results: Results) -> Iterator[str]:
    (rows, columns), (rows_out, columns_out) = results.shape, shape_after(results)
    dropped = dropped_columns(results)
    changed = changed_columns(results.findings).union(results.defaulted)
    n_added = len(added_columns(results) - dropped)
    if lost := columns + n_added - columns_out:
        yield f"{lost:,} of {counted(columns, 'column')} dropped"
    if n_added := n_added + len(results.supplied):
        yield f"{counted(n_added, 'column')} added"
    kept, gone = len(changed - dropped), len(changed & dropped)
    if kept:
        later = f", and in {gone:,} dropped later" if gone else ""
        yield f"values changed in {counted(kept, 'kept column')}{later}"
    if lost := rows - rows_out:
        yield f"{lost:,} of {counted(rows, 'row')} dropped"


def _notes(results: Results, run: Run, headline: str) -> Iterator[str]:
    if run.stopped and run.stopped.summary != headline:
        yield as_sentence(run.stopped.summary)
    if run.stopped and run.stopped.has_cause:
        yield _CAUSE_LEFT_OUT
    if results.losses is not None:
        if run.stopped:
            yield "No repair was saved. The page shows the repairs that the fix had made by then."
        elif run.output:
            yield f"The result is in {show(run.output)}."
        if results.supplied:
            yield f"Before any rule ran, the schema added {show_some(results.supplied)}."
        if results.defaulted:
            yield f"The schema's defaults filled the gaps in {show_some(results.defaulted)}."
    elif any(results.shape):
        yield _extent(results, run.plan)
        if run.applied:
            yield f"The result is in {show(run.output)}: {_changes(run.applied)}."
        else:
            yield "Nothing was changed."
        if not run.plan and (n_dropped := len(dropped_columns(results))):
            yield f"{counted(n_dropped, 'column')} failed a rule that drops columns."
    if warnings := worst_first(f for f in results.findings if f.status == "warned"):
        subject = "the table" if warnings[0].column is None else show(warnings[0].column)
        which = "The gravest warning" if warnings[1:] else "The warning"
        yield f"{which} is about {subject}: “{topic(warnings[0])}”."


def _extent(results: Results, plan: Path | None) -> str:
    """How much of the table was checked."""
    n_rows, n_columns = results.shape
    n_checked = n_columns - len(results.passed_over)
    columns = counted(n_columns, "column")
    if n_checked < n_columns:
        columns = f"{n_checked:,} of {columns}"
    against = f" against the plan {show(plan)}" if plan else ""
    return f"{counted(n_rows, 'row')} and {columns} were checked{against}."


def _changes(applied: Applied) -> str:
    n_cells = sum(change.n_cells for change in applied.changed.values())
    where = f" in {counted(len(applied.changed), 'column')}"
    parts = [f"{counted(n_cells, 'value')} changed{where}" if n_cells else "no value changed"]
    counts = (
        (len(applied.dropped), "column", "dropped"),
        (len(applied.added), "column", "added"),
        (applied.rows_dropped, "row", "dropped"),
    )
    parts += [f"{counted(count, noun)} {verb}" for count, noun, verb in counts if count]
    return "; ".join(parts)
