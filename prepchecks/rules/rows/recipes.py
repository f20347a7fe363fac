"""How the strategies meet and break the rules on repeated rows, shared rows and small classes."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from prepchecks.drafting.breaking import Attempt, Breaker, rows_edit
from prepchecks.drafting.domains import Spec
from prepchecks.drafting.errors import CannotGenerateError
from prepchecks.labels import Label
from prepchecks.rules.recipes import TriedRecipe, break_with, recipe_for
from prepchecks.rules.rows.classes import MinClassSize
from prepchecks.rules.rows.duplicates import NoDuplicateRows
from prepchecks.rules.rows.shared import NoSharedRows, OtherTable


def _repeat_rows(frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
    rows = np.arange(len(frame))
    count = max(len(frame) // 2 if attempt.far else 1, 1)
    rows[-count:] = rows[:count].copy()
    return frame.take(rows)


break_with(NoDuplicateRows, rows_edit(_repeat_rows))


@recipe_for(MinClassSize)
class MinClassSizeRecipe(TriedRecipe[MinClassSize]):
    """Give the target classes. The stock edits, which make a rare class, break the rule."""

    def needs_classes(self) -> bool:
        return self.rule.needs_target


@recipe_for(NoSharedRows)
class NoSharedRowsRecipe(TriedRecipe[NoSharedRows]):
    """Give the frame the other table's features. To break the rule, copy one of its rows."""

    def needs_columns(self, declared: Collection[Label]) -> Sequence[Label]:
        columns = self.rule.saved_digests().columns
        can_do_with_some = isinstance(self.rule.other, OtherTable)
        return () if can_do_with_some and any(c in declared for c in columns) else columns

    def narrow(self, label: Label, specs: list[Spec]) -> list[Spec]:
        other = self.rule.other
        column = other.table.columns.get(label) if isinstance(other, OtherTable) else None
        return [spec for spec in specs if column is not None and spec.kind is column.kind] or specs

    def breaker(self) -> Breaker:
        if not isinstance(self.rule.other, OtherTable):
            raise CannotGenerateError(
                "a saved rule holds no row that could be copied; make it from the other table"
            )
        return rows_edit(self._copy_a_row)

    def _copy_a_row(self, frame: pd.DataFrame, attempt: Attempt) -> pd.DataFrame:
        table = self.rule.other.table
        labels = [label for label in attempt.judged if label in table.columns]
        rows = np.sort(attempt.rng.choice(table.n_rows, len(frame)))
        for label, column in table.gather(labels, rows).columns.items():
            theirs = column.stored().to_pandas()
            if attempt.draft.specs[label].kind is column.kind:
                cells = [*frame[label][:-1], theirs.iloc[-1]]
                frame[label] = pd.Series(cells, dtype=frame[label].dtype)
            else:  # a made-up column never holds times, for one
                frame[label] = theirs
        return frame
