"""Repairing a function's frame argument before each call."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from prepchecks.errors import ParameterError
from prepchecks.labels import suggest


def repairing(repair: Callable[[Any], Any], argument: str | None) -> Callable[[Any], Any]:
    """A decorator that passes one argument through `repair`."""
    if callable(argument):
        raise ParameterError("repair_input makes a decorator; write @plan.repair_input()")

    def decorate(function: Any) -> Any:
        signature = inspect.signature(function)
        names = [name for name in signature.parameters if name not in ("self", "cls")]
        name = argument or next(iter(names), "")
        if name not in names:
            raise ParameterError(
                f"{function.__name__} has no parameter {name!r}{suggest(name, names)}; "
                "name the one that takes the frame"
            )

        @functools.wraps(function)
        def call(*args: Any, **kwargs: Any) -> Any:
            bound = signature.bind(*args, **kwargs)
            bound.apply_defaults()
            bound.arguments[name] = repair(bound.arguments[name])
            return function(*bound.args, **bound.kwargs)

        @functools.wraps(function)
        async def wait(*args: Any, **kwargs: Any) -> Any:
            return await call(*args, **kwargs)

        return wait if inspect.iscoroutinefunction(function) else call

    return decorate
