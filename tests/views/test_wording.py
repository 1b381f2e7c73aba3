import pytest

from pawlak.views.wording import percent


@pytest.mark.parametrize(
    ("share", "text"),
    [(1, "100%"), (0, "0%"), (0.5, "50.0%"), (0.99999, "99.9990%"), (2e-6, "0.0002%")],
)
def test_a_share_never_rounds_to_all_or_none(share, text):
    assert percent(share) == text
