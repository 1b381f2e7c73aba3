"""Results drawn on Matplotlib axes."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Any

from pawlak.analysis.rank import Ranked, Ranking
from pawlak.analysis.reduct_result import Reduct
from pawlak.analysis.selection import Selected, Selection
from pawlak.data.source import Name
from pawlak.errors import PawlakError, require_count
from pawlak.views.extra import require_extra
from pawlak.views.wording import counted, percent, short_labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes

STRONG, LIGHT, FAINT = "#0f6b6b", "#a5cfcb", "#dfe4e3"
MOST_BARS = 20
MOST_REDUCTS = 20
MOST_ATTRIBUTES = 40
LONGEST_LABEL = 28


def dependency(reduct: Reduct, ax: "Axes | None" = None, *, most: int = MOST_BARS) -> "Axes":
    """Draw the share of the rows that is decided as a reduct's attributes are added.

    Parameters
    ----------
    reduct : Reduct
        The result of `pawlak.reduct`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. A new figure by default.
    most : int, default 20
        The attributes after this many share one bar.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import pawlak
    >>> from matplotlib.figure import Figure
    >>> table = pawlak.DecisionTable({"a": [0, 1] * 5, "b": [0, 1] * 5, "d": [0, 1] * 5})
    >>> dependency(pawlak.reduct(table), Figure().subplots())
    <Axes: xlabel='Rows decided'>
    """
    _require(reduct, Reduct, "reduct", most)
    names, shares = list(reduct.steps), list(reduct.steps.values())
    labels = short_labels(names[:most], LONGEST_LABEL)
    labels[1:] = [f"+ {label}" for label in labels[1:]]
    if names[most:]:
        labels.append(f"+ {len(names) - most:,} more")
        shares = [*shares[:most], shares[-1]]
    ax = _rows(ax, labels)
    ax.barh(range(len(shares)), [0, *shares][:-1], 0.66, color=LIGHT, zorder=2)
    _bars(ax, shares, map(percent, shares), 1)
    ax.set_xticks([0, 0.25, 0.5, 0.75, 1])
    ax.set_xlabel("Rows decided")
    return ax


def ranking(ranking: Ranking, ax: "Axes | None" = None, *, most: int = MOST_BARS) -> "Axes":
    """Draw the gain of the best attributes.

    Parameters
    ----------
    ranking : Ranking
        The result of `pawlak.rank`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. A new figure by default.
    most : int, default 20
        How many attributes to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import pawlak
    >>> from matplotlib.figure import Figure
    >>> table = pawlak.DecisionTable({"a": [0, 1] * 5, "b": [0, 1] * 5, "d": [0, 1] * 5})
    >>> ranking(pawlak.rank(table), Figure().subplots())
    <Axes: xlabel='Gain'>
    """
    _require(ranking, Ranking, "rank", most)
    best = ranking.scores[:most]
    ax = _gains(ax, best)
    ax.set_xlabel(f"Gain (best {most:,} of {len(ranking):,})" if len(ranking) > most else "Gain")
    return ax


def selection(selection: Selection, ax: "Axes | None" = None, *, most: int = MOST_BARS) -> "Axes":
    """Draw what each selected column adds to those before it.

    Parameters
    ----------
    selection : Selection
        The result of `pawlak.select`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. A new figure by default.
    most : int, default 20
        How many columns to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import pawlak
    >>> from matplotlib.figure import Figure
    >>> table = pawlak.DecisionTable({"a": [0, 1] * 40, "b": [0, 0, 1, 1] * 20, "d": [0, 1] * 40})
    >>> selection(pawlak.select(table), Figure().subplots())
    <Axes: xlabel='Gain on held-out rows'>
    """
    _require(selection, Selection, "select", most)
    ax = _gains(ax, selection.columns[:most])
    first = f" (first {most:,} of {len(selection):,})" if len(selection) > most else ""
    ax.set_xlabel(f"Gain on held-out rows{first}")
    return ax


def reducts(
    reducts: Iterable[Iterable[Name]], ax: "Axes | None" = None, *, most: int = MOST_REDUCTS
) -> "Axes":
    """Draw reducts as columns of dots, with a line for each attribute.

    Attributes that are in all of them come first, in a darker colour.

    Parameters
    ----------
    reducts : iterable of lists of names
        Such as the result of `pawlak.reducts`.
    ax : matplotlib.axes.Axes, optional
        Where to draw. A new figure by default.
    most : int, default 20
        How many reducts to draw.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> import pawlak
    >>> from matplotlib.figure import Figure
    >>> table = pawlak.DecisionTable({"a": [0, 1] * 5, "b": [0, 1] * 5, "d": [0, 1] * 5})
    >>> reducts(pawlak.reducts(table), Figure().subplots())
    <Axes: xlabel='Reduct'>
    """
    _require(reducts, Iterable, "reducts", most)
    sets = [tuple(each) for each in islice(reducts, most)]
    uses = Counter(name for each in sets for name in each)
    names = [name for name, _ in uses.most_common(MOST_ATTRIBUTES)]
    ax = _rows(ax, short_labels(names, LONGEST_LABEL))
    dots = [
        (number, line, FAINT if name not in each else STRONG if uses[name] == len(sets) else LIGHT)
        for number, each in enumerate(sets, 1)
        for line, name in enumerate(names)
    ]
    for color, size, edge in ((FAINT, 9, FAINT), (LIGHT, 55, STRONG), (STRONG, 55, STRONG)):
        chosen = [dot for dot in dots if dot[2] == color]
        places = [dot[0] for dot in chosen], [dot[1] for dot in chosen]
        ax.scatter(*places, size, color=color, edgecolors=edge, linewidths=0.8)
    ax.set_xlim(0.4, max(len(sets), 1) + 0.6)
    ax.set_xticks(range(1, len(sets) + 1, len(sets) // 12 + 1))
    hidden = len(uses) - len(names)
    ax.set_xlabel(
        f"Reduct ({counted(hidden, 'rarer attribute')} not shown)" if hidden else "Reduct"
    )
    return ax


def _require(given: object, kind: type, maker: str, most: object) -> None:
    if not isinstance(given, kind):
        raise PawlakError(f"Cannot plot a {type(given).__name__}. Give pawlak.{maker}(table).")
    require_count("most", most, 1)


def _gains(ax: "Axes | None", columns: Sequence[Ranked | Selected]) -> "Axes":
    """Axes with a bar for each column's gain."""
    gains = [each.gain for each in columns]
    ax = _rows(ax, short_labels((each.attribute for each in columns), LONGEST_LABEL))
    _bars(ax, gains, (f"{gain:.1%}" for gain in gains), max(gains, default=0) or 1)
    ax.locator_params("x", nbins=4)
    return ax


def _rows(ax: "Axes | None", labels: Sequence[str]) -> "Axes":
    """Axes with a line for each label, from the top down."""
    if ax is None:
        require_extra("matplotlib")
        from matplotlib import pyplot

        ax = pyplot.figure(figsize=(6, height_for(len(labels))), layout="constrained").subplots()
    literal: dict[str, Any] = {"parse_math": False, "usetex": False}
    ax.set_yticks(range(len(labels)), labels, fontfamily=_families("".join(labels)), **literal)
    ax.set_ylim(max(len(labels), 1) - 0.4, -0.6)
    ax.tick_params(length=0)
    ax.spines[:].set_visible(False)
    return ax


def height_for(n_lines: int) -> float:
    """The inches that a figure needs for this many bars or attributes."""
    return 0.7 + 0.26 * max(n_lines, 1)


def _bars(ax: "Axes", shares: Sequence[float], labels: Iterable[str], longest: float) -> None:
    bars = ax.barh(range(len(shares)), shares, 0.66, color=STRONG)
    ax.bar_label(bars, list(labels), padding=4, fontsize="small", usetex=False)
    ax.set_xlim(0, longest * 1.2)
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:.3g}%")
    ax.set_axisbelow(True)
    ax.grid(axis="x", color=FAINT)


def _families(text: str) -> list[str]:
    """The current fonts, then installed ones that have the characters those lack."""
    from matplotlib import font_manager, rcParams

    def lacking(characters: set[str], path: str) -> set[str]:
        font = font_manager.get_font(path)
        return {each for each in characters if not font.get_char_index(ord(each))}

    families = list(rcParams["font.family"])
    missing = lacking(set(text), font_manager.findfont(font_manager.FontProperties()))
    # Last Resort has a box for every character.
    fonts = (f for f in font_manager.fontManager.ttflist if "LastResort" not in f.fname)
    for font in sorted(fonts, key=lambda f: (f.weight != 400, f.style != "normal", f.name)):
        if not missing:
            break
        with suppress(OSError, RuntimeError):  # Matplotlib's list outlives removed fonts.
            if (left := lacking(missing, font.fname)) != missing:
                families.append(font.name)
                missing = left
    return families
