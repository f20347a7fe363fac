from tests.support.command import fixed, piped, run

__all__ = ["fixed", "piped", "run"]
