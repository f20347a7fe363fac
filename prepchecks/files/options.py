"""What the user said about how to read a file."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label

type Note = Callable[[str], None]


@dataclass(frozen=True)
class ReadOptions:
    """The reading options, by their names on the command line. `None` means not given.

    Attributes:
        stored: The options that come from a plan, and not from the command line.
        marks: The decimal mark that each column showed in training, for where a batch shows none.
    """

    format: str | None = None
    names: str | None = None
    no_header: bool = False
    header_rows: int | None = None
    missing: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    decimal: str | None = None
    delimiter: str | None = None
    quote: str | None = None
    encoding: str | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    keep_empty_rows: bool = False
    pad_rows: bool = False
    sheet: str | None = None
    stored: frozenset[str] = frozenset()
    marks: Mapping[str, str] = frozendict()

    def __post_init__(self) -> None:
        if self.no_header and self.header_rows:
            raise PrepchecksError("--no-header contradicts --header-rows; leave one of them out")

    @property
    def header_height(self) -> int:
        """How many rows the header takes."""
        if self.header_rows is not None:
            return self.header_rows
        return 0 if self.no_header or self.names is not None else 1

    @property
    def given(self) -> dict[str, Any]:
        """The options that have a value, by their names."""
        options = (field for field in fields(self) if field.name not in ("stored", "marks"))
        return {f.name: value for f in options if (value := getattr(self, f.name)) != f.default}


def flag(option: str) -> str:
    """An option as it is spelt on the command line."""
    return f"--{option.replace('_', '-')}"


def split_names(listed: str) -> list[str]:
    """The names in a list with commas. A name that holds a comma goes in double quotes."""
    rows = csv.reader(listed.splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def chosen_columns(given: Iterable[str], labels: Collection[Label]) -> list[Label]:
    """The columns that a repeated option names, each time as one whole name or as a list."""
    names = [n for item in given for n in ([item] if item in labels else split_names(item))]
    return matched(names, labels)


def matched(names: Sequence[str], labels: Collection[Label]) -> list[Label]:
    """Each name as the label that is spelt so, in any letter case if that leaves no doubt.

    A plan made in Python can have any labels.
    """
    by_text = {str(label).strip(): label for label in labels}
    by_letters = {text.casefold(): label for text, label in by_text.items()}
    in_labels = Counter(text.casefold() for text in by_text)
    in_names = Counter(name.strip().casefold() for name in names)

    def label_of(name: str) -> Label:
        letters = name.strip().casefold()
        if in_labels[letters] == in_names[letters] == 1:
            return by_letters[letters]
        return by_text.get(name.strip(), name)

    return [name if name in labels else label_of(name) for name in names]
