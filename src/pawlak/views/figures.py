"""The report's plots, as SVG to set in the page."""

import io
import re
import warnings
from collections.abc import Callable
from typing import Any

from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from pawlak.views.plots import height_for

# Narrow enough that the labels can still be read on a phone.
WIDTH = 4.8
# Text stays text, for the reader's fonts to draw. The salt makes the ids the same on every run.
SETTINGS = {"svg.fonttype": "none", "svg.hashsalt": "pawlak"}
NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# The prologue, namespaces, a style sheet for the whole page, and ids that every figure repeats.
NOT_FOR_A_PAGE = re.compile(
    r'\A.*?(?=<svg)|<style.*?</style>|(?<=<g) id="[^"]*"| xmlns(:xlink)?="http[^"]*"(?=[^<]*>)',
    re.DOTALL,
)


def svg(plot: Callable[[Any, Axes], Axes], result: object) -> Markup:
    """One plot, the same whatever the author's Matplotlib settings."""
    with style.context(["default", SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = Figure()
        ax = plot(result, figure.add_axes((0, 0, 1, 1)))
        # Placed by hand, since a layout engine would draw everything twice.
        height = height_for(len(ax.get_yticks()))
        figure.set_size_inches(WIDTH, height)
        widths = (label.get_window_extent().width for label in ax.get_yticklabels())
        left = min((max(widths, default=0) / figure.dpi + 0.2) / WIDTH, 0.8)
        ax.set_position((left, 0.5 / height, 0.98 - left, 1 - 0.55 / height))
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=NO_METADATA, transparent=True)
    return Markup(NOT_FOR_A_PAGE.sub("", text.getvalue()))
