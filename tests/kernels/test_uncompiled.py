"""With the JIT off, as when coverage is measured, kernels give the compiled answers."""

import json
import os
import subprocess
import sys

from tests.kernels import every_job


def test_every_job_gives_the_compiled_answer():
    run = subprocess.run(
        [sys.executable, "-W", "error", every_job.__file__],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == every_job.answers()
