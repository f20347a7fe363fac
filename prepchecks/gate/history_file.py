"""A history as plain values, for a plan file or a gate's schema file. The form has a version."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from prepchecks.engines.base import Kind
from prepchecks.errors import PrepchecksError
from prepchecks.gate.cells import Form
from prepchecks.gate.history import Batch, ColumnHistory, History, Origin
from prepchecks.gate.sketches import Sketch

VERSION = 1


def to_plain(history: History) -> dict[str, Any]:
    """The history as lists, numbers and text. Labels stay as they are."""
    return {
        "version": VERSION,
        "hashed": [[label, form.value] for label, form in history.hashed],
        "batches": [
            [batch.origin.value, *batch[1:-1], " ".join(map(str, batch.marks))]
            for batch in history.batches
        ],
        "columns": [
            {
                "column": label,
                "kind": past.kind.value,
                "form": past.form.value,
                "identifies": past.identifies,
                "names": [[key, text] for key, text in past.names.items()],
                "sketches": [found and _sketch_text(found, past.form) for found in past.sketches],
            }
            for label, past in history.columns.items()
        ],
    }


def _dtype(form: Form) -> type:
    return np.float32 if form is Form.NUMBERS else np.float64


def _sketch_text(found: Sketch, form: Form) -> str:
    """Five parts with `|` between them: the figures, counts, codes, points and case."""

    def words(numbers: Any) -> list[str]:
        return [str(value).removesuffix(".0") for value in np.array(numbers, dtype=_dtype(form))]

    def pairs(counts: Mapping[float, int]) -> list[str]:
        return [f"{key}:{n}" for key, n in zip(words([*counts]), counts.values(), strict=True)]

    figures = (found.n_rows, found.n_missing, found.n_distinct, found.n_top, found.n_next)
    head = map(str, (*figures, found.n_negative, found.n_fractions, *found.decimals))
    lists = head, pairs(found.counts), pairs(found.codes), words(found.points), [found.case]
    return "|".join(map(" ".join, lists))


def _read_sketch(text: str, form: Form) -> Sketch:
    def numbers(words: list[str]) -> Any:
        with np.errstate(over="ignore"):
            values = np.array(words, dtype=_dtype(form)).astype(np.float64)
        _require(np.isfinite(values).all())
        return values

    def pairs(part: str) -> dict[float, int]:
        words = part.replace(":", " ").split()
        return dict(zip(numbers(words[::2]).tolist(), map(int, words[1::2]), strict=True))

    head, counts, codes, points, case = str.split(text, "|")
    *figures, n_fractions, usual, most = map(int, head.split())
    n_rows, n_missing, n_distinct, n_top, n_next, n_negative = figures
    found = Sketch(n_rows, n_missing, n_distinct, n_top, pairs(counts), n_next, pairs(codes))
    found.n_negative, found.decimals, found.case = n_negative, (usual, most), case
    found.points, found.n_fractions = numbers(points.split()), n_fractions
    tallies = (found.counts.values(), found.codes.values())
    _require(0 <= n_missing <= n_rows and n_rows < 2**53 and abs(usual) + abs(most) < 100)
    _require(all(0 <= n <= found.n_values for n in (n_distinct, n_top, n_next, n_negative)))
    _require(all(sum(each) <= found.n_values and min(each, default=1) > 0 for each in tallies))
    _require(len(found.points) <= found.n_pointed and (np.diff(found.points) >= 0).all())
    return found


def _require(sound: Any) -> None:
    if not sound:
        raise ValueError("the figures of its history contradict each other")


def _read_batch(origin: str, n_rows: int, n_hashed: int, n_repeated: int, marks: str) -> Batch:
    hashes = tuple(map(int, str.split(marks)))
    _require(
        all(type(n) is int and 0 <= n < 2**53 for n in (n_rows, n_hashed, n_repeated, *hashes))
    )
    _require(n_repeated <= n_hashed <= n_rows and n_rows)
    return Batch(Origin(origin), n_rows, n_hashed, n_repeated, hashes)


def from_plain(plain: Mapping[str, Any]) -> History:
    """The history that `to_plain` was given.

    Raises:
        ValueError, TypeError, LookupError: The values are damaged.
    """
    if plain["version"] != VERSION:
        raise PrepchecksError(
            f"its history has version {plain['version']!r}, and this release reads version "
            f"{VERSION}; upgrade prepchecks"
        )
    batches = tuple(_read_batch(*entry) for entry in plain["batches"])
    columns = {}
    for entry in plain["columns"]:
        form = Form(entry["form"])
        sketches = tuple(None if s is None else _read_sketch(s, form) for s in entry["sketches"])
        _require(len(sketches) == len(batches) and any(sketches))
        names: dict[float, str] = {int(key): str(text) for key, text in entry["names"]}
        known = Kind(entry["kind"]), form, bool(entry["identifies"])
        columns[entry["column"]] = ColumnHistory(*known, sketches, names)
    hashed = dict(plain["hashed"])
    return History(batches, columns, tuple((label, Form(hashed[label])) for label in hashed))
