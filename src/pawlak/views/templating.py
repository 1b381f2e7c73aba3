"""The templates that the report and the notebook displays share."""

import sys
from typing import Any

import jinja2
from markupsafe import Markup

from pawlak.kernels.runtime.memory import size_text
from pawlak.models.schema import Condition
from pawlak.views import excerpts, matrix_text
from pawlak.views.relation_words import words_for
from pawlak.views.sentences import condition_words
from pawlak.views.wording import amount, counted, listing, percent, printable, shown, whole_percent


def _visible(value: Any) -> str:
    return value if isinstance(value, Markup) else printable(value)


def _shown(value: Any, longest: int = sys.maxsize) -> str:
    """A page wraps long text, so it is cut only where a template asks."""
    return shown(value, longest)


templates = jinja2.Environment(
    loader=jinja2.PackageLoader("pawlak.views"),
    autoescape=True,
    finalize=_visible,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
templates.filters.update(
    counted=counted,
    listing=listing,
    number=amount,
    percent=percent,
    shown=_shown,
    size=size_text,
    condition_words=condition_words,
    whole_percent=whole_percent,
)
templates.globals.update(
    Condition=Condition, excerpts=excerpts, words=words_for, matrix_text=matrix_text
)


def asset(name: str) -> Markup:
    """One of the package's own style sheets or scripts."""
    return Markup(templates.get_template(name).render())
