"""Joining gates into one that keeps the contract, the exclusions and the settings of each."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from prepchecks.errors import PrepchecksError
from prepchecks.gate.contract import Contract
from prepchecks.gate.history import NO_HISTORY, History
from prepchecks.gate.reference import Reference
from prepchecks.gate.rule import BatchGate


def merged(gates: Sequence[BatchGate]) -> BatchGate:
    """One gate from these, oldest first. Where their settings differ, the later one holds."""
    if any(gate.reference.baselines for gate in gates):
        raise PrepchecksError(
            "a gate of format version 1 cannot be refreshed; run fix again, or pass only batches"
        )
    if len(gates) == 1:
        return gates[0]
    alarms = [gate.false_alarm for gate in gates if gate.false_alarm != BatchGate.false_alarm]
    margins = {key: margin for gate in gates for key, margin in gate.all_margins().items()}
    return replace(
        gates[0].with_margins(margins),
        false_alarm=alarms[-1] if alarms else BatchGate.false_alarm,
        switched_off=list(dict.fromkeys(pair for gate in gates for pair in gate.switched_off)),
        reference=_reference([gate.reference for gate in gates]),
    )


def _reference(references: Sequence[Reference]) -> Reference:
    plans = [each for each in references if each.of_plan]
    terms = [replace(each, history=NO_HISTORY, unwatched={}) for each in plans]
    if any(each != terms[0] for each in terms[1:]):
        raise PrepchecksError(
            "batch_schema: these gates come from plans that check, convert or drop other columns; "
            "keep one of them, and pass batches in place of the other"
        )
    unwatched = {c: why for each in (*references, *plans) for c, why in each.unwatched.items()}
    columns = [pair for each in references for pair in each.history.columns.items()]
    gone = set(unwatched)
    if plans:  # any other column is no feature, and may be one that the schema forbids
        gone |= {label for label, _ in columns if not any(label in p.kinds for p in plans)}
    history = reduce(History.merge, (each.history.without(gone) for each in references))
    history = history.withholding({label for label, past in columns if past.identifies})
    if plans:
        return replace(plans[0], history=history, unwatched=unwatched)
    optional = dict.fromkeys(label for each in references for label in each.contract.optional)
    return Reference(history, contract=Contract(optional=tuple(optional)), unwatched=unwatched)
