"""The built-in rules as Pandera checks. The package exports each by its name here."""

from prepchecks.bridge.registration import register
from prepchecks.rules.bad_numbers.rules import NoGrossErrors, NoMissingCodes
from prepchecks.rules.bounds.fixed import WithinBounds
from prepchecks.rules.bounds.learned import IqrBounds, MadBounds, PercentileBounds, StdBounds
from prepchecks.rules.cleanup.rules import (
    ForbiddenColumns,
    LabelledRows,
    MaxRowNanShare,
    NoPlaceholders,
)
from prepchecks.rules.copies.rules import NoRelabelledCopies
from prepchecks.rules.correlation.rules import MaxCorrelation
from prepchecks.rules.identifiers.rules import NoIdColumns
from prepchecks.rules.leakage.rules import NoTargetLeakage
from prepchecks.rules.missing.rules import MaxNanShare, NanClassBalance
from prepchecks.rules.multivariate.rules import NoMultivariateOutliers
from prepchecks.rules.redundancy.rules import NoDuplicateColumns, NoLinearCombinations
from prepchecks.rules.relevance.rules import MinRelevance, TopFeatures
from prepchecks.rules.rows.classes import MinClassSize
from prepchecks.rules.rows.duplicates import NoDuplicateRows
from prepchecks.rules.rows.shared import NoSharedRows
from prepchecks.rules.text.rules import MaxBlankShare, NoDatesAsText, NoNumbersAsText
from prepchecks.rules.variance.rules import NearZeroVariance, NotConstant

__all__ = [
    "forbidden_columns",
    "iqr_bounds",
    "labelled_rows",
    "mad_bounds",
    "max_blank_share",
    "max_correlation",
    "max_nan_share",
    "max_row_nan_share",
    "min_class_size",
    "min_relevance",
    "nan_class_balance",
    "near_zero_variance",
    "no_dates_as_text",
    "no_duplicate_columns",
    "no_duplicate_rows",
    "no_gross_errors",
    "no_id_columns",
    "no_linear_combinations",
    "no_missing_codes",
    "no_multivariate_outliers",
    "no_numbers_as_text",
    "no_placeholders",
    "no_relabelled_copies",
    "no_shared_rows",
    "no_target_leakage",
    "not_constant",
    "percentile_bounds",
    "std_bounds",
    "top_features",
    "within_bounds",
]

max_nan_share = register(MaxNanShare)
nan_class_balance = register(NanClassBalance)
not_constant = register(NotConstant)
near_zero_variance = register(NearZeroVariance)
iqr_bounds = register(IqrBounds)
std_bounds = register(StdBounds)
percentile_bounds = register(PercentileBounds)
mad_bounds = register(MadBounds)
within_bounds = register(WithinBounds)
max_correlation = register(MaxCorrelation)
no_placeholders = register(NoPlaceholders)
labelled_rows = register(LabelledRows)
max_row_nan_share = register(MaxRowNanShare)
forbidden_columns = register(ForbiddenColumns)
no_duplicate_columns = register(NoDuplicateColumns)
no_linear_combinations = register(NoLinearCombinations)
no_multivariate_outliers = register(NoMultivariateOutliers)
top_features = register(TopFeatures)
min_relevance = register(MinRelevance)
no_target_leakage = register(NoTargetLeakage)
no_duplicate_rows = register(NoDuplicateRows)
no_shared_rows = register(NoSharedRows)
min_class_size = register(MinClassSize)
no_missing_codes = register(NoMissingCodes)
no_gross_errors = register(NoGrossErrors)
no_id_columns = register(NoIdColumns)
no_relabelled_copies = register(NoRelabelledCopies)
no_numbers_as_text = register(NoNumbersAsText)
no_dates_as_text = register(NoDatesAsText)
max_blank_share = register(MaxBlankShare)
