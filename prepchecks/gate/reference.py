"""All that a gate holds a batch against, and its text in a schema file."""

import json
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from prepchecks.actions import Action
from prepchecks.actions.entries import action_entry, read_action
from prepchecks.bridge.file_parameters import SavedAsText
from prepchecks.engines.base import Kind
from prepchecks.gate import history_file
from prepchecks.gate.comparing import Comparison
from prepchecks.gate.contract import Contract
from prepchecks.gate.history import NO_HISTORY, History, has_values
from prepchecks.gate.version_1 import Baselines, read_baselines
from prepchecks.json_values import decode, encode
from prepchecks.labels import Label

EXCLUDED = "it is excluded"


@dataclass(frozen=True, eq=False, repr=False)
class Reference(SavedAsText):
    """The past data, and what a plan adds to that.

    Attributes:
        baselines: What stands in for the history in a gate of format version 1.
        cleaning: The plan's conversions of raw cells, which come before any test.
        unwatched: The known columns that are not compared with the past, each with the reason.
        dropped: Those of them that the plan drops, so that no check applies to them.
        of_plan: Whether a plan made it, so that a new column is no feature.
    """

    history: History = NO_HISTORY
    baselines: Baselines = field(default_factory=dict)
    cleaning: tuple[Action, ...] = ()
    contract: Contract = field(default_factory=Contract)
    unwatched: Mapping[Label, str] = field(default_factory=dict)
    dropped: tuple[Label, ...] = ()
    of_plan: bool = False

    @cached_property
    def kinds(self) -> dict[Label, Kind]:
        """The watched columns. One that had no values is of the kind that allows any."""
        old = {
            c: kind if b.n_missing < b.n_rows else Kind.OTHER
            for c, (kind, b) in self.baselines.items()
        }
        columns = self.history.columns.items()
        return old | {c: past.kind if has_values(past) else Kind.OTHER for c, past in columns}

    @cached_property
    def optional(self) -> set[Label]:
        """The columns that a batch may lack."""
        lacked = (label for label, past in self.history.columns.items() if past.optional)
        return {*self.contract.optional, *lacked}

    @cached_property
    def comparison(self) -> Comparison:
        """The history, ready to judge by."""
        return Comparison(self.history)

    def without(self, labels: Collection[Label]) -> Reference:
        """The reference with these columns excluded."""
        return replace(
            self,
            history=self.history.without(labels),
            baselines={c: each for c, each in self.baselines.items() if c not in labels},
            unwatched={**dict.fromkeys(labels, EXCLUDED), **self.unwatched},
        )

    def to_text(self) -> str:
        plain = {
            "history": history_file.to_plain(self.history),
            "baselines": [[c, kind.value, *known] for c, (kind, known) in self.baselines.items()],
            "cleaning": list(map(action_entry, self.cleaning)),
            "contract": self.contract.to_plain(),
            "unwatched": [list(pair) for pair in self.unwatched.items()],
            "dropped": list(self.dropped),
            "of_plan": self.of_plan,
        }
        return json.dumps(encode(plain), allow_nan=False, separators=(",", ":"))

    @classmethod
    def from_text(cls, text: str) -> Reference:
        """The reverse of `to_text`."""
        plain = decode(json.loads(text))
        return cls(
            history_file.from_plain(plain["history"]),
            read_baselines(plain["baselines"]),
            tuple(map(read_action, plain["cleaning"])),
            Contract.from_plain(plain["contract"]),
            {label: str(reason) for label, reason in plain["unwatched"]},
            tuple(dict.fromkeys(plain["dropped"])),
            bool(plain["of_plan"]),
        )

    @classmethod
    def from_version_1(cls, training: Any, cleaning: Iterable[str]) -> Reference:
        """From the two parameters that a gate's schema file had in that version."""
        actions = tuple(read_action(decode(json.loads(text))) for text in cleaning)
        return cls(baselines=read_baselines(training), cleaning=actions)

    def __eq__(self, other: object) -> bool:
        return self is other or (isinstance(other, Reference) and self.to_text() == other.to_text())

    def __hash__(self) -> int:
        return hash(tuple(self.kinds))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, each.name) for each in fields(self))

    def __repr__(self) -> str:
        return f"<history of {len(self.kinds):,} columns>"
