"""What `impact` returns."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from prepchecks.labels import Label, show
from prepchecks.report.impact_section import ImpactSection
from prepchecks.scoring.effects import Effect, Verdict
from prepchecks.scoring.sentences import as_text, explain, headline, row


@dataclass(frozen=True, repr=False)
class Impact:
    """What a schema, and each of its rules, does to a cross-validated score.

    Attributes:
        metric: `"AUC"` for classes, or `"R²"` for numbers.
        before: Each model's score with no rule, and without the leaks that the schema removes.
        overall: The effect of the whole schema.
        effects: The effect of each rule that changed something, worst first.
        idle: The names of the rules that changed nothing.
        n_rows: The number of rows that were scored.
        n_folds: The number of folds, over all repeats.
        notes: Sentences on what was sampled or left out, and on what makes the scores doubtful.
    """

    target: Label
    metric: str
    before: Mapping[str, float]
    overall: Effect
    effects: tuple[Effect, ...]
    idle: tuple[str, ...]
    n_rows: int
    n_folds: int
    notes: tuple[str, ...]

    @property
    def after(self) -> dict[str, float]:
        """Each model's score with the whole schema."""
        return {m: score + self.overall.change[m].change for m, score in self.before.items()}

    @property
    def harmful(self) -> list[str]:
        """The names of the rules that lower a model's score beyond noise, worst first."""
        return [e.rule for e in self.effects if e.rule and e.verdict is Verdict.HARMS]

    def to_frame(self) -> pd.DataFrame:
        """One row for each effect and model. The first rows, "(schema)", are for all the rules."""
        rows = [
            (
                effect.rule or "(schema)",
                model,
                effect.verdict.value,
                *change,
                *effect.alone[model],
                effect.columns,
            )
            for effect in (self.overall, *self.effects)
            for model, change in effect.change.items()
        ]
        names = ["rule", "model", "verdict", "change", "noise", "alone", "alone_noise", "columns"]
        return pd.DataFrame(rows, columns=names)

    @property
    def section(self) -> ImpactSection:
        """The words and figures that the printed form and the report's page both show."""
        method = (
            f"The change in {self.metric} for {show(self.target)}, over {self.n_folds} folds of "
            f"{self.n_rows:,} rows; ± is its noise (95%)."
        )
        scores = ", ".join(
            f"from {self.before[model]:.3f} to {after:.3f} ({model})"
            for model, after in self.after.items()
        )
        rows = [row(self.overall, [f"{self.metric} goes {scores}."])]
        rows += [row(effect, explain(effect, self.n_folds)) for effect in self.effects]
        idle = [f"Changed nothing: {', '.join(self.idle)}."] if self.idle else []
        conclusion = headline(self.overall, self.effects)
        return ImpactSection(conclusion, method, list(self.before), rows, [*idle, *self.notes])

    def __repr__(self) -> str:
        return as_text(self.section)
