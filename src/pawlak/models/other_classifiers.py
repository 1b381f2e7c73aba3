"""scikit-learn's classifiers on some columns of a table, for comparisons."""

import importlib
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pawlak.data.encoder import Encoder
from pawlak.data.source import Name, Source
from pawlak.errors import PawlakError, how_to_install, require_choice
from pawlak.models.answers import Answers
from pawlak.table.decision_table import DecisionTable

NAMED = {
    "knn": ("neighbors", "KNeighborsClassifier"),
    "svm": ("svm", "SVC"),
    "bayes": ("naive_bayes", "GaussianNB"),
    "cart": ("tree", "DecisionTreeClassifier"),
    "forest": ("ensemble", "RandomForestClassifier"),
}
# A category's rarer values share one column.
MOST_ONE_HOT = 100


def classifier_for(given: Any, seed: int) -> Any:
    """A classifier as it is, or the named one with scikit-learn's defaults."""
    if hasattr(given, "fit"):
        return given
    require_choice("classifier", given, ["rules", "tree", *NAMED])
    module, name = NAMED[given]
    try:
        made = getattr(importlib.import_module(f"sklearn.{module}"), name)()
    except ModuleNotFoundError as error:
        raise PawlakError(f"{given} needs scikit-learn. {how_to_install('sklearn')}") from error
    return made.set_params(**{key: seed for key in made.get_params() if key == "random_state"})


def accuracy_of(
    classifier: Any, training: DecisionTable, names: list[Name], answers: Answers
) -> float:
    """Fit a copy of the classifier, and give the share of the answers that it gets right."""
    from sklearn import base, compose, impute, pipeline, preprocessing

    data, encoders = training.data, [training.attribute(name).encoder for name in names]
    has_order = np.array([each.binned or each.ordered for each in encoders])
    numbers = pipeline.make_pipeline(
        impute.SimpleImputer(keep_empty_features=True), preprocessing.MinMaxScaler()
    )
    categories = preprocessing.OneHotEncoder(
        handle_unknown="ignore", max_categories=MOST_ONE_HOT, sparse_output=False
    )
    coding = compose.make_column_transformer((numbers, has_order), (categories, ~has_order))
    rows = training.source.take(data.positions(np.arange(data.n_rows)))
    labels = np.array([answers.classes.index(value) for value in training.decision_values])
    weights = {} if data.weights is None else {"sample_weight": data.weights}
    features = coding.fit_transform(_features(encoders, rows))
    try:
        fitted = base.clone(classifier).fit(features, labels[data.decision.codes], **weights)
    except TypeError as error:
        raise PawlakError(f"The classifier cannot be fitted here: {error}") from error
    predicted = fitted.predict(coding.transform(_features(encoders, answers.source)))
    return float(np.average(predicted == answers.actual, weights=answers.weights))


def _features(encoders: list[Encoder], source: Source) -> NDArray[np.float64]:
    def column(encoder: Encoder) -> NDArray[Any]:
        if encoder.binned or encoder.is_by_magnitude:
            numbers = encoder.read(
                source.fetch(source.position(encoder.name)), encoder.kind, source
            )
            return np.where(np.isfinite(numbers), numbers, np.nan)
        codes = encoder.encode(source)
        is_unknown = encoder.ordered & ((codes < 0) | (codes >= encoder.n_ordered))
        return np.where(is_unknown, np.nan, codes)

    return np.column_stack(list(map(column, encoders)))
