"""scikit-learn estimators. They take arrays, or frames with text and missing values."""

from importlib.util import find_spec

if not find_spec("sklearn"):
    raise ImportError("pawlak.sklearn needs scikit-learn. Run: pip install 'pawlak[sklearn]'")

from pawlak.sklearn.classifiers import RuleClassifier, TreeClassifier
from pawlak.sklearn.transformers import Discretizer, ReductSelector

__all__ = ["Discretizer", "ReductSelector", "RuleClassifier", "TreeClassifier"]
