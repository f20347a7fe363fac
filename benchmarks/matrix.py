"""Every rule beside its peer, by interface and engine, by shape and by kind of data.

    python -m benchmarks.matrix [SECTION ...] [RULE ...]

A cell is the peer's time over ours, so under 1 means that the peer is faster. The sections
`pandas`, `polars` and `dask` try each interface on a lab table of 20,000 × 60; `shapes` and `kinds`
try `fix`.
"""

import contextlib
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import prepchecks as prep
from benchmarks import engines, recipes
from benchmarks.measuring import header, row, timed
from benchmarks.targets import validate
from benchmarks.workloads import KINDS, TARGET, lab_table
from prepchecks.sklearn import PrepTransformer
from prepchecks_start.command import main as command

BASE = (20_000, 60)
OPTIONS = {
    "min_relevance": {"method": "anova"},
    "max_row_nan_share": {"limit": 0.95},
    "forbidden_columns": {"names": "lab_00001"},
}
RATIOS = []


def with_signal(table):
    """A selection by relevance needs something to keep."""
    noise = np.random.default_rng(2).normal(10, 1, len(table))
    table.insert(table.shape[1] - 1, "signal", table[TARGET] + noise)
    return table


def check(name):
    return getattr(prep, name)(target=TARGET, **OPTIONS.get(name, {}))


def schema_of(name):
    return prep.build_schema(check(name))


def ratio(ours, *peers):
    """Against the fastest peer. A dash where the rule would leave nothing of this table."""
    try:
        mine = timed(ours, budget=0.15, most=8)[0]
    except prep.PrepchecksError as error:
        if "would leave no" not in str(error):
            raise
        return "–"
    value = min(timed(peer, budget=0.15, most=8)[0] for peer in peers) / mine
    RATIOS.append(value)
    return f"{value:.0f}" if value >= 10 else f"{value:.2g}"


def validating(name, on):
    return ratio(partial(validate, schema_of(name), on.frame), *on.validate(name))


def in_columns(name, on):
    if name not in recipes.ONE_COLUMN_AT_A_TIME:
        return ""
    ours, theirs = (
        on.pandera.DataFrameSchema(
            {label: on.pandera.Column(checks=one, nullable=True) for label in on.table.columns[:-1]}
        )
        for one in (check(name), on.column_check(name))
    )
    return ratio(partial(validate, ours, on.frame), partial(validate, theirs, on.frame))


def auditing(name, on):
    return ratio(partial(prep.audit, on.frame, schema_of(name)), *on.judge(name))


def fixing(name, on):
    schema = schema_of(name)
    return ratio(lambda: on.finish(prep.fix(on.frame, schema).data), *on.fix(name))


def applying(name, on):
    plan, repair = prep.fix(on.table, schema_of(name)).plan, recipes.judge(name, on.table)
    return ratio(lambda: on.finish(plan.apply(on.frame, drop_rows=True)), *on.apply(repair))


def gating(name, on):
    plan = prep.fix(on.table, schema_of(name)).plan
    kept, batch = on.table[list(plan.kept)], on.convert(on.table.drop(columns=TARGET))
    low, high = kept.quantile(0.01), kept.quantile(0.99)
    return ratio(
        partial(prep.audit, batch, plan.batch_schema()),
        lambda: recipes.gate(on.gather(batch), low, high),
    )


def transforming(name, on):
    if check(name).rule.action == "drop_rows":
        return ""
    x, y = on.convert(on.table.drop(columns=TARGET)), on.table[TARGET]
    return ratio(partial(PrepTransformer(schema_of(name)).fit_transform, x, y), *on.fix(name))


def from_the_shell(name, on):
    with tempfile.TemporaryDirectory() as folder:
        raw, out, schema = (str(Path(folder, file)) for file in ("raw.csv", "out.csv", "s.yaml"))
        on.table.to_csv(raw, index=False)
        schema_of(name).to_yaml(schema)

        def ours():
            sys.argv = ["prepchecks", "fix", raw, "-o", out, "--schema", schema]
            with contextlib.suppress(SystemExit), contextlib.redirect_stdout(None):
                command()

        return ratio(ours, lambda: recipes.fix(name, pd.read_csv(raw)).to_csv(out, index=False))


def reporting(name, on):
    schema = schema_of(name)
    return ratio(
        lambda: prep.audit(on.frame, schema).to_html(), partial(recipes.report, name, on.table)
    )


INTERFACES = {
    "`validate`": validating,
    "in `Column`s": in_columns,
    "`audit`": auditing,
    "`fix`": fixing,
    "`apply`": applying,
    "gate": gating,
    "transformer": transforming,
    "command": from_the_shell,
    "report": reporting,
}


def by_interface(engine, without, names):
    on = engine(with_signal(lab_table(*BASE)))
    chosen = {title: cell for title, cell in INTERFACES.items() if cell not in without}
    header(engine.__name__.replace("Pandas", "pandas"), *chosen)
    for name in names:
        row(f"`{name}`", *(cell(name, on) for cell in chosen.values()))


def by_table(title, tables, names):
    header(title, *tables)
    tables = [engines.Pandas(with_signal(table)) for table in tables.values()]
    for name in names:
        row(f"`{name}`", *(fixing(name, on) for on in tables))


def shapes(names):
    sizes = [(300, 28), (3000, 1000), (300_000, 20)]
    by_table("Shape", {f"{n:,} × {p:,}": lab_table(n, p) for n, p in sizes}, names)


def kinds(names):
    by_table("Kind", {kind: make(*BASE) for kind, make in KINDS.items()}, names)


# The command opens its own files, and a page is written from findings, whatever the engine was.
_PANDAS_ONLY = (from_the_shell, reporting)
SECTIONS = {
    "pandas": partial(by_interface, engines.Pandas, ()),
    "polars": partial(by_interface, engines.Polars, _PANDAS_ONLY),
    "dask": partial(by_interface, engines.Dask, (*_PANDAS_ONLY, in_columns, transforming)),
    "shapes": shapes,
    "kinds": kinds,
}

if __name__ == "__main__":
    words = sys.argv[1:]
    rules = [word for word in words if word not in SECTIONS] or list(recipes.RECIPES)
    for section in [word for word in words if word in SECTIONS] or SECTIONS:
        SECTIONS[section](rules)
    slower, close = (sum(value < bar for value in RATIOS) for bar in (1, 2))
    print(f"\nOf {len(RATIOS)} cells, {slower} are under 1 and {close - slower} more are under 2.")
