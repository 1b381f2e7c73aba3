import os
import re

import pytest
from hypothesis import settings
from typer.testing import CliRunner

from pawlak.cli.main import app

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150)
settings.load_profile("seeded")
# A bug must fail a test, and not pass for one more error message.
os.environ["PAWLAK_TRACEBACK"] = "1"
# Small tables would otherwise never reach the compiled kernels.
os.environ["PAWLAK_ALWAYS_COMPILE"] = "1"


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """With PAWLAK_REQUIRE_TOOLS set, no test may be skipped for want of a tool."""
    report = yield
    is_required = report.skipped and os.environ.get("PAWLAK_REQUIRE_TOOLS")
    if is_required and not re.search("public tables|ARRAY_API", reason := str(report.longrepr)):
        report.outcome, report.longrepr = "failed", f"This test may not be skipped: {reason}"
    return report


@pytest.fixture
def run():
    """Run the command in this process."""
    from pawlak.kernels.runtime.compile import _announce_compiling

    # It is said once a process, and must not land in the output of whichever test compiles first.
    _announce_compiling()
    return lambda *words, **options: CliRunner().invoke(
        app, list(map(str, words)), catch_exceptions=False, **options
    )


@pytest.fixture
def saved(tmp_path):
    """Save text or bytes in a new file."""

    def save(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save
