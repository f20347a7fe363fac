"""A user's own actions and rules that add a column or fill missing values."""

from dataclasses import dataclass
from typing import Any

import prepchecks as prep


@dataclass(frozen=True)
class MarkMissing(prep.AddAction):
    name = "mark_missing"
    remedy = "marks them"

    def new_values(self, rows):
        return rows.columns[self.column].missing()


@dataclass(frozen=True)
class FillWith(prep.FillAction):
    name = "fill_with"
    remedy = "fills them"
    value: Any

    def fill_values(self, rows):
        return self.value


@dataclass(frozen=True)
class FillFrom(prep.FillAction):
    name = "fill_from"
    remedy = "fills them"
    other: Any

    @property
    def reads(self):
        return self.column, self.other

    def fill_values(self, rows):
        return rows.columns[self.other].floats()


@dataclass(frozen=True)
class Complete(prep.Rule):
    name = "complete"
    actions = ("mark", "fill", "copy")
    value: Any = None

    def judge(self, profile, scope):
        for column, count in profile.missing(scope.columns).items():
            if self.action == "mark":
                repair = MarkMissing(column, f"{column}_missing")
            else:
                repair = (FillWith if self.action == "fill" else FillFrom)(column, self.value)
            yield self.verdict(
                column, count > 0, f"{count} missing", repair=repair if count else None
            )


complete = prep.register(Complete)
