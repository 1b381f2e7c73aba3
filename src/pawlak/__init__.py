"""Rough-set analysis: which columns of a table decide the outcome, and the proof."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pawlak.errors import NoReductError, PawlakError

if TYPE_CHECKING:
    from pawlak.analysis.check import Check, check
    from pawlak.analysis.core import Core, core
    from pawlak.analysis.matrix import Matrix, matrix
    from pawlak.analysis.reduct import reduct
    from pawlak.analysis.reduct_result import Reduct
    from pawlak.analysis.regions import Regions, regions
    from pawlak.models.evaluation import Evaluation, evaluate
    from pawlak.models.export.saving import load
    from pawlak.models.induction import rules
    from pawlak.models.model import Rule
    from pawlak.models.rules import Rules
    from pawlak.models.tree import Tree, tree
    from pawlak.reduction.rank import Ranking, rank
    from pawlak.reduction.reducts import Reducts, count_reducts, reducts
    from pawlak.table.decision_table import DecisionTable
    from pawlak.table.reading import read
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
    "models.evaluation": ["Evaluation", "evaluate"],
    "models.induction": ["rules"],
    "models.model": ["Rule"],
    "models.rules": ["Rules"],
    "models.export.saving": ["load"],
    "models.tree": ["Tree", "tree"],
    "table.reading": ["read"],
    "analysis.check": ["Check", "check"],
    "analysis.core": ["Core", "core"],
    "analysis.matrix": ["Matrix", "matrix"],
    "reduction.rank": ["Ranking", "rank"],
    "analysis.reduct": ["reduct"],
    "analysis.reduct_result": ["Reduct"],
    "reduction.reducts": ["Reducts", "count_reducts", "reducts"],
    "analysis.regions": ["Regions", "regions"],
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
