"""Keeping a rule's parameters as they are in the files that Pandera itself writes and reads."""

import inspect
from abc import ABC, abstractmethod
from typing import Any

import pandas as pd
import yaml

from prepchecks.errors import ParameterError
from prepchecks.rules.base import Rule
from prepchecks.rules.calls import COMMON_OPTIONS


class SavedAsText(ABC):
    """A parameter that a file holds as one text, which its rule takes in place of the object."""

    @abstractmethod
    def to_text(self) -> str:
        """The text for the file."""


class _Guarded:
    """A number that survives Pandera's files on a timedelta column.

    There Pandera saves `value` in place of each parameter that has one, and loads numbers as
    nanoseconds, which would turn a limit of 0.35 into 0. Text loads as it was saved.
    """

    @property
    def value(self) -> str:
        return repr(self)


class _Float(_Guarded, float):
    pass


class _Int(_Guarded, int):
    pass


yaml.SafeDumper.add_representer(_Float, lambda dumper, v: dumper.represent_float(float(v)))
yaml.SafeDumper.add_representer(_Int, lambda dumper, v: dumper.represent_int(int(v)))


def for_saving(name: str, value: Any) -> Any:
    """A parameter in the form to hand to Pandera for saving."""
    if isinstance(value, SavedAsText):
        return value.to_text()
    guard = {float: _Float, int: _Int}.get(type(value))
    return guard(value) if guard and name not in COMMON_OPTIONS else value


def as_loaded(rule: type[Rule], parameter: inspect.Parameter, value: Any) -> Any:
    """A parameter as Pandera loaded it. Raises if a number has turned into a duration."""
    if value is pd.NaT:
        return None
    if isinstance(value, pd.Timedelta) and parameter.annotation is Any:
        return value  # a parameter that takes any value, such as a bound, may mean it
    if isinstance(value, pd.Timedelta | pd.TimedeltaIndex):
        raise ParameterError(
            f"{rule.name}: Pandera read a parameter as a duration, because its column holds "
            "timedeltas; read the file with prepchecks.load_schema"
        )
    return value
