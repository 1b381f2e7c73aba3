"""scikit-learn estimators. They take arrays, or frames with text and missing values."""

from importlib.util import find_spec

from pawlak.errors import how_to_install

if not find_spec("sklearn"):
    raise ImportError(f"pawlak.sklearn needs scikit-learn. {how_to_install('sklearn')}")

from pawlak.sklearn.classifiers import RuleClassifier, TreeClassifier
from pawlak.sklearn.transformers import Discretizer, ReductSelector

__all__ = ["Discretizer", "ReductSelector", "RuleClassifier", "TreeClassifier"]
