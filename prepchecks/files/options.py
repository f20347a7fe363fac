"""What the user said about how to read a file."""

import csv
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, fields

from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label

type Note = Callable[[str], None]


@dataclass(frozen=True)
class ReadOptions:
    """The reading options, by their names on the command line. `None` means not given."""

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

    def __post_init__(self) -> None:
        if self.no_header and self.header_rows:
            raise PrepchecksError("--no-header contradicts --header-rows; leave one of them out")

    @property
    def header_height(self) -> int:
        """How many rows the header takes."""
        if self.header_rows is not None:
            return self.header_rows
        return 0 if self.no_header or self.names is not None else 1

    def refuse(self, what: str, only: Collection[str] | None = None) -> None:
        """Raise if any option, or any of those in `only`, was given for this kind of input."""
        for field in fields(self):
            if getattr(self, field.name) != field.default and (only is None or field.name in only):
                option = field.name.replace("_", "-")
                raise PrepchecksError(f"--{option} does not apply to {what}; leave it out")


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
