"""The transformer: `fit` learns a plan, and `transform` replays it."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import get_config  # type: ignore[import-untyped]
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin  # type: ignore[import-untyped]
from sklearn.utils.validation import check_is_fitted, validate_data  # type: ignore[import-untyped]

from prepchecks.actions import ACTIONS, Action
from prepchecks.bridge.layout import Layout
from prepchecks.errors import ParameterError, PrepchecksError
from prepchecks.labels import counted, show_some
from prepchecks.plans.plan import Plan
from prepchecks.report.report import Report
from prepchecks.schemas.preset import recommended_schema
from prepchecks.sklearn import containers
from prepchecks.sklearn.containers import InputError
from prepchecks.sklearn.parameters import named_rules, rule_parameters, with_parameters
from prepchecks.sklearn.target import fix_with_target, requires_y


class PrepTransformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Drop columns and repair cells as a schema says, by a plan learned from the training rows.

    Each parameter of each rule is also one of the transformer, such as `max_nan_share__limit`.

    Args:
        schema: Any Pandera frame schema or model; by default `recommended_schema()`. `y` becomes
            its target. Rules that drop rows are refused.

    Attributes:
        plan_: The `Plan`. The columns of an array are labelled by their positions.
        report_: What each rule found in `fit`.

    >>> import pandas as pd, prepchecks as prep
    >>> X = pd.DataFrame({"a": [None, None, 3, 4], "b": [None, 2, None, 4]})
    >>> step = PrepTransformer(prep.build_schema(prep.nan_class_balance())).fit(X, [0, 0, 1, 1])
    >>> step.plan_.dropped, step.get_feature_names_out().tolist()
    ({'a': 'nan_class_balance'}, ['b'])
    """

    plan_: Plan
    report_: Report

    def __init__(self, schema: Any = None) -> None:
        self.schema = schema

    def fit(self, X: Any, y: Any = None) -> PrepTransformer:
        """Learn the plan. `y` is matched to the rows of `X` by position, never by index."""
        for earlier in ("plan_", "report_"):  # if this fit fails, they must not stay in use
            self.__dict__.pop(earlier, None)
        layout = Layout(self._schema())
        if layout.series:
            raise ParameterError("PrepTransformer takes a schema for a frame, not a SeriesSchema")
        if any(not parser.derives_columns for parser in layout.schema.parsers):
            raise ParameterError(
                "a parser of the whole frame may drop or reorder rows, and a pipeline step must "
                "keep X in line with y; put it on a column, or run it before the pipeline"
            )
        rules = [rule for rule in named_rules(layout.schema).values() if rule.repairs]
        _refuse_row_drops((rule.name, ACTIONS.get(rule.action or "", Action)) for rule in rules)
        frame = self._frame(X, reset=True)
        if len(frame) < 2:
            raise InputError(f"X has {counted(len(frame), 'sample')}; fit on at least 2")
        result = fix_with_target(frame, y, layout)
        _refuse_row_drops((step.rule, step.action) for step in result.plan.steps)
        self._labels = containers.labels_of(frame)
        made = containers.labels_of(result.data)
        self._labels_out = [c for c in made if c != result.plan.target or c in self._labels]
        self._labelled = containers.is_frame(X)
        self.plan_, self.report_ = result.plan, result.report
        return self

    def transform(self, X: Any) -> Any:
        """Replay the plan on every row. If fitted on a frame, it returns a frame for a frame."""
        check_is_fitted(self)
        frame = self._frame(X, reset=False)
        if not (self._labelled and containers.is_frame(X)):
            return containers.as_array(self.plan_.apply(containers.relabelled(frame, self._labels)))
        if containers.labels_of(frame) != self._labels:
            # scikit-learn has compared the labels only if they are text.
            raise InputError(f"X must have the columns of fit, in order: {show_some(self._labels)}")
        repaired = self.plan_.apply(frame)
        # scikit-learn would take a Polars frame to pandas through one array, without its dtypes.
        # It has no public way to read what `set_output` chose.
        chosen = getattr(self, "_sklearn_output_config", {}).get("transform")
        wants_pandas = (chosen or get_config()["transform_output"]) == "pandas"
        return containers.as_pandas(repaired) if wants_pandas else repaired

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        """The names of the columns that come out; `x0`, `x1`, ... if `X` had no names."""
        check_is_fitted(self)
        with containers.as_input_errors():
            names = OneToOneFeatureMixin.get_feature_names_out(self, input_features)
        name_of = dict(zip(self._labels, names, strict=True))
        return np.array([name_of.get(c, str(c)) for c in self._labels_out], dtype=object)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """`schema`, and if `deep`, the parameters of its rules."""
        params: dict[str, Any] = super().get_params(deep=False)
        if deep:
            with suppress(PrepchecksError):  # a bad schema is for `fit` to report
                params |= rule_parameters(self._schema())
        return params

    def set_params(self, **params: Any) -> PrepTransformer:
        """Set `schema` or the parameters of its rules. The schema that was given stays as it is."""
        own = super().get_params(deep=False)
        of_rules = {name: value for name, value in params.items() if name not in own}
        super().set_params(**{name: value for name, value in params.items() if name in own})
        if of_rules:
            self.schema = with_parameters(self._schema(), of_rules)
        return self

    def _schema(self) -> Any:
        return recommended_schema() if self.schema is None else self.schema

    def _frame(self, X: Any, *, reset: bool) -> Any:
        frame = containers.as_frame(X)
        with containers.as_input_errors():
            validate_data(self, frame, reset=reset, skip_check_array=True)
        return frame

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "plan_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        with suppress(PrepchecksError):
            tags.target_tags.required = self.schema is not None and requires_y(Layout(self.schema))
        return tags


def _refuse_row_drops(actions: Iterable[tuple[str, Action | type[Action]]]) -> None:
    if rules := list(dict.fromkeys(rule for rule, action in actions if action.drops_rows)):
        raise ParameterError(
            f"{show_some(rules)} would drop rows, and a pipeline step must keep X in line with y; "
            'choose another action (bounds take "cap" and "set_nan"), or drop those rows from the '
            "training data with prepchecks.fix before the pipeline"
        )
