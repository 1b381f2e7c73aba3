"""Opening a saved model."""

import os

from pawlak.models.dominance_rules import DOMLEM, DominanceRules
from pawlak.models.export.saving import read_model
from pawlak.models.rules import Rules
from pawlak.models.schema import RuleList
from pawlak.models.tree import Tree


def load(path: str | os.PathLike[str]) -> Rules | Tree:
    """Read a model that `save` wrote. The file is only data: loading it runs nothing.

    Parameters
    ----------
    path : str or path
        The model's JSON file.

    Returns
    -------
    Rules or Tree

    Examples
    --------
    >>> import pawlak
    >>> pawlak.tree(pawlak.DecisionTable({"a": ["x", "y"], "d": ["no", "yes"]})).save("model.json")
    >>> load("model.json").predict({"a": ["y"]}).tolist()
    ['yes']
    """
    schema, method, notes, structure = read_model(path)
    if isinstance(structure, RuleList):
        kind = DominanceRules if method == DOMLEM else Rules
        return kind(schema, method, notes, *structure)
    return Tree(schema, method, notes, structure)
