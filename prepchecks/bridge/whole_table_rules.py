"""What our schema classes add to Pandera's `DataFrameSchema`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import yaml

from prepchecks.bridge.frame_edits import FrameEdits
from prepchecks.bridge.layout import Layout, pandera_class
from prepchecks.bridge.renaming import with_rules_narrowed, with_rules_renamed
from prepchecks.bridge.saving import to_document
from prepchecks.bridge.validation import validate
from prepchecks.safe_files import replacing


class WholeTableRules:
    """What we add to Pandera's `DataFrameSchema`, for pandas and for Polars alike.

    Attributes:
        plan_edits: In a gate, the edits that its plan makes to a batch before any rule sees it.
    """

    columns: dict[Any, Any]
    plan_edits: FrameEdits | None = None

    @classmethod
    def adopt(cls, schema: Any) -> Self:
        """The same schema as one of this class."""
        adopted = cls.__new__(cls)
        adopted.__dict__ = dict(schema.__dict__)
        return adopted

    @classmethod
    def get_backend(cls, *args: Any, **kwargs: Any) -> Any:
        """Pandera looks backends up by the exact class."""
        return pandera_class(cls).get_backend(*args, **kwargs)

    def validate(
        self,
        check_obj: Any,
        head: int | None = None,
        tail: int | None = None,
        sample: int | None = None,
        random_state: int | None = None,
        lazy: bool = False,
        inplace: bool = False,
    ) -> Any:
        """Return the frame if it passes; else raise `SchemaError`, or if `lazy`, `SchemaErrors`."""
        subset = {"head": head, "tail": tail, "sample": sample, "random_state": random_state}
        return validate(self, check_obj, lazy=lazy, inplace=inplace, **subset)

    def rename_columns(self, rename_dict: dict[Any, Any]) -> Any:
        """Rename columns, in the rules too. One that only a rule names need not be declared."""
        undeclared = self._named_by_rules_alone()
        declared = {old: new for old, new in rename_dict.items() if old not in undeclared}
        renamed = pandera_class(type(self)).rename_columns(self, declared)
        return with_rules_renamed(renamed, rename_dict)

    def remove_columns(self, cols_to_remove: Sequence[Any]) -> Any:
        """Remove columns, from the rules too. One that only a rule names need not be declared."""
        undeclared = self._named_by_rules_alone()
        declared = [label for label in cols_to_remove if label not in undeclared]
        rest = pandera_class(type(self)).remove_columns(self, declared)
        return with_rules_narrowed(rest, cols_to_remove)

    def select_columns(self, columns: Sequence[Any]) -> Any:
        """Keep these of the declared columns. The rules stop naming the others."""
        rest = pandera_class(type(self)).select_columns(self, columns)
        return with_rules_narrowed(rest, self.columns.keys() - rest.columns.keys())

    def _named_by_rules_alone(self) -> set[Any]:
        layout = Layout(self)
        named = {label for rule in layout.rules for label in rule.mentioned()}
        return {*named, *layout.protected} - self.columns.keys()

    def to_yaml(self, stream: Any = None, *args: Any, **options: Any) -> Any:
        """Write the schema to a path or an open file, or return it as text; see `load_schema`."""
        return _written(
            yaml.safe_dump(to_document(self, *args, **options), sort_keys=False), stream
        )

    def to_json(self, target: Any = None, *args: Any, minimal: bool = True, **options: Any) -> Any:
        """Like `to_yaml`. Further options go to `json.dumps`."""
        library = [options.pop("dataframe_library")] if "dataframe_library" in options else args
        return _written(json.dumps(to_document(self, *library, minimal=minimal), **options), target)


def _written(text: str, target: Any) -> str | None:
    if target is None:
        return text
    if isinstance(target, str | Path):
        with replacing(target) as draft:
            draft.write_text(text, encoding="utf-8")
    else:
        target.write(text)
    return None
