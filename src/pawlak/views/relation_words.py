"""How each relation compares rows, in words for someone who does not know its name."""

from typing import NamedTuple

from pawlak.relations.dominance import Dominance
from pawlak.relations.equality import Equality
from pawlak.relations.fuzzy import Fuzzy
from pawlak.relations.missing import Tolerance
from pawlak.relations.neighborhood import Neighborhood
from pawlak.table.decision_table import DecisionTable


class RelationWords(NamedTuple):
    """Phrases that fit into a page's sentences."""

    # When a row is decided. It follows "A row is decided if", and takes the columns' description.
    decided: str
    # What is wrong with rows that contradict each other.
    contradiction: str
    # Why two cells that differ do not tell their rows apart.
    near: str
    is_equality: bool = False


WORDS: dict[type, RelationWords] = {
    Equality: RelationWords(
        "all the rows that agree with it on {} have its outcome",
        "They look the same, yet have different outcomes.",
        "in the same range",
        is_equality=True,
    ),
    Tolerance: RelationWords(
        "all the rows that may agree with it on {}, given the unknown cells, have its outcome",
        "They differ in no known cell, yet have different outcomes.",
        "unknown or in the same range",
    ),
    Neighborhood: RelationWords(
        "all its neighbours, the rows that lie close to it on {}, have its outcome",
        "They lie close together, yet have different outcomes.",
        "close enough to be neighbours",
    ),
    Fuzzy: RelationWords(
        "it is unlike every row with another outcome on {}, and in part if it is partly unlike",
        "They are alike, at least in part, yet have different outcomes.",
        "alike",
    ),
    Dominance: RelationWords(
        "no row that is at least as good on {} has a worse outcome, nor the reverse",
        "One is at least as good in every column, yet has the worse outcome.",
        "in favour of the row with the worse outcome",
    ),
}


def words_for(table: DecisionTable) -> RelationWords:
    """The phrases for a table's relation."""
    return WORDS[type(table.relation)]
