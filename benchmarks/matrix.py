"""Every rule and the preset beside a peer, by engine and interface, and by table.

    python -m benchmarks.matrix [SECTION ...] [INTERFACE ...] [RULE ...]
    python -m benchmarks.matrix quick

The peer is the rule written by hand. Like `fix`, it copies its output and keeps what it needs to
replay. A cell is the peer's time over ours, so under 1 means that the peer is faster. A cell counts
only if either side takes over 50 ms; the others are in brackets. The last table lists the cells
that count and are under 2.

An engine's section tries each interface on a lab table of 100,000 × 40. The sections `shapes`,
`kinds` and `real` try `fix` on pandas. `quick` tries `fix` and the gate, with fewer rules.
"""

import argparse
import contextlib
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import prepchecks as prep
from benchmarks import engines, recipes
from benchmarks.measuring import duration, header, row, timed
from benchmarks.real_tables import real_tables
from benchmarks.targets import validate
from benchmarks.workloads import KINDS, TARGET, lab_table
from prepchecks.sklearn import PrepTransformer
from prepchecks_start.command import main as command

BASE = (100_000, 40)
COUNTS_ABOVE = 0.05
OPTIONS = {
    "min_relevance": {"method": "anova"},
    "max_row_nan_share": {"limit": 0.95},
    "forbidden_columns": {"names": "lab_00001"},
    "within_bounds": {"low": 0, "high": 1000},
    "min_class_size": {"n": 10},
}


def with_signal(table):
    """A selection by relevance needs something to keep."""
    noise = np.random.default_rng(2).normal(10, 1, len(table))
    table.insert(table.shape[1] - 1, "signal", table[TARGET] + noise)
    return table


def check(name, on):
    options = OPTIONS.get(name, {})
    if name == "no_shared_rows":
        options = {"other": on.table[: recipes.SHARED_ROWS]}
    if name == "within_bounds":
        options = options | {"columns": list(recipes.numeric(on.table).columns.drop(TARGET))}
    return getattr(prep, name)(target=TARGET, **options)


def schema_of(name, on):
    if name == "preset":
        return prep.recommended_schema(target=TARGET)
    return prep.build_schema(check(name, on))


def race(ours, *peers):
    """Our time, and that of the fastest peer."""
    mine, *theirs = (timed(call, budget=0.15, most=5)[0] for call in (ours, *peers))
    return mine, min(theirs)


def validating(name, on):
    return race(partial(validate, schema_of(name, on), on.frame), *on.validate(name))


def in_columns(name, on):
    if name not in recipes.ONE_COLUMN_AT_A_TIME:
        return None
    ours, theirs = (
        on.pandera.DataFrameSchema(
            {label: on.pandera.Column(checks=one, nullable=True) for label in on.table.columns[:-1]}
        )
        for one in (check(name, on), on.column_check(name))
    )
    return race(partial(validate, ours, on.frame), partial(validate, theirs, on.frame))


def auditing(name, on):
    return race(partial(prep.audit, on.frame, schema_of(name, on)), *on.judge(name))


def fixing(name, on):
    schema = schema_of(name, on)
    return race(lambda: on.finish(prep.fix(on.frame, schema).data), *on.fix(name))


def applying(name, on):
    plan, repair = prep.fix(on.table, schema_of(name, on)).plan, recipes.judge(name, on.table)
    return race(lambda: on.finish(plan.apply(on.frame, drop_rows=True)), *on.apply(repair))


def gating(name, on):
    if name != "preset":  # the gate's work is the same whichever rules made the plan
        return None
    plan, features = prep.fix(on.table, schema_of(name, on)).plan, on.table.drop(columns=TARGET)
    kept, batch = [label for label in plan.kept if label in features], on.convert(features)
    low, high = (recipes.numeric(features[kept]).quantile(share) for share in (0.01, 0.99))
    return race(
        partial(prep.audit, batch, plan.batch_schema()),
        lambda: recipes.gate(on.gather(batch)[kept], low, high),
    )


def transforming(name, on):
    if name != "preset" and check(name, on).rule.action == "drop_rows":
        return None
    x, y = on.convert(on.table.drop(columns=TARGET)), on.table[TARGET]
    return race(partial(PrepTransformer(schema_of(name, on)).fit_transform, x, y), *on.fix(name))


def from_the_shell(name, on):
    with tempfile.TemporaryDirectory() as folder:
        raw, out, schema = (str(Path(folder, file)) for file in ("raw.csv", "out.csv", "s.yaml"))
        on.table.to_csv(raw, index=False)
        schema_of(name, on).to_yaml(schema)

        def ours():
            sys.argv = ["prepchecks", "fix", raw, "-o", out, "--schema", schema]
            with contextlib.suppress(SystemExit), contextlib.redirect_stdout(None):
                command()
            Path(out).unlink()  # raises if the command stopped before it wrote

        return race(ours, lambda: recipes.fix(name, pd.read_csv(raw)).to_csv(out, index=False))


def reporting(name, on):
    schema = schema_of(name, on)
    return race(
        lambda: prep.audit(on.frame, schema).to_html(), partial(recipes.report, name, on.table)
    )


INTERFACES = {
    "validate": validating,
    "columns": in_columns,
    "audit": auditing,
    "fix": fixing,
    "apply": applying,
    "gate": gating,
    "transformer": transforming,
    "command": from_the_shell,
    "report": reporting,
}
_EVERYWHERE = ["validate", "audit", "fix", "apply", "gate"]
# The command opens its own files, and a page is written from findings, whatever the engine was.
ENGINES = {
    "pandas": (engines.Pandas, list(INTERFACES)),
    "polars": (engines.Polars, [*_EVERYWHERE, "columns", "transformer"]),
    "dask": (engines.Dask, _EVERYWHERE),
    "arrow": (engines.Arrow, _EVERYWHERE),
    "dataset": (engines.DataSet, _EVERYWHERE),
    "duckdb": (engines.DuckDB, _EVERYWHERE),
    "ibis": (engines.Ibis, _EVERYWHERE),
}
SHAPES = [(300, 28), (3000, 1000), (500_000, 20)]
TABLES = {
    "shapes": lambda: {f"{n:,} × {p:,}": with_signal(lab_table(n, p)) for n, p in SHAPES},
    "kinds": lambda: {kind: with_signal(make(*BASE)) for kind, make in KINDS.items()},
    "real": real_tables,
}
# These two spend seconds in scikit-learn, on one side or both.
_SLOW = ["top_features", "no_multivariate_outliers"]
_QUICK_RULES = [name for name in recipes.RECIPES if name not in _SLOW]


class Matrix:
    """Prints its cells as they are measured, and remembers those that count."""

    def __init__(self, rules):
        self.rules, self.counted = rules, {}

    def section(self, title, columns):
        """`columns` holds the interface and the table behind each heading."""
        header(title, *columns)
        for name in self.rules:
            cells = [self._cell((title, at, name), *column) for at, column in columns.items()]
            if any(cells):
                row(f"`{name}`", *cells)

    def _cell(self, place, interface, on):
        try:
            times = INTERFACES[interface](place[-1], on)
        except prep.PrepchecksError as error:
            if "would leave no" not in str(error):
                raise
            return "–"
        if times is None:
            return ""
        if max(times) <= COUNTS_ABOVE:
            return f"({_ratio(*times)})"
        self.counted[place] = times
        return _ratio(*times)

    def summary(self):
        close = {place: times for place, times in self.counted.items() if times[1] < 2 * times[0]}
        header("Under 2", "Where", "Rule", "Ours", "Peer", "Ratio")
        for place, times in sorted(close.items(), key=lambda cell: cell[1][1] / cell[1][0]):
            row(*place, *map(duration, times), _ratio(*times))
        slower = sum(mine > theirs for mine, theirs in close.values())
        print(
            f"\nOf {len(self.counted)} cells that count, {slower} are under 1 "
            f"and {len(close) - slower} more are under 2."
        )


def _ratio(mine, theirs):
    return f"{theirs / mine:.0f}" if theirs >= 10 * mine else f"{theirs / mine:.2g}"


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    known = ["quick", *ENGINES, *TABLES, *INTERFACES, *recipes.RECIPES]
    parser.add_argument("words", nargs="*", choices=known, metavar="WORD", help=", ".join(known))
    words = parser.parse_args().words

    def chosen(every, quick):
        return [name for name in every if name in words] or (quick if "quick" in words else every)

    matrix = Matrix(chosen(recipes.RECIPES, _QUICK_RULES))
    interfaces = chosen(INTERFACES, ["fix", "gate"])
    for section in chosen([*ENGINES, *TABLES], [*ENGINES, "real"]):
        if section in ENGINES:
            engine, offered = ENGINES[section]
            on = engine(with_signal(lab_table(*BASE)))
            matrix.section(on.title, {name: (name, on) for name in interfaces if name in offered})
        elif tables := TABLES[section]():
            columns = {name: ("fix", engines.Pandas(table)) for name, table in tables.items()}
            matrix.section(section, columns)
    matrix.summary()


if __name__ == "__main__":
    main()
