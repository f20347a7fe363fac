"""Seeded random numbers."""

import numpy as np

_OURS = int.from_bytes(b"prepchecks", "big")


def generator(*seed: int) -> np.random.Generator:
    """A stream of our own: with `default_rng(0)`, noise could repeat data made from that seed."""
    return np.random.default_rng([_OURS, *seed])
