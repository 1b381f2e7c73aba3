"""Results as a notebook shows them."""


def display(result: object) -> str | None:
    """A result's HTML, or None, which makes the notebook fall back on the `repr`."""
    if not getattr(getattr(result, "table", result), "is_local", True):
        return None  # Showing a result must not start jobs.
    try:
        from pawlak.views.templating import asset, templates
    except ModuleNotFoundError:
        return None
    macros = templates.get_template("notebook.html").module
    for kind in type(result).__mro__:
        if macro := getattr(macros, kind.__name__, None):
            return str(macros.frame(asset("parts.css"), macro(result)))  # type: ignore[attr-defined]
    return None
