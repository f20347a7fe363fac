"""Cutting JSON Lines into cells agrees with Python's decoder, on sound and on damaged lines."""

import json
import random

import pytest

from prepchecks.errors import PrepchecksError
from prepchecks.files.json_objects import read_objects

TEXTS = ["a", "b", "", " ", ":", '"', "\\", '\\"', "{[,:]}", "é", "😀", "\n", "null"]
DAMAGE = ["", *'{}[],:"\\ \t\n\r01.eux-\0', "null", "NaN", r"\ud800", '"a": 1,', "{}"]


def value(rng, depth=0):
    nested = [
        lambda: [value(rng, depth + 1) for _ in range(rng.randrange(3))],
        lambda: {key: value(rng, depth + 1) for key in rng.sample(TEXTS, rng.randrange(3))},
    ]
    if depth < 2 and rng.random() < 0.2:
        return rng.choice(nested)()
    return rng.choice([*TEXTS, None, True, 0, -12, 1.5, 1e-9, 10**30, float("inf")])


def content(rng):
    lines = [
        json.dumps(
            {key: value(rng) for key in rng.sample(TEXTS, rng.randint(1, 3))},
            ensure_ascii=rng.random() < 0.5,
            separators=rng.choice([(",", ":"), (", ", ": "), (" ,\t", " : ")]),
        )
        for _ in range(rng.randint(1, 3))
    ]
    text = rng.choice(["\n", "\r\n", " \n\n "]).join(lines)
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(DAMAGE) + text[at + rng.randrange(2) :]
    return text.encode()


def filled(row):
    return {key: repr(cell) for key, cell in row.items() if cell is not None}


def decoded(lines):
    """The rows, or the number of the first line that is none."""
    rows = []
    for number, line in enumerate(lines.splitlines(), 1):
        if not line.strip():
            continue
        try:
            row, pairs = (
                json.loads(line.decode()),
                json.loads(line.decode(), object_pairs_hook=list),
            )
            json.dumps(pairs, ensure_ascii=False).encode()
        except ValueError:
            return number
        if not (isinstance(row, dict) and 0 < len(row) == len(pairs)):
            return number
        rows.append(filled(row))
    return rows


@pytest.mark.parametrize("seed", range(3))
def test_the_same_rows_and_refusals_as_the_decoder(seed):
    rng = random.Random(seed)
    for lines in (content(rng) for _ in range(300)):
        if isinstance(expected := decoded(lines), int):
            with pytest.raises(PrepchecksError, match=f"^line {expected}:"):
                list(read_objects([lines]))
            continue
        rows = [row for block in read_objects([lines]) for row in block.to_pylist()]
        found = [{key: json.loads(cell or "null") for key, cell in row.items()} for row in rows]
        assert list(map(filled, found)) == expected, lines
