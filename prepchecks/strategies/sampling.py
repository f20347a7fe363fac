"""Drawing examples from a strategy outside a test."""

from concurrent.futures import ThreadPoolExecutor

import hypothesis
from hypothesis.strategies import SearchStrategy


def examples[T](strategy: SearchStrategy[T], count: int, seed: int) -> list[T]:
    """Up to `count` examples, the simplest first. The same seed gives the same ones."""
    found: list[T] = []

    def run() -> None:
        @hypothesis.seed(seed)
        @hypothesis.settings(
            max_examples=count,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            verbosity=hypothesis.Verbosity.quiet,
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategy)
        def collect(value: T) -> None:
            found.append(value)

        collect()

    # The caller may be inside a test, and Hypothesis allows one running test in each thread.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(run).result()
    return found
