"""Fitting a model to the training rows of one fold, and scoring it on the held-out rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
lazy from sklearn import base, ensemble, linear_model, metrics  # type: ignore[import-untyped]

from prepchecks.engines.base import Array
from prepchecks.errors import ParameterError
from prepchecks.scoring.features import Feature, as_they_are, standardised

_TREES = 40
_LEAST_ROUNDS = 5


@dataclass(frozen=True)
class Model:
    """A way to predict.

    Attributes:
        make: Gives a new estimator for these features.
        matrices: Gives the training and held-out matrices in the form that the estimator takes.
    """

    name: str
    make: Callable[[Sequence[Feature]], Any]
    matrices: Callable[[Sequence[Feature]], tuple[Array, Array]] = standardised

    def score(self, features: Sequence[Feature], train: Array, test: Array, classes: int) -> float:
        """The AUC, averaged over the `classes`; or if there are none, R², and at least 0."""
        if not features or not np.ptp(train):
            return chance_score(classes)
        x_train, x_test = self.matrices(features)
        estimator = self.make(features).fit(x_train, train.astype(int) if classes else train)
        if not classes:
            return max(float(metrics.r2_score(test, estimator.predict(x_test))), 0.0)
        ranks = np.zeros((len(test), classes))  # a class that training lacks is never predicted
        ranks[:, estimator.classes_] = _class_ranks(estimator, x_test)
        judged = range(classes) if classes > 2 else [1]
        return float(np.mean([metrics.roc_auc_score(test == c, ranks[:, c]) for c in judged]))


def chance_score(classes: int) -> float:
    """The score of a model that has learned nothing."""
    return 0.5 if classes else 0.0


def _class_ranks(estimator: Any, x: Array) -> Any:
    if hasattr(estimator, "predict_proba"):
        return estimator.predict_proba(x)
    margins = estimator.decision_function(x)
    return margins if margins.ndim == 2 else np.column_stack([-margins, margins])


def default_models(classes: int, seed: int) -> list[Model]:
    """Trees, which miss a dropped column, and a linear model, which also feels far values."""
    linear = partial(linear_model.LogisticRegression, tol=1e-3) if classes else linear_model.Ridge
    return [
        Model("trees", partial(_boosted_trees, classes, seed), as_they_are),
        Model("linear", lambda _: linear()),
    ]


def _boosted_trees(classes: int, seed: int, features: Sequence[Feature]) -> Any:
    # With three or more classes, each round grows a tree for each of them.
    rounds = max(_TREES // classes, _LEAST_ROUNDS) if classes > 2 else _TREES
    kind = ensemble.HistGradientBoostingRegressor
    return (ensemble.HistGradientBoostingClassifier if classes else kind)(
        max_iter=rounds,
        learning_rate=0.3 if classes > 2 else 0.15,
        max_leaf_nodes=8,
        max_bins=63,
        min_samples_leaf=min(20, max(len(features[0].train) // 10, 1)),
        l2_regularization=1,
        categorical_features=[bool(feature.levels) for feature in features],
        early_stopping=False,
        random_state=seed,
    )


def is_regressor(estimator: Any) -> bool:
    """Whether the user's model predicts numbers. It is refused unless it can be scored."""
    if isinstance(estimator, base.BaseEstimator):
        if base.is_regressor(estimator):
            return True
        if hasattr(estimator, "predict_proba") or hasattr(estimator, "decision_function"):
            return False
    raise ParameterError(
        "impact: model must be a scikit-learn regressor, or a classifier with predict_proba or "
        f"decision_function, such as LogisticRegression(); got {estimator!r}"
    )


def given_model(estimator: Any, classes: int, seed: int) -> Model:
    """The user's model, copied for each fit, with `seed` wherever it has no seed of its own."""
    if is_regressor(estimator) == bool(classes):
        holds, wanted = ("classes", "classifier") if classes else ("numbers", "regressor")
        raise ParameterError(f"impact: the target holds {holds}, so model must be a {wanted}")
    seeds = {
        name: seed
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    }
    return Model(type(estimator).__name__, lambda _: base.clone(estimator).set_params(**seeds))
