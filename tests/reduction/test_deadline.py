import time

import pytest

from pawlak.kernels.runtime import compile as compiling
from pawlak.reduction.deadline import Deadline, OutOfTimeError


def test_compiling_does_not_use_up_a_time_limit(monkeypatch):
    now, spent = time.monotonic(), compiling.seconds_compiling()
    deadline = Deadline(10)
    monkeypatch.setattr(time, "monotonic", lambda: now + 60)
    with pytest.raises(OutOfTimeError):
        deadline.check()
    monkeypatch.setattr(compiling._listener, "seconds", spent + 55)
    deadline.check()
