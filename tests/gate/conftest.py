from tests.support.command import fixed, run

__all__ = ["fixed", "run"]
