"""A change in score with its noise, from the differences within each fold."""

import math
from typing import NamedTuple

lazy from scipy.special import stdtrit

from prepchecks.engines.base import Array

NEGLIGIBLE = 0.005
"""A smaller change is neither a harm nor a help, however steady it is."""


class Estimate(NamedTuple):
    """A change in score. `noise` is half the width of its 95% confidence interval."""

    change: float
    noise: float

    @classmethod
    def of(cls, differences: Array, n_folds: int) -> Estimate:
        """The mean of the paired differences from one or more repeats of `n_folds` folds.

        Folds share training rows, so their differences are not independent, and the usual standard
        error is too small. This is the correction of Nadeau and Bengio (2003), which adds the ratio
        of held-out rows to training rows.

        >>> import numpy as np
        >>> print(Estimate.of(np.array([-0.03, -0.02, -0.04, -0.03, -0.03]), 5))
        -0.030 ± 0.013
        """
        n = len(differences)
        variance = differences.var(ddof=1) * (1 / n + 1 / (n_folds - 1))
        return cls(float(differences.mean()), float(stdtrit(n - 1, 0.975) * math.sqrt(variance)))

    @property
    def direction(self) -> int:
        """1 for a gain and -1 for a loss; 0 if the change is within its noise, or negligible."""
        clear = abs(self.change) > self.noise and abs(self.change) >= NEGLIGIBLE
        return int(math.copysign(clear, self.change))

    def __str__(self) -> str:
        return f"{self.change:+z.3f} ± {self.noise:.3f}"
