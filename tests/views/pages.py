"""Tables that are hard on a page, and a way to read one without a browser."""

from html.parser import HTMLParser

import numpy as np

import pawlak

MARKUP = '<img src=x onerror="alert(1)">'
HOSTILE_NAMES = ["</script><b>", "$x^{2$ & $y", "收入水平", "\x1b[31mred\u202e"]
HOSTILE_VALUES = [MARKUP, "{{ 7 * 7 }}'\"-->"]


def hostile_table():
    """Parity of four bits, so that every name is in the core, and a copy of one for a choice."""
    rows = [[number >> bit & 1 for bit in range(4)] for number in range(16)]
    frame = {name: [HOSTILE_VALUES[r[i]] for r in rows] for i, name in enumerate(HOSTILE_NAMES)}
    frame["<i>copy"] = frame[HOSTILE_NAMES[0]]
    frame["</title><u>"] = [HOSTILE_VALUES[sum(row) % 2] for row in rows]
    return pawlak.DecisionTable(frame, as_is=True)


class Page(HTMLParser):
    """The tags of some HTML, and its text by section. What precedes the sections is "top"."""

    def __init__(self, html):
        super().__init__()
        self.tags, self._parts, self._section = [], {}, "top"
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        if tag == "section":
            self._section = dict(attrs)["id"]
        if tag in ("td", "th", "li"):
            self.handle_data(" ")

    def handle_data(self, data):
        if self.lasttag not in ("style", "script"):
            self._parts.setdefault(self._section, []).append(data)

    def __contains__(self, section):
        return section in self._parts

    def __getitem__(self, section):
        return " ".join("".join(self._parts[section]).split())


def noisy_frame(n_rows=1500, seed=0):
    """Customers leave if they have the plan or call often, but for 4% of them."""
    rng = np.random.default_rng(seed)
    plan, calls = rng.random(n_rows) < 0.12, rng.integers(0, 8, n_rows)
    leaves = (plan | (calls == 7)) ^ (rng.random(n_rows) < 0.04)
    return {
        "state": [f"s{number}" for number in rng.integers(0, 40, n_rows)],
        "length": rng.normal(100, 30, n_rows).round(1),
        "plan": np.where(plan, "abroad", "home"),
        "calls": calls,
        "left": np.where(leaves, "yes", "no"),
    }
