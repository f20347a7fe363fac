"""A history that is worked out when it is first needed."""

from typing import Any

from prepchecks.gate.history import History
from prepchecks.gate.history_file import to_plain
from prepchecks.gate.learning import TrainingRows


class DeferredHistory:
    """Most plans, such as those of a cross-validation, never gate a batch and are never saved.

    So `fix` only copies a bounded sample. That is summarised, and let go, as soon as the plan
    makes a gate or is saved, pickled or compared. No row ever leaves the process.
    """

    def __init__(self, content: History | TrainingRows) -> None:
        self._content = content

    def get(self) -> History:
        """The history."""
        content = self._content
        if isinstance(content, TrainingRows):
            content = self._content = content.history()
        return content

    def __eq__(self, other: object) -> bool:
        return isinstance(other, DeferredHistory) and to_plain(self.get()) == to_plain(other.get())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.get(),)
