"""The schema that a repaired table passes."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from prepchecks.bridge.checks import RuleCheck
from prepchecks.bridge.extra_columns import with_added_columns
from prepchecks.bridge.frame_edits import without_parsers
from prepchecks.bridge.layout import FRAME, Layout, Site, map_checks
from prepchecks.bridge.preparation import prepare_table
from prepchecks.labels import Label, as_label
from prepchecks.rules.base import Rule
from prepchecks.rules.findings import Finding


def frozen_schema(
    layout: Layout,
    judged: Sequence[tuple[Sequence[Site], Sequence[Finding], Collection[Label]]],
    before: Collection[Label],
    after: Collection[Label],
    retyped: Mapping[Label, Any],
) -> Any:
    """The schema for the repaired columns, with each rule frozen to what it learned.

    Args:
        layout: The schema that was given.
        judged: For each rule, its places in the schema, its findings, and the columns that still
            fail it after its repair.
        before: The columns of the input.
        after: The columns of the output.
        retyped: The new dtype of each column whose repair had to change it.
    """
    dropped = {label for label in before if label not in after}
    output, added = list(after), [label for label in after if label not in before]
    after = dict.fromkeys(label for label in after if label in before)
    found: dict[tuple[Any, int], list[Finding]] = {}
    spared: dict[tuple[Any, int], set[Label]] = {}
    for sites, findings, settled in judged:
        by_column: dict[Label, list[Finding]] = {}
        for finding in findings:
            if finding.column not in dropped:
                by_column.setdefault(finding.column, []).append(finding)
        for site in sites:
            labels = by_column if site.labels is None else site.labels
            found[site.key, id(site.check)] = [f for c in labels for f in by_column.get(c, ())]
            spared[site.key, id(site.check)] = _at_site(site, settled)

    def freeze(key: Any, check: Any) -> Any:
        if not isinstance(check, RuleCheck):
            return check
        single = layout.series if key is FRAME else not layout.columns[key].regex
        rule = check.rule.freeze(found.get((key, id(check)), []), single)
        rule = rule and rule.without(dropped)
        rule = rule and _sparing(rule, spared.get((key, id(check)), ()), single)
        if rule and added and (key is FRAME or rule.across_columns):
            rule = replace(rule, exclude=[*rule.excluded, *added])
        return rule and (check if rule is check.rule else check.with_rule(rule))

    schema = without_parsers(map_checks(layout.schema, freeze))
    if layout.series:
        _retype(schema, list(retyped.values()))
        return schema
    for key, column in list(schema.columns.items()):
        left = layout.matches(key, after)
        if not left and layout.matches(key, dropped):
            del schema.columns[key]
        _retype(column, [retyped[label] for label in left if label in retyped], len(left))
    _retype(schema, list(retyped.values()), len(after))
    if schema.unique:  # a key that has lost a column promises nothing about the rest
        keys = schema.unique if isinstance(schema.unique[0], list) else [schema.unique]
        keys = [key for key in keys if not any(as_label(label) in dropped for label in key)]
        schema.unique = keys[0] if len(keys) == 1 else keys or None
    return with_added_columns(schema, output, dict.fromkeys(added)) if added else schema


def sparing_defaults(schema: Any, filled: Any) -> Any:
    """The frozen schema, with each rule kept off the columns in which it fails on a default.

    The rules judged the missing values, so a default such as -1 is no outlier to be repaired.
    """
    layout = Layout(schema)
    prepared = prepare_table(filled, layout)
    failing: dict[int, set[Label]] = {}
    for placed, sites in prepared.placed:
        columns = {finding.column for finding in placed.failures(prepared.profile)}
        for site in sites:
            failing.setdefault(id(site.check), set()).update(_at_site(site, columns))

    def spare(key: Any, check: Any) -> Any:
        if not (columns := failing.get(id(check))):
            return check
        alone = layout.series if key is FRAME else not layout.columns[key].regex
        rule = _sparing(check.rule, columns, alone)
        return rule and check.with_rule(rule)

    return map_checks(layout.schema, spare)


def _at_site(site: Site, columns: Collection[Label]) -> set[Label]:
    """Those of the columns that the check at this site judges. `None` is the whole table."""
    return (
        set(columns) if site.labels is None else {c for c in (None, *site.labels) if c in columns}
    )


def _sparing(rule: Rule, columns: Collection[Label], alone: bool) -> Rule | None:
    """The rule kept off these columns; `None` if that leaves it nothing to judge."""
    if not columns:
        return rule
    left = None if alone or None in columns else rule.without(columns)
    return left and replace(left, exclude=[*left.excluded, *sorted(columns, key=repr)])


def _retype(component: Any, dtypes: Sequence[Any], n_columns: int = 1) -> None:
    if getattr(component.dtype, "categories", ()) is None:  # it allows any categories already
        dtypes = [dtype for dtype in dtypes if dtype != "category"]
    if dtypes and component.dtype is not None:
        alike = len(dtypes) == n_columns and len(set(dtypes)) == 1
        component.dtype = dtypes[0] if alike else None
