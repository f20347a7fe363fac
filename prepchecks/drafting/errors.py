"""The error for a schema whose frames cannot be generated."""

from prepchecks.errors import PrepchecksError


class CannotGenerateError(PrepchecksError):
    """No frame was built. The message gives the reason, and the strategy adds what was asked."""
