"""Telling the columns that name a row from those that measure something about it."""

import re
from enum import StrEnum

import numpy as np

from prepchecks.engines.base import Array, Column, Kind
from prepchecks.labels import Label

LEAST_VALUES = 20
_TEXTS_READ = 512
_UNIQUE_NUMBERS, _UNIQUE_TEXTS = 0.98, 0.9  # a key may be marred by a few repeated rows
_WORDS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|#")
_ID_WORDS = frozenset({"id", "uid", "uuid", "guid", "key", "no", "nr", "number", "serial", "#"})
_CODE_WORDS = _ID_WORDS | {"code", "zip", "zipcode", "postcode", "phone", "isbn", "account", "date"}


class Identifier(StrEnum):
    """The ways in which a column can tell rows apart without describing them."""

    RUNNING_NUMBER = "a running number"
    UNIQUE_KEY = "a unique key"
    FREE_TEXT = "free text"


def _last_word(label: Label) -> str:
    words = _WORDS.findall(str(label))
    return str(words[-1]).lower() if words else ""


def named_like_a_code(label: Label) -> bool:
    """Whether the name ends as that of an id, a code or a date does: `store_id`, `ZipCode`."""
    return _last_word(label) in _CODE_WORDS


def has_fractions(column: Column) -> bool:
    """Whether one of the column's first values is a fraction, which no id or code is."""
    if column.kind is not Kind.FLOAT:
        return False
    return any(value % 1 > 0 for value in column.take(slice(16)).numbers().tolist())


def may_identify(column: Column) -> bool:
    """Whether a sample of a few rows could be from an identifier. That of few columns can."""
    if column.kind not in (Kind.INTEGER, Kind.FLOAT, Kind.TEXT, Kind.CATEGORY):
        return False
    if has_fractions(column):
        return False
    codes, distinct = column.codes()
    return len(distinct) >= 0.8 * int(np.count_nonzero(codes >= 0))


def identifier(label: Label, column: Column) -> Identifier | None:
    """What kind of identifier the column is, if it is one."""
    return _of_numbers(label, column.present()) if column.kind.numeric else _of_texts(column)


def _of_numbers(label: Label, values: Array) -> Identifier | None:
    ordered = np.unique(values)
    whole = np.isfinite(ordered).all() and (ordered == np.floor(ordered)).all()
    if not whole or len(ordered) < max(LEAST_VALUES, _UNIQUE_NUMBERS * len(values)):
        return None
    steps = np.diff(ordered).astype(np.float64)
    usual = float(np.median(steps))
    # Measurements that lie this close together would have repeated about this many times.
    repeats = float((1 / np.convolve(steps, np.ones(8) / 8, "valid")).sum()) / 2
    if np.mean(steps == usual) >= 0.9 or repeats >= 8 + 4 * (len(values) - len(ordered)):
        in_order = np.mean(values[1:] > values[:-1]) >= 0.9
        return (
            Identifier.RUNNING_NUMBER
            if in_order or np.mean(steps == 1) >= 0.9
            else Identifier.UNIQUE_KEY
        )
    return Identifier.UNIQUE_KEY if _last_word(label) in _ID_WORDS else None


def _of_texts(column: Column) -> Identifier | None:
    codes, distinct = column.codes()
    if len(distinct) < max(LEAST_VALUES, _UNIQUE_TEXTS * np.count_nonzero(codes >= 0)):
        return None
    some = distinct[:: max(1, len(distinct) // _TEXTS_READ)]
    wordy = np.mean([len(str(text).split()) for text in some]) >= 3
    return Identifier.FREE_TEXT if wordy else Identifier.UNIQUE_KEY
