"""Made-up tables in which it is known what each column is worth."""

import numpy as np
import pandas as pd

import prepchecks as prep


def patients(n=400, seed=0):
    """`lactate` says most about `y`, and `pulse` a little. `shoe` says nothing."""
    rng = np.random.default_rng(seed)
    lactate, pulse, shoe, luck = rng.normal(size=(4, n))
    y = (3 * lactate + pulse + luck > 0).astype(int)
    return pd.DataFrame({"shoe": shoe, "lactate": lactate, "pulse": pulse, "y": y})


def with_gaps(table, *columns, share=0.4):
    rng = np.random.default_rng(1)
    return table.assign(**{c: table[c].mask(rng.random(len(table)) < share) for c in columns})


def schema_of(*checks, **options):
    return prep.build_schema(*checks, target="y", **options)


def effect_of(result, rule):
    (effect,) = [effect for effect in result.effects if effect.rule == rule]
    return effect
