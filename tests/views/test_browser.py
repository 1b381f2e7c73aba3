"""The report in headless Chromium."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

import pawlak
from tests.samples import ROOT, random_sample
from tests.views.pages import HOSTILE_NAMES, hostile_table, noisy_frame

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")


@pytest.fixture(scope="module")
def browser():
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        # Chromium's sandbox cannot start as root.
        yield playwright.chromium.launch(
            executable_path=CHROMIUM,
            chromium_sandbox=not is_root,
            args=["--disable-gpu", "--disable-quic"],
        )


@pytest.fixture
def show(browser, tmp_path):
    """Open a table's report. It must log nothing, fail at nothing and fetch only itself."""
    page, path, noise, requests = browser.new_page(), tmp_path / "r.html", [], []
    for event in ("console", "pageerror", "dialog"):
        page.on(event, lambda message: noise.append(message))
    page.on("request", lambda request: requests.append(request.url))

    def open_report(table):
        pawlak.report(table, path)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert noise == []
    assert requests == [path.as_uri()]


def deliveries():
    return pawlak.read(ROOT / "examples" / "deliveries.csv", skip_rows="51-244")


def column(page, number):
    return page.locator(f"#rules tbody tr:visible td:nth-child({number})").all_inner_texts()


def test_rules_sort_by_number_and_by_text(show):
    page = show(table := deliveries())
    matched = sorted(rule.matched for rule in pawlak.rules(table))
    page.click("#rules th button:text('Matched')")
    assert list(map(int, column(page, 4))) == matched[::-1]
    page.keyboard.press("Enter")
    assert list(map(int, column(page, 4))) == matched
    page.click("#rules th button:text('Then')")
    assert column(page, 3) == sorted(column(page, 3))
    assert page.locator("#rules th[aria-sort]").all_inner_texts() == ["Then"]


def test_rules_filter_by_every_word(show):
    page = show(table := deliveries())
    rules = pawlak.rules(table)
    wanted = [rule for rule in rules if "courier" in repr(rule) and rule.decision == "late"]
    page.fill("#rules input", "COURIER late")
    assert 0 < len(column(page, 1)) == len(wanted) < len(rules)
    assert (
        page.inner_text("#rules output")
        == f"{len(wanted)} of {len(rules)} shown, for “COURIER late”"
    )
    page.fill("#rules input", "")
    assert len(column(page, 1)) == len(rules)


def test_a_filter_does_not_match_the_opposite_word(show):
    frame = {"sex": ["male", "female"] * 2, "class": ["recurrence", "no-recurrence"] * 2}
    page = show(pawlak.DecisionTable(frame))
    for query in ("male", "recurrence", "class=recurrence", "sex = male"):
        page.fill("#rules input", query)
        assert column(page, 3) == ["recurrence"]
    page.fill("#rules input", "")
    page.select_option("#rules select", "no-recurrence")
    assert column(page, 3) == ["no-recurrence"]
    page.emulate_media(media="print")
    assert page.locator("#rules output").is_visible()


def test_the_tree_folds(show):
    page = show(deliveries())
    visible = page.locator("#tree li:visible")
    page.click("text=Collapse all")
    assert visible.count() == 1
    page.click("#tree summary")
    assert visible.count() == 3
    page.click("text=Expand all")
    assert visible.count() == page.locator("#tree li").count() > 3


def test_hostile_names_show_as_text_in_the_plots(show):
    page = show(hostile_table())
    assert set(HOSTILE_NAMES[:3]) <= set(page.locator("svg text").all_text_contents())


TOO_WIDE = """width => [...document.querySelectorAll("body *:not(svg *)")]
    .filter(each => each.checkVisibility() && each.getBoundingClientRect().right > width + 1)
    .map(each => each.outerHTML.slice(0, 80))"""


@pytest.mark.parametrize(("media", "width"), [("screen", 360), ("print", 688)])
@pytest.mark.parametrize("stem", ["W" * 90, "How far do you agree with statement number "])
@pytest.mark.parametrize("frame", [random_sample(45, [3] * 8, 3).frame, noisy_frame()])
def test_nothing_is_wider_than_a_phone_or_a_sheet_of_a4(show, media, width, stem, frame):
    page = show(pawlak.DecisionTable({f"{stem}{name}": cells for name, cells in frame.items()}))
    page.click("text=Expand all")
    page.set_viewport_size({"width": width, "height": 740})
    page.emulate_media(media=media)
    assert page.evaluate(TOO_WIDE, width) == []
