import pytest
from hypothesis import given, strategies as st

from pawlak.views.wording import percent, short_labels


@pytest.mark.parametrize(
    ("share", "text"),
    [(1, "100%"), (0, "0%"), (0.5, "50.0%"), (0.99999, "99.9990%"), (2e-6, "0.0002%")],
)
def test_a_share_never_rounds_to_all_or_none(share, text):
    assert percent(share) == text


@given(st.lists(st.text("ab ", max_size=40), unique=True, max_size=6))
def test_short_labels_of_different_names_differ(names):
    labels = short_labels(names, 12)
    assert len(set(labels)) == len(names)
    assert all(len(label) <= 12 + len(" (1)") for label in labels)
