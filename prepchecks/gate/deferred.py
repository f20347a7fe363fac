"""A history that is worked out when it is first needed."""

from collections.abc import Collection
from typing import Any

from prepchecks.gate.history import History
from prepchecks.gate.history_file import to_plain
from prepchecks.gate.learning import TrainingRows
from prepchecks.labels import Label


class DeferredHistory:
    """Most plans, such as those of a cross-validation, never gate a batch and are never saved.

    So `fix` only copies a bounded sample. That is summarised, and let go, as soon as the plan
    makes a gate or is saved, pickled or compared. No row ever leaves the process.

    Args:
        content: The history, or the rows to make it from.
        private: The columns of whose values nothing may be kept.
    """

    def __init__(self, content: History | TrainingRows, private: Collection[Label] = ()) -> None:
        self._content = content.withholding(private) if isinstance(content, History) else content
        self._private = private

    def get(self) -> History:
        """The history."""
        content = self._content
        if isinstance(content, TrainingRows):
            content = self._content = content.history().withholding(self._private)
        return content

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeferredHistory) and to_plain(self.get()) == to_plain(other.get())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get(),)
