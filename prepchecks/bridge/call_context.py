"""What Pandera is doing when it calls one of our checks, which it does not tell the check."""

import inspect
from functools import partial
from types import FrameType
from typing import Any, NamedTuple, NoReturn

from pandera.backends.base import BaseSchemaBackend
from pandera.errors import SchemaErrors


class Call(NamedTuple):
    """The circumstances of the call.

    Attributes:
        on_partition: Dask's `map_partitions` called Pandera itself, so the frame is a partition.
        dropping: Each backend that would answer a failure by dropping rows, with its schema.
        through_narwhals: The narwhals backend is running, which takes results in another form.
        frame: What the nearest `validate` was given. Some backends give a check one column of it.
    """

    on_partition: bool = False
    dropping: tuple[tuple[Any, Any], ...] = ()
    through_narwhals: bool = False
    frame: Any = None

    def raise_instead_of_dropping(self) -> None:
        """Pandera would drop no row for a rule's failure, and then return the frame as valid.

        It makes a backend for each call, so no other call is touched.
        """
        for backend, schema in self.dropping:
            backend.drop_invalid_rows = partial(_raise_collected, schema)


def _raise_collected(schema: Any, check_obj: Any, error_handler: Any) -> NoReturn:
    raise SchemaErrors(schema, error_handler.schema_errors, native(check_obj))


def native(data: Any) -> Any:
    """The engine's own frame, where the narwhals backend has wrapped it."""
    return data.to_native() if hasattr(type(data), "to_native") else data


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def current_call() -> Call:
    """Read the unbroken run of Pandera's frames above ours, and the one that called them."""
    frame, dropping, validated = inspect.currentframe(), [], None
    while frame and _package(frame) == "prepchecks":
        frame = frame.f_back
    narwhals = frame is not None and ".backends.narwhals" in str(frame.f_globals.get("__name__"))
    while frame and _package(frame) == "pandera":
        backend, schema = map(frame.f_locals.get, ("self", "schema"))
        if isinstance(backend, BaseSchemaBackend) and getattr(schema, "drop_invalid_rows", False):
            dropping.append((backend, schema))
        if validated is None and frame.f_code.co_name == "validate":
            validated = frame.f_locals.get("check_obj")
        frame = frame.f_back
    by_dask = frame and _package(frame) == "dask" and frame.f_code.co_name == "apply_and_enforce"
    return Call(bool(by_dask), tuple(dropping), narwhals, native(validated))
