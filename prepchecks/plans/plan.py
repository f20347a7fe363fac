"""Replaying and explaining a fix."""

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import pandas as pd
from pandera.pandas import Parser

from prepchecks.actions import Action, holds_numbers, repaired
from prepchecks.bridge.edits_file import code_in
from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.bridge.layout import Layout
from prepchecks.engines import open_table
from prepchecks.engines.base import Mask
from prepchecks.engines.tables import Part, Table
from prepchecks.errors import PrepchecksError
from prepchecks.labels import Label, as_label, counted, require_columns
from prepchecks.plans.batch_schema import Margin, gate_of_plan
from prepchecks.plans.changes import changed_cells, kept_rows
from prepchecks.plans.decorator import repairing
from prepchecks.plans.explaining import explanation
from prepchecks.plans.file import load, save
from prepchecks.plans.quarantine import quarantine
from prepchecks.plans.steps import Decisions, column_actions, columns_read, contract_for
from prepchecks.rules.base import Labels
from prepchecks.rules.judging import emit_warnings
from prepchecks.safe_files import PathLike
from prepchecks.schemas.prep_schema import PrepSchema
from prepchecks.stats.exact import position

LOGGER = logging.getLogger("prepchecks")


@dataclass(frozen=True, repr=False)
class Plan(Decisions):
    """What `fix` decided, to replay on new data without measuring it.

    >>> import pandas as pd, prepchecks as prep
    >>> train = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60], "b": [0] * 6})
    >>> plan = prep.fix(train, prep.build_schema(prep.not_constant(), prep.iqr_bounds())).plan
    >>> plan.dropped, plan.bounds
    ({'b': 'not_constant'}, {'a': (-1, 8)})
    >>> plan.apply(pd.DataFrame({"a": [3, 100], "b": [1, 2]})).to_dict("list")
    {'a': [3, 8]}
    """

    @property
    def bounds(self) -> dict[Label, tuple[Any, Any]]:
        """Each kept column's `(low, high)`, rounded to its dtype; an open side is infinite."""
        bounds: dict[Label, tuple[Any, Any]] = {}
        for action in (step.action for step in self.steps):
            if action.column in self.kept and (own := action.bounds):
                low, high = bounds.get(action.column, (-math.inf, math.inf))
                bounds[action.column] = (
                    max(low, own[0], key=position),
                    min(high, own[1], key=position),
                )
        return bounds

    def apply(self, data: Any, *, drop_rows: bool = False) -> Any:
        """Make the same repairs to new data, and return it as a new frame.

        The target and the dropped columns may be absent, unless a kept column is made or filled
        from them. Unknown columns pass through, unless the schema is strict or forbids them.

        Args:
            data: The frame.
            drop_rows: Also drop the rows that the plan's row rules name. By default every row
                stays, because each needs its prediction.
        """
        table = self._open(data)
        actions = self._actions_for(table, drop_rows)
        output = repaired(table, actions).edit(
            partial(_require_numbers, self._numeric), same_rows=True
        )
        frame = self.edits.fill(output.export(), replaying=True)
        if LOGGER.isEnabledFor(logging.INFO):
            note = ", dropping rows" if drop_rows else ""
            if not table.partitioned:  # counting would make Dask compute
                note += f"; changed {counted(sum(self._changes(table, actions).values()), 'cell')}"
            LOGGER.info("applied %r%s", self, note)
        return frame

    def changed_cells(self, data: Any, *, drop_rows: bool = False) -> dict[Label, int]:
        """How many cells `apply` caps, blanks or fills in each column, where it changes any.

        >>> import pandas as pd, prepchecks as prep
        >>> train = pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]})
        >>> plan = prep.fix(train, prep.build_schema(prep.iqr_bounds())).plan
        >>> plan.changed_cells(pd.DataFrame({"a": [3, 100, 200]}))
        {'a': 2}
        """
        table = self._open(data)
        return self._changes(table, self._actions_for(table, drop_rows))

    def _changes(self, table: Table, actions: Sequence[Action]) -> dict[Label, int]:
        return changed_cells(table, actions, self.edits.defaulted(table.columns))

    def dropped_rows(self, data: Any) -> Any:
        """The rows that `apply(data, drop_rows=True)` drops, unchanged, with a `drop_reason`."""
        table = self._open(data)
        return quarantine(table, self.steps)

    def kept_rows(self, data: Any) -> Mask:
        """A NumPy mask of the rows that `apply(data, drop_rows=True)` keeps.

        >>> import pandas as pd, prepchecks as prep
        >>> schema = prep.build_schema(prep.iqr_bounds(action="drop_rows"))
        >>> plan = prep.fix(pd.DataFrame({"a": [1, 2, 3, 4, 5, 60]}), schema).plan
        >>> plan.kept_rows(pd.DataFrame({"a": [100, 3, 200]})).tolist()
        [False, True, False]
        """
        return kept_rows(self._open(data), self._actions)

    def _open(self, data: Any) -> Table:
        table = open_table(self.edits.prepare(data, replaying=True))
        if isinstance(data, pd.Series) and len(self.kept) == 1:  # a series goes by any name
            table = table.edit(partial(_relabel, next(iter(self.kept))))
        require_columns(self._required, table.columns, "the plan's column")
        return table

    def _actions_for(self, table: Table, drop_rows: bool) -> list[Action]:
        return [*self._refusals(table), *(self._actions if drop_rows else self._column_actions)]

    def _refusals(self, table: Table) -> Iterator[Action]:
        """Drop the new columns that the schema would have dropped, and raise for those it fails."""
        for finding in self.contract.objections(table, self._known):
            if finding.repair:
                yield finding.repair
            elif finding.status == "failed":
                raise PrepchecksError(finding.message)
            else:
                emit_warnings([finding])

    def batch_schema(
        self,
        false_alarm: float = 0.01,
        *,
        margin: Margin = None,
        exclude: Labels = None,
        skip: Any = None,
    ) -> PrepSchema:
        """A gate for raw batches, from the training data and the schema's own checks.

        It needs no target. The arguments are those of `prepchecks.batch_schema`.

        >>> import numpy as np, pandas as pd, prepchecks as prep
        >>> table = pd.DataFrame({"hours": np.random.default_rng(0).normal(40, 8, 1000)})
        >>> gate = prep.fix(table[:900], prep.recommended_schema()).plan.batch_schema()
        >>> prep.audit(table[900:], gate).passed, prep.audit(table[900:] * 60, gate).passed
        (True, False)
        """
        return gate_of_plan(self, false_alarm, margin, exclude, skip)

    def parser(self, *, drop_rows: bool = False) -> Parser:
        """The plan as a Pandera `Parser`, for the `parsers=` of a schema. It never refits."""
        return Parser(partial(self.apply, drop_rows=drop_rows), name="prepchecks_plan")

    def repair_input[**P, R](
        self, argument: str | None = None, *, drop_rows: bool = False
    ) -> Callable[[Callable[P, R]], Callable[P, R]]:
        """A decorator that applies the plan to a function's frame before each call.

        Args:
            argument: The name of the frame's parameter; by default the first after `self`.
            drop_rows: As for `apply`.
        """
        return repairing(partial(self.apply, drop_rows=drop_rows), argument)

    @cached_property
    def _actions(self) -> list[Action]:
        """The actions for `drop_rows=True`. An edit to a dropped column may then decide a row."""
        actions = [step.action for step in self.steps]
        return actions if any(action.drops_rows for action in actions) else self._column_actions

    @cached_property
    def _column_actions(self) -> list[Action]:
        return column_actions(self.steps)

    @cached_property
    def _required(self) -> list[Label]:
        added = self.added
        read = [label for label in columns_read(self._column_actions) if label not in added]
        needed = [label for label in self.inputs if label not in self.contract.optional]
        return list(dict.fromkeys([*needed, *read]))

    @cached_property
    def _known(self) -> set[Label]:
        return {*self.kept, *self.dropped, *self.protected}

    @cached_property
    def _numeric(self) -> list[Label]:
        return [label for label, kind in self.kept.items() if kind.numeric]

    def explain(self, column: Label) -> str:
        """Say what happens to a column and why, with the numbers.

        >>> import pandas as pd, prepchecks as prep
        >>> table = pd.DataFrame({"a": [1, None, None, None], "b": [1, 2, 3, 4]})
        >>> print(prep.fix(table, prep.build_schema(prep.max_nan_share())).plan.explain("a"))
        a is dropped by max_nan_share.
          max_nan_share: 75% missing (3 of 4), limit 35%; fix drops the column
        """
        return explanation(self, as_label(column))

    def save(self, path: PathLike) -> None:
        """Write the plan as versioned JSON, atomically. It holds no rows of data."""
        save(self, path)

    @classmethod
    def load(cls, path: PathLike, schema: Any = None) -> Plan:
        """Read a plan that `save` wrote.

        Args:
            path: The file.
            schema: The schema or model of the fix. A file holds no code, so a plan that was made
                with a parser needs it to be applied. The gate then runs its checks, those that
                are code included.
        """
        plan = cls(**vars(load(path)))
        if schema is None:
            return plan
        layout = Layout(schema)
        labels = [c for c in (*plan.kept, *plan.dropped, *plan.protected) if c not in plan.added]
        plan = replace(plan, contract=contract_for(layout, labels, plan.steps, plan.target))
        if not plan.edits.lost_code:
            return plan
        edits = FrameEdits.of(layout.schema).without_adding(plan.target)
        if code_in(edits) is None:
            raise PrepchecksError(
                f"the plan {path} was made with {plan.edits.lost_code}, and this schema has no "
                "such code; pass the schema that fix was given"
            )
        return replace(plan, edits=edits)

    def __repr__(self) -> str:
        adds = f"adds {len(self.added):,}, " if self.added else ""
        return (
            f"<Plan: keeps {counted(len(self.kept), 'feature')}, drops {len(self.dropped):,}, "
            f"{adds}bounds {len(self.bounds):,}>"
        )


def _relabel(label: Label, part: Part) -> Part:
    return replace(part, columns=dict(zip([label], part.columns.values(), strict=True)))


def _require_numbers(labels: Sequence[Label], part: Part) -> Part:
    for label in labels:
        if (column := part.columns.get(label)) is not None and not column.kind.numeric:
            holds_numbers(label, column)  # which raises, unless all its values are missing
    return part
