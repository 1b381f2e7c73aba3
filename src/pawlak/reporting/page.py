"""One self-contained page about a table."""

import base64
import hashlib
import os
from pathlib import Path
from typing import Any

import pawlak
from pawlak import progress
from pawlak.analysis.arguments import analysing
from pawlak.choices import Preserve
from pawlak.formats.output import check_target, replacing
from pawlak.models.loading import load
from pawlak.models.model import Model
from pawlak.reporting import verdict
from pawlak.reporting.findings import Findings, ReportOptions, analyse
from pawlak.table.decision_table import DecisionTable
from pawlak.views import plots


def report(
    table: DecisionTable,
    path: str | os.PathLike[str],
    *,
    target: Any = None,
    k: int | None = None,
    test: Any = None,
    model: Model | str | os.PathLike[str] | None = None,
    preserve: Preserve = "positive-region",
    time_limit: float | None = 3,
    seed: int = 0,
    threads: int | None = None,
) -> None:
    """Write an HTML page that explains a table to someone who knows nothing of rough sets.

    A cleanly decided table's page leads with its reduct. A noisy one's leads with the columns that
    matter and a few rules, as any page does that is given one of the first four options. It needs
    the `report` extra.

    Parameters
    ----------
    table : DecisionTable
        The table to analyse.
    path : str or path
        The file to write. It appears whole or not at all.
    target : optional
        The outcome that the charts and the rules are about.
    k : int, optional
        How many columns to select. By default, as many as help.
    test : DecisionTable or frame, optional
        Rows to test the rules on. By default a third of the table is held back.
    model : Rules, Tree or path, optional
        The model to describe and test, in place of new rules.
    preserve : {"positive-region", "generalized-decision", "distribution", "discernibility"}
        What must be kept on an inconsistent table. All four agree on a consistent one.
    time_limit : float or None, default 3
        The seconds to spend looking for other reducts.
    seed : int, default 0
        Fixes the ranking, the samples and the held-out rows.
    threads : int, optional
        How many threads to use. Every core by default. No answer depends on it.

    Returns
    -------
    None

    Examples
    --------
    >>> table = DecisionTable({"a": [0, 0, 1], "b": [0, 1, 1], "d": ["no", "yes", "yes"]})
    >>> report(table, "report.html")
    """
    with analysing(table, threads):
        inputs = [test.source.origin] if isinstance(test, DecisionTable) else []
        if model is not None and not isinstance(model, Model):
            inputs.append(Path(model).expanduser())
            model = load(model)
        check_target(Path(path).expanduser(), table.source.origin, *inputs)
        findings = analyse(table, ReportOptions(preserve, time_limit, seed, target, k, test, model))
        write_report(findings, path, _as_python(findings))


def write_report(findings: Findings, path: str | os.PathLike[str], recipe: list[str]) -> None:
    """Write the page. `recipe` is the lines that make it again."""
    with replacing(path, findings.table.source.origin) as draft:
        draft.write_bytes(_page(findings, recipe).encode())


def is_report(path: Path) -> bool:
    """Whether a file is a page that `report` wrote."""
    with path.open("rb") as file:
        return b": which columns matter</title>" in file.read(4096)


def _page(findings: Findings, recipe: list[str]) -> str:
    from pawlak.views.figures import svg
    from pawlak.views.templating import asset, templates

    progress.report("Writing the report")
    path = findings.table.source.path
    style, script = asset("parts.css") + asset("report.css"), asset("report.js")
    return templates.get_template("report.html").render(
        findings=findings,
        title=path.name if path else "A table",
        verdict=verdict.verdict(findings),
        cautions=list(verdict.cautions(findings)),
        exact_verdict=verdict.exact_verdict(findings),
        trust=findings.summary and verdict.trust(findings.summary),
        verdicts=verdict.column_verdicts(findings),
        outcome=verdict.outcome(findings),
        plots=plots,
        svg=svg,
        style=style,
        script=script,
        digest=_digest,
        recipe=recipe,
        version=pawlak.__version__,
    )


def _digest(text: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}"


def _as_python(findings: Findings) -> list[str]:
    table, path = findings.table, findings.table.source.path
    decision = table.decision[0] if len(table.decision) == 1 else list(table.decision) or None
    given = {"decision": decision, **table.source.read_options, **table.options}
    options = ", ".join(f"{name}={value!r}" for name, value in given.items())
    opening = f"read({path.name!r}" if path else "DecisionTable(frame"
    own = [
        f"{name}={name if name in ('test', 'model') else repr(value)}"
        for name, value in vars(findings.options).items()
        if value is not None or name == "time_limit"
    ]
    return [
        "import pawlak",
        f"table = pawlak.{opening}, {options})",
        f"pawlak.report(table, 'report.html', {', '.join(own)})",
    ]
