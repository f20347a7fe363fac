"""Putting a batch through every test that suits its columns."""

from collections.abc import Iterator

from prepchecks.gate import of_any_column, of_categories, of_numbers, of_times
from prepchecks.gate.history import History
from prepchecks.gate.learning import Observed
from prepchecks.gate.limits import learn_limits
from prepchecks.gate.of_rows import ROW_TESTS, PastRows
from prepchecks.gate.past import ColumnTest, Past
from prepchecks.gate.sketches import Sketch
from prepchecks.gate.swaps import Swaps
from prepchecks.gate.verdicts import Difference, Settings
from prepchecks.labels import Label

# A fault sets off several tests. A column reports the first, so the most telling come first.
COLUMN_TESTS: tuple[ColumnTest, ...] = (
    of_any_column.MoreMissing(),
    of_any_column.Emptied(),
    of_any_column.Blanks(),
    of_numbers.MissingCodes(),
    of_categories.Respelt(),
    of_categories.OtherCase(),
    of_any_column.Stuck(),
    of_numbers.Zeros(),
    of_numbers.Units(),
    of_numbers.FarValues(),
    of_numbers.Rounded(),
    of_numbers.Fractions(),
    of_categories.NewCategories(),
    of_categories.NewCategory(),
    of_categories.Vanished(),
    of_any_column.Commoner(),
    of_numbers.Shifted(),
    of_categories.OtherShares(),
    of_times.Absurd(),
    of_times.Stale(),
)
TEST_NAMES = (*dict.fromkeys(test.name for test in COLUMN_TESTS), "swapped", *ROW_TESTS)


class Comparison:
    """A history, ready to judge batches. It works out a limit only once a batch comes near it."""

    def __init__(self, history: History) -> None:
        self.rows = PastRows(history)
        self.columns = {c: Past(c, past, history.batches) for c, past in history.columns.items()}
        self.tests = {
            label: [t for t in COLUMN_TESTS if past.form in t.forms and past.role in t.roles]
            for label, past in self.columns.items()
        }
        self.swaps = Swaps(self.columns)
        self.n_tests = sum(map(len, self.tests.values())) + len(ROW_TESTS)

    def differences(self, batch: Observed, settings: Settings) -> list[Difference]:
        """The differences of the rows, and the most telling one of each column."""
        found = {}
        for label, sketch in batch.sketches.items():
            warning = None
            for difference in self._of_column(label, sketch, settings):
                if difference.status == "failed":
                    found[label] = difference
                    break
                warning = found[label] = warning or difference
        found |= self.swaps.among(batch.sketches, found, settings)
        return [*self.rows.differences(batch.n_rows, batch.hashes, settings), *found.values()]

    def _of_column(self, label: Label, batch: Sketch, settings: Settings) -> Iterator[Difference]:
        past = self.columns[label]
        for test in self.tests[label]:
            reading = test.read(batch, past.pool, past) if settings.runs(label, test.name) else None
            if reading is None:
                continue
            excess = abs(reading.excess) if test.two_sided else reading.excess
            if excess <= 0:
                continue
            chosen = settings.margin(label, test.name)
            margin = test.margin_for(past, chosen)
            if excess <= margin * test.warning_share:
                continue
            excesses = test.excesses(reading, past)
            limits = learn_limits(excesses, margin, chosen=chosen is not None, tail=test.tail)
            if excess <= limits.warning:
                continue
            p_value = reading.p_value()
            if status := settings.status(excess, limits, p_value):
                observed, usual, limit = test.figures(reading, limits.failure)
                yield Difference(
                    test.name,
                    label,
                    status if test.is_breakage(reading, batch, past) else "warned",
                    test.topic,
                    test.statement(reading, batch, past),
                    test.picture(reading, batch, past),
                    observed,
                    usual,
                    limit,
                    p_value,
                    test.limit_in_words(limit),
                )
