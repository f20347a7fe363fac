"""The errors and warnings that are ours. Bad data raises Pandera's own errors instead."""

import importlib
from types import ModuleType

from pandera.errors import SchemaWarning


class PrepchecksError(Exception):
    """A call that cannot be carried out. The message names the cause and the remedy."""


class ParameterError(PrepchecksError, ValueError):
    """A rule or a builder was given a value that it cannot use."""


class MissingExtraError(PrepchecksError, ImportError):
    """A feature needs a package that comes with one of the extras."""

    @classmethod
    def naming(cls, extra: str, feature: str) -> MissingExtraError:
        """The error for `feature`, with the install command of `extra`."""
        return cls(
            f"{feature} needs the '{extra}' extra; install prepchecks[{extra}] "
            f'(from a checkout: pip install ".[{extra}]")'
        )


class SkippedColumnWarning(SchemaWarning):
    """A rule could not judge a column that the user named."""


def require(module: str, *, extra: str, feature: str) -> ModuleType:
    """Import an optional dependency, or say which extra brings it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise MissingExtraError.naming(extra, feature) from error
