"""The `hatlab` command."""

from importlib import import_module
from importlib.util import find_spec

import typer

app = typer.Typer(
    help="Make the theory of linear regression checkable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.callback()(lambda: None)
for name in ("verify", "fit", "simulate", "grade", "check"):
    if find_spec(f"hatlab.commands.{name}"):
        app.command()(getattr(import_module(f"hatlab.commands.{name}"), name))
if find_spec("hatlab.commands.assignment"):
    app.add_typer(import_module("hatlab.commands.assignment").app, name="assignment")
