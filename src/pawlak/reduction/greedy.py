"""The default reduct: from the core, keep adding what leaves the fewest conflicting pairs."""

from pawlak import progress
from pawlak.kernels.scoring.conflicts import conflicts_left
from pawlak.kernels.scoring.tiles import Tiles
from pawlak.reduction.problem import Problem, Witness
from pawlak.reduction.prune import prune


def greedy(problem: Problem, core: dict[int, Witness]) -> dict[int, Witness]:
    """A short reduct, with witnesses. A tie goes to the leftmost attribute."""
    cascade = after_core = problem.refine(problem.start, list(core))
    if not cascade:
        return core
    candidates = [attribute for attribute in problem.attributes if attribute not in core]
    tiles = Tiles(problem.table.columns, candidates)
    added: list[int] = []
    while cascade:
        progress.report(f"Growing the reduct: {len(cascade.rows):,} rows are still undecided")
        added.append(candidates[conflicts_left(tiles, cascade).argmin()])
        cascade = problem.refine(cascade, added[-1:])
    progress.report("Dropping needless attributes")
    return core | prune(problem, after_core, added)
