"""Rules on numbers and dates that are stored as text, and on text that is nearly all blank."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from prepchecks.actions import Action
from prepchecks.actions.reading_text import ReadDates, ReadNumbers
from prepchecks.engines.base import Column, Kind
from prepchecks.labels import Label
from prepchecks.profile import Profile
from prepchecks.rules.base import GLANCE_ROWS, UNCOUNTABLE, Rule, Scope, Stage
from prepchecks.rules.findings import Concern, Finding
from prepchecks.rules.text.evidence import BlankShare, StoredAsText
from prepchecks.stats.identifiers import named_like_a_code
from prepchecks.stats.text import PLACEHOLDERS, TEXTUAL, FindPlaceholders
from prepchecks.stats.text_contents import (
    BlankCount,
    DateShares,
    NumberShare,
    Share,
    likely_date_formats,
)


class _Spelt(NamedTuple):
    """What a column spells, with its `repair` or else the `advice` that takes its place."""

    share: Share
    repair: Action | None
    advice: str


@dataclass(frozen=True)
class _StoredAsText(Rule):
    stage = Stage.CLEAN
    turn = 1
    actions = ("convert",)
    concern = Concern.WRONG_TYPE
    reveals_values = False
    what: ClassVar[str]

    limit: float = 0.9

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)
        if self.limit == 1:
            self.refuse("no share is above a limit of 1; write 0.999 for nearly every value")

    @abstractmethod
    def _spelt(
        self, profile: Profile, glance: Mapping[Label, Column], named: bool
    ) -> dict[Label, _Spelt]:
        """What those columns spell whose sample gives cause to look at all their rows."""

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        # A category of digits was made one on purpose.
        n_missing = profile.missing(scope.columns)
        filled = [label for label in scope.columns if n_missing[label] < profile.n_rows]
        texts = [label for label in filled if profile.kind(label) in (Kind.TEXT, Kind.OTHER)]
        glance = profile.sample(texts, GLANCE_ROWS).columns if texts else {}
        found = self._spelt(profile, glance, scope.named)
        for label in scope.columns:
            if label in found and found[label].share.of:
                (n, of), repair, advice = found[label]
                numbers = {"observed": n / of, "limit": self.limit}
                failed, evidence = n / of > self.limit, StoredAsText(n, of, self.what)
                finding = self.verdict(label, failed, evidence, **numbers)  # type: ignore[arg-type]
                yield finding.repaired_by(repair, advice) if finding.action else finding
            elif n_missing[label] == profile.n_rows:
                yield self.skip(label, "it has no values")
            elif not scope.brief:
                yield self.verdict(label, False, f"it is not {self.what} stored as text")


@dataclass(frozen=True)
class NoNumbersAsText(_StoredAsText):
    """Fail a column of text in which over `limit` of the values are numbers.

    The fix makes it numeric if that loses nothing. Codes with leading zeros pass.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"kg": ["70.5", "82", "?"], "zip": ["01234", "90210", "10115"]})
    >>> prep.fix(table, prep.build_schema(prep.no_numbers_as_text())).data.iloc[0].tolist()
    [np.float64(70.5), '01234']
    """

    name = "no_numbers_as_text"
    warns_of = "numbers that are stored as text"
    topic = "Numbers stored as text"
    what = "numbers"

    def _spelt(
        self, profile: Profile, glance: Mapping[Label, Column], named: bool
    ) -> dict[Label, _Spelt]:
        seen = {c: NumberShare().summarise(column)[0] for c, column in glance.items()}
        labels = [c for c, share in seen.items() if share.n or not share.of]
        labels = [label for label in labels if named or not named_like_a_code(label)]
        read = profile.measure(labels, FindPlaceholders(frozenset(PLACEHOLDERS)))
        advice = "some are not plain numbers, so convert the column yourself"
        return {
            c: _Spelt(share, (to := read[c].dtype) and ReadNumbers(c, PLACEHOLDERS, to), advice)  # type: ignore[arg-type]
            for c, share in profile.measure(labels, NumberShare()).items()
        }


@dataclass(frozen=True)
class NoDatesAsText(_StoredAsText):
    """Fail a column of text in which over `limit` of the values are dates in one format.

    The fix reads them as dates if they all are, and if they show whether the day comes first.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"seen": ["01/02/2020", "25/12/2020"]})
    >>> prep.fix(table, prep.build_schema(prep.no_dates_as_text())).data["seen"].dt.month.tolist()
    [2, 12]
    """

    name = "no_dates_as_text"
    warns_of = "dates that are stored as text"
    topic = "Dates stored as text"
    what = "dates"

    def _spelt(
        self, profile: Profile, glance: Mapping[Label, Column], named: bool
    ) -> dict[Label, _Spelt]:
        found = {}
        for label, column in glance.items():
            if formats := likely_date_formats(column):
                shares = profile.measure([label], DateShares(formats))[label]
                whole = [f for f, share in zip(formats, shares, strict=True) if share.n == share.of]
                doubt = "the day and the month could be either" if whole else "some are not dates"
                repair = ReadDates(label, whole[0]) if len(whole) == 1 else None
                found[label] = _Spelt(max(shares), repair, f"{doubt}, so convert it yourself")
        return found


@dataclass(frozen=True)
class MaxBlankShare(Rule):
    """Fail a column with blank text that is blank or missing in over `limit` of the rows.

    The fix drops it.

    >>> import pandas as pd, prepchecks as prep
    >>> table = pd.DataFrame({"note": ["", " ", "", "late"], "ward": list("abab")})
    >>> prep.fix(table, prep.build_schema(prep.max_blank_share(0.5))).plan.dropped
    {'note': 'max_blank_share'}
    """

    name = "max_blank_share"
    warns_of = "text that is nearly all blank"
    topic = "Nearly all blank"
    concern = Concern.MISSING
    reveals_values = False

    limit: float = 0.9

    def check_parameters(self) -> None:
        self.require_number("limit", 0, 1)

    def judge(self, profile: Profile, scope: Scope) -> Iterable[Finding]:
        texts = [label for label in scope.columns if profile.kind(label) in TEXTUAL]
        blanks, n_missing = profile.measure(texts, BlankCount()), profile.missing(texts)
        for label in scope.columns:
            if profile.kind(label) is Kind.NESTED:
                yield self.skip(label, UNCOUNTABLE)
            elif blanks.get(label):
                share = (blanks[label] + n_missing[label]) / profile.n_rows
                evidence = BlankShare(blanks[label])
                failed = share > self.limit
                yield self.verdict(label, failed, evidence, observed=share, limit=self.limit)
            elif not scope.brief:
                yield self.verdict(label, False, "no blank text", observed=0, limit=self.limit)
