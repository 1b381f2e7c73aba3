"""The site: `sphinx-build -W docs build/site`. With -W, every warning fails the build."""

import sys
from pathlib import Path

from numpydoc.xref import DEFAULT_LINKS

import pawlak

sys.path.insert(0, str(Path(__file__).parent))

project = "pawlak"
release = pawlak.__version__
extensions = ["myst_parser", "sphinx.ext.autodoc", "numpydoc", "command_reference"]
nitpicky = True

# The pages are plain Markdown, whose links also work in a repository browser.
myst_heading_anchors = 3
myst_enable_extensions = ["deflist"]
smartquotes = False
highlight_language = "none"

# A docstring's `name` is code. Types come from the docstrings, where they are written for people.
default_role = "code"
autodoc_typehints = "none"
autodoc_member_order = "bysource"
python_maximum_signature_line_length = 88
toc_object_entries_show_parents = "hide"
numpydoc_show_class_members = False
numpydoc_attributes_as_param_list = True
numpydoc_xref_param_type = True
numpydoc_xref_ignore = "all"
# Link pawlak's own classes only. Links to Python's and NumPy's would need a network to build.
numpydoc_xref_aliases = {word: word for word in DEFAULT_LINKS} | {
    name: f"pawlak.{name}" for name in pawlak.__all__ if name[0].isupper()
}
# An unknown section, sections out of order, no docstring, and a parameter that does not exist.
numpydoc_validation_checks = {"GL06", "GL07", "GL08", "PR02"}

html_theme = "furo"
html_title = f"pawlak {release}"
html_show_copyright = False
html_copy_source = False
# Summaries are fetched, which a browser refuses when the site is opened as files.
html_show_search_summary = False


def _hide_result_constructors(app, kind, name, documented, options, signature, returns):
    """Users get results from functions, and never call their constructors."""
    is_built_by_users = name == "pawlak.DecisionTable" or name.startswith("pawlak.sklearn.")
    if kind == "class" and not is_built_by_users:
        return "", None
    return None


def setup(app):
    app.connect("autodoc-process-signature", _hide_result_constructors)
