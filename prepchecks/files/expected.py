"""What is known of a column before it is read, so that it need not be guessed."""

from dataclasses import dataclass
from typing import Any

from prepchecks.engines.base import Kind
from prepchecks.labels import Label


@dataclass(frozen=True)
class Expected:
    """How to read one column.

    Attributes:
        kind: What it should hold; `None` to go by its cells.
        dtype: The Pandera dtype that the schema checks it for.
        judged: Whether any rule looks at it. If none does, doubt about it stops nothing.
        placeholders: Words that a rule or a step has to see, so they are not read as gaps.
    """

    label: Label
    kind: Kind | None = None
    dtype: Any = None
    judged: bool = True
    placeholders: frozenset[str] = frozenset()
