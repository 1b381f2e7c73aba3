from . import plots as plots
from .analysis.bireducts import Bireduct as Bireduct, Bireducts as Bireducts, bireducts as bireducts
from .analysis.check import Check as Check, check as check
from .analysis.conflicts import Conflicts as Conflicts, conflicts as conflicts
from .analysis.core import Core as Core, core as core
from .analysis.matrix import Matrix as Matrix, matrix as matrix
from .analysis.rank import Ranking as Ranking, rank as rank
from .analysis.reduct import reduct as reduct
from .analysis.reduct_result import Reduct as Reduct
from .analysis.reducts import Reducts as Reducts, count_reducts as count_reducts, reducts as reducts
from .analysis.regions import Regions as Regions, regions as regions
from .analysis.selection import Selection as Selection, select as select
from .analysis.significance import Significance as Significance, significance as significance
from .errors import NoReductError as NoReductError, PawlakError as PawlakError
from .models.comparison import compare as compare
from .models.evaluation import Evaluation as Evaluation, evaluate as evaluate
from .models.induction import rules as rules
from .models.loading import load as load
from .models.minimal_rules import MinimalRules as MinimalRules, minimal_rules as minimal_rules
from .models.predictions import Predictions as Predictions
from .models.rules import Rules as Rules
from .models.schema import Rule as Rule
from .models.tree import Tree as Tree, tree as tree
from .reporting.page import report as report
from .table.decision_table import DecisionTable as DecisionTable
from .table.reading import read as read

__version__: str
