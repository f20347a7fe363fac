"""Looking for leaks outside any schema, for those who have to discount them."""

from collections.abc import Sequence

from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.judging import Placed
from prepchecks.rules.leakage.rules import NoTargetLeakage


def leaking_columns(profile: Profile, target: Label, others: Sequence[Label]) -> set[Label]:
    """The features that give the target away. `others` are the columns that are not features."""
    rule = NoTargetLeakage(target=target, protect=others, optional=True)
    return {finding.column for finding in Placed(rule).failures(profile)}
