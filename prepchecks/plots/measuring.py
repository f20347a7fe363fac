"""The plots draw what the rules find, so that the two cannot disagree."""

from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.engines import open_table
from prepchecks.profile import Profile
from prepchecks.rules.findings import Finding
from prepchecks.rules.judging import Placed, start_profile


def judged(data: Any, check: RuleCheck) -> tuple[Profile, list[Finding]]:
    """The table's profile, and one rule's findings on its columns."""
    placed = Placed(check.rule)
    profile = start_profile(open_table(data), [placed])
    return profile, [finding for finding in placed.judge(profile) if finding.column is not None]


def is_flagged(finding: Finding) -> bool:
    """Whether the rule fails the column or warns of it."""
    return finding.status in ("failed", "warned")
