"""A rule words itself: the page, the terminal and the test table take its parts as they are."""

import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pandera.pandas as pa
import pytest

import prepchecks as prep
from prepchecks.testing import assert_valid
from tests.report.pages import card_of, cards, parse, text, why
from tests.rules.cases import CASES, every_rule, make

pytestmark = pytest.mark.filterwarnings("ignore::pandera.errors.SchemaWarning")
TABLE = pd.DataFrame({"a": [1, 2, 3, 90], "b": [1, 2, 3, 4]})


@dataclass(frozen=True)
class Spread(prep.Evidence):
    mean: float
    n_values: prep.Unlisted[int]
    note: str | None = None

    def statement(self, finding):
        return f"spread {finding.observed:.0f}; {self.n_values} values, limit {finding.limit}"

    def explain(self, finding):
        line = prep.pictures.Line("Spread", finding.limit / 2, "wide")
        picture = prep.pictures.bars("<b>Spread</b>", [line], top=finding.limit)
        return prep.Explanation(f"Its <i>{self.n_values}</i> values lie far apart.", picture)


@dataclass(frozen=True)
class MaxSpread(prep.Rule):
    name = "max_spread"
    topic = "Too wide"

    def judge(self, profile, scope):
        for column, found in profile.moments(scope.columns).items():
            evidence = Spread(found.mean, found.n)
            advice = "rescale it; or ask its owner"
            yield self.verdict(
                column, found.std > 5, evidence, observed=found.std, limit=5, advice=advice
            )


@dataclass(frozen=True)
class SecretSpread(MaxSpread):
    name = "secret_spread"
    makes_private = True
    can_be_overruled = reveals_values = False
    no_repair = "Ask the data's owner."


max_spread, secret_spread = prep.register(MaxSpread), prep.register(SecretSpread)


def audited(*checks, table=TABLE, **options):
    return prep.audit(table, prep.build_schema(*checks, **options))


@every_rule
@pytest.mark.parametrize("warns", [False, True])
def test_every_built_in_rule_has_a_topic_and_a_sentence_of_its_own(name, warns):
    case = CASES[name]
    report = audited(make(name, raise_warning=warns), table=case.bad.rename("patient-{}".format))
    finding = next(f for f in report.findings if f.status in ("failed", "warned"))
    card = card_of(report, case.subject)
    assert why(card).startswith(f"{finding.source.topic}. ")
    assert finding.statement[1:] not in why(card)
    assert finding.text in text(card.find(".//details"))
    assert "patient-" not in report.to_html()
    assert pickle.loads(pickle.dumps(finding)).message == finding.message


def test_evidence_reads_as_a_mapping_of_its_listed_fields():
    assert Spread(2.5, 4) == {"mean": 2.5} == dict(Spread(2.5, 4))
    assert list(Spread(2.5, 4, "odd").items()) == [("mean", 2.5), ("note", "odd")]
    assert Spread(2.5, 4).get("n_values") is None
    assert Spread(2.5, 4) != Spread(3.5, 4)


def test_only_listed_fields_reach_the_frame_and_the_plan(tmp_path):
    result = prep.fix(TABLE, prep.build_schema(max_spread()))
    assert list(result.report.to_frame())[-2:] == ["message", "mean"]
    result.plan.save(tmp_path / "plan.json")
    (step,) = prep.Plan.load(tmp_path / "plan.json").steps
    assert step.evidence == {"mean": 24}
    assert step.reason == "a: spread 44; 4 values, limit 5; fix drops the column"


def test_a_users_rule_gives_its_own_topic_sentence_and_picture():
    card = cards(audited(max_spread()))["a"]
    assert why(card) == "Too wide. Its <i>4</i> values lie far apart. A fix would drop the column."
    assert card.find(".//figcaption").text == "<b>Spread</b>"
    assert card.find(".//figure//i").get("style") == "left:0.0%;width:50.0%"


def test_a_rule_that_passes_has_its_topic_in_the_funnel():
    page = parse(audited(max_spread(), table=TABLE[["b"]]).to_html())
    assert text(page.find(".//table//button")) == "Too wide max_spread"


def test_a_users_rule_declares_privacy_and_that_it_cannot_be_overruled():
    checks = secret_spread(action=None), prep.within_bounds(0, 77, raise_warning=True)
    assert "77" in text(cards(audited(checks[1]))["a"])
    card = cards(audited(*checks))["a"]
    assert "77" not in text(card)
    assert "far apart. Ask the data's owner." in why(card)
    assert "exclude=" not in text(card)


def test_a_semicolon_does_not_move_words_between_the_statement_and_the_remedy():
    with pytest.raises(AssertionError) as failure:
        assert_valid(TABLE, prep.build_schema(max_spread(action=None)))
    row = str(failure.value).splitlines()[-1]
    assert row.endswith("  rescale it; or ask its owner  spread 44; 4 values, limit 5")


def test_a_columns_name_is_not_taken_for_part_of_a_message():
    gaps = np.where(np.arange(400) % 2, np.nan, 1.0)
    table = pd.DataFrame({"could be chance": gaps, "y": np.arange(400) % 2})
    (card,) = cards(audited(prep.nan_class_balance("y"), table=table)).values()
    assert "chance" not in why(card)


def test_the_error_of_a_check_is_kept_apart():
    schema = pa.DataFrameSchema({"a": pa.Column(checks=pa.Check(lambda _: 1 / 0, name="ratio"))})
    (finding,) = prep.audit(TABLE, schema).findings
    assert finding.statement == "ratio could not run"
    assert "ZeroDivisionError" in finding.error
    assert finding.error in finding.message
    assert finding.shareable == "a: ratio could not run; print the report to see its error"


def test_mistakes_in_evidence_are_named():
    @dataclass(frozen=True)
    class Clashing(prep.Evidence):
        values: tuple

    with pytest.raises(TypeError, match="'values' of Clashing hides a method"):
        dict(Clashing(()))
    with pytest.raises(TypeError, match="make extra a field of Spread"):
        MaxSpread().verdict("a", True, Spread(1, 1), extra=1)
