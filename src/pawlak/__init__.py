"""Rough-set analysis: which columns of a table decide the outcome, and the proof."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pawlak.errors import NoReductError, PawlakError

if TYPE_CHECKING:
    from pawlak.classifiers.evaluation import Evaluation, evaluate
    from pawlak.classifiers.induction import rules
    from pawlak.classifiers.model import Rule
    from pawlak.classifiers.rules import Rules
    from pawlak.classifiers.saving import load
    from pawlak.classifiers.tree import Tree, tree
    from pawlak.formats.reading import read
    from pawlak.reduction.check import Check, check
    from pawlak.reduction.core import Core, core
    from pawlak.reduction.matrix import Matrix, matrix
    from pawlak.reduction.rank import Ranking, rank
    from pawlak.reduction.reduct import reduct
    from pawlak.reduction.reduct_result import Reduct
    from pawlak.reduction.reducts import Reducts, count_reducts, reducts
    from pawlak.reduction.regions import Regions, regions
    from pawlak.table.decision_table import DecisionTable
    from pawlak.views.report import report

__all__ = [
    "Check",
    "Core",
    "DecisionTable",
    "Evaluation",
    "Matrix",
    "NoReductError",
    "PawlakError",
    "Ranking",
    "Reduct",
    "Reducts",
    "Regions",
    "Rule",
    "Rules",
    "Tree",
    "check",
    "core",
    "count_reducts",
    "evaluate",
    "load",
    "matrix",
    "rank",
    "read",
    "reduct",
    "reducts",
    "regions",
    "report",
    "rules",
    "tree",
]

# Imported on first use, so that `pawlak --help` loads no numeric library.
_MODULES = {
    "classifiers.evaluation": ["Evaluation", "evaluate"],
    "classifiers.induction": ["rules"],
    "classifiers.model": ["Rule"],
    "classifiers.rules": ["Rules"],
    "classifiers.saving": ["load"],
    "classifiers.tree": ["Tree", "tree"],
    "formats.reading": ["read"],
    "reduction.check": ["Check", "check"],
    "reduction.core": ["Core", "core"],
    "reduction.matrix": ["Matrix", "matrix"],
    "reduction.rank": ["Ranking", "rank"],
    "reduction.reduct": ["reduct"],
    "reduction.reduct_result": ["Reduct"],
    "reduction.reducts": ["Reducts", "count_reducts", "reducts"],
    "reduction.regions": ["Regions", "regions"],
    "table.decision_table": ["DecisionTable"],
    "views.report": ["report"],
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name == "__version__":
            return import_module("importlib.metadata").version("pawlak")
        if name == "plots":
            return import_module("pawlak.plots")
        for module, names in _MODULES.items():
            if name in names:
                globals()[name] = getattr(import_module(f"pawlak.{module}"), name)
                return globals()[name]
        raise AttributeError(f"module 'pawlak' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
