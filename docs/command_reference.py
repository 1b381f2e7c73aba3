"""A Sphinx extension that completes commands.md with every subcommand's own help."""

import typer.main

from pawlak.cli.main import app
from pawlak.cli.table_options import GivenFile, GivenTable

FILE_OPTIONS = {each.name for each in GivenFile.parameters} - {"file"}
TABLE_OPTIONS = {each.name for each in GivenTable.parameters} - FILE_OPTIONS - {"file"}
SHARED = {"File options": FILE_OPTIONS, "Table options": TABLE_OPTIONS}


def _definitions(command, names):
    """A Markdown definition list of those of a command's arguments and options."""
    context = command.context_class(command)
    for parameter in command.params:
        if parameter.name in names and (record := parameter.get_help_record(context)):
            flags, description = record
            yield f"`{flags}`\n: {description}"


def _section(name, command):
    pieces = " ".join(command.collect_usage_pieces(command.context_class(command)))
    yield f"## {name}\n\n{command.help}\n\n```text\npawlak {name} {pieces}\n```"
    own = {parameter.name for parameter in command.params}
    groups = [title for title, names in SHARED.items() if names <= own]
    yield from _definitions(command, own.difference(*map(SHARED.get, groups)))
    if groups:
        links = (f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in groups)
        yield f"It also takes the {' and the '.join(links)}."


def _blocks():
    commands = typer.main.get_command(app).commands
    for name, command in commands.items():
        yield from _section(name, command)
    for title, names in SHARED.items():
        yield f"## {title}"
        yield from _definitions(commands["reduce"], names)


def _complete_page(sphinx, page, source):
    if page == "commands":
        source[0] = "\n\n".join([source[0], *_blocks()])


def setup(sphinx):
    sphinx.connect("source-read", _complete_page)
    return {"parallel_read_safe": True}
