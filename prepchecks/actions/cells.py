"""Actions that make raw cells readable."""

from dataclasses import dataclass, replace

import numpy as np

from prepchecks.actions.base import BLANKED, ActionWords, CellAction, ColumnError
from prepchecks.engines.base import Column, Kind
from prepchecks.stats.text import TEXTUAL, as_number, normalised


@dataclass(frozen=True)
class BlankText(CellAction):
    """Turn placeholder texts into gaps, and with a `dtype`, read what is left as numbers."""

    name = "blank_text"

    values: tuple[str, ...]
    dtype: str | None = None

    def __post_init__(self) -> None:
        texts = isinstance(self.values, tuple) and set(map(type, self.values)) <= {str}
        if not texts or self.dtype not in (None, "float64", "int64"):
            raise ValueError("blank_text takes texts, and float64, int64 or no dtype")

    @property
    def remedy(self) -> str:  # type: ignore[override]
        return "blanks them and makes the column numeric" if self.dtype else "blanks them"

    @property
    def words(self) -> ActionWords:
        if self.dtype is None:
            return BLANKED
        return BLANKED._replace(
            done=f"{BLANKED.done}, and the rest read as numbers",
            proposed=f"{BLANKED.proposed}, and read the rest as numbers",
        )

    @property
    def placeholders(self) -> tuple[str, ...]:
        return self.values

    def before_conversion(self) -> BlankText:
        return replace(self, dtype=None)

    def edit(self, column: Column) -> Column:
        # A plan that was made on floats reads decimals as floats too.
        if column.kind not in TEXTUAL and not (self.dtype and column.kind is Kind.DECIMAL):
            return column
        stored = column.stored()
        codes, values = stored.codes()
        blank = [normalised(value) in self.values for value in values]
        gaps = np.array([*blank, True])
        if self.dtype is None:
            return stored.blank(gaps[codes] & (codes >= 0))
        try:
            read = [
                0 if gap else as_number(v, self.dtype) for v, gap in zip(values, blank, strict=True)
            ]
            numbers = np.array([*read, 0], dtype=self.dtype)
        except OverflowError as error:
            if self.dtype == "float64":  # whole numbers that a float would round
                return replace(self, dtype="int64").edit(column)
            raise ColumnError(self.column, "a number is too large to hold") from error
        except (ValueError, TypeError) as error:
            raise ColumnError(
                self.column,
                "the plan expects numbers, but the column holds other text "
                "too; correct it, or add it to the placeholders and fix again",
            ) from error
        return stored.of_numbers(numbers[codes], gaps[codes])
