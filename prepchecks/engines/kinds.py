"""The kinds of column."""

from enum import StrEnum


class Kind(StrEnum):
    """What a column holds, whatever the engine calls its type."""

    BOOLEAN = "boolean"
    INTEGER = "integer"
    FLOAT = "float"
    DECIMAL = "decimal"  # `numbers` gives the nearest float64, and `codes` the exact values
    TEXT = "text"
    CATEGORY = "category"
    TIME = "time"
    NESTED = "nested"  # lists, records and other values that cannot be counted
    OTHER = "other"

    def __init__(self, value: str) -> None:
        self.numeric = value in ("boolean", "integer", "float", "decimal")
        """Whether `Column.numbers` can read it."""
