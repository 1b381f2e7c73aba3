"""The named choices of options, apart from the code so that `--help` can list them at once."""

from typing import Literal, TypeAlias

Preserve: TypeAlias = Literal[
    "positive-region",
    "generalized-decision",
    "distribution",
    "discernibility",
    "lower-distribution",
    "upper-distribution",
    "upward",
    "downward",
]
Method: TypeAlias = Literal["greedy", "segment-sig", "ordered", "shortest"]
Measure: TypeAlias = Literal["positive-region", "conflicts", "entropy", "accuracy"]
Binning: TypeAlias = Literal["auto", "equal-width", "equal-frequency", "mdl", "md"]
GivenRole: TypeAlias = Literal["category", "ordinal", "continuous", "ignore"]
Missing: TypeAlias = Literal["value", "drop", "any", "lost"]
MatrixKind: TypeAlias = Literal["hu", "ye", "idm", "merged-idm", "sidm", "skowron"]
ModelKind: TypeAlias = Literal["rules", "tree"]
Dialect: TypeAlias = Literal["standard", "sqlite", "duckdb", "postgres", "mysql", "spark"]
RuleMethod: TypeAlias = Literal["compact", "value-reduction", "lem2", "classes", "all"]
TreeMethod: TypeAlias = Literal["segment", "id3", "binary"]
