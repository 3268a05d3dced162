"""The `hatlab` command."""

import typer

from hatlab.commands import assignment, check, fit, grade, simulate, verify

app = typer.Typer(
    help="Make the theory of linear regression checkable.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (verify.verify, fit.fit, simulate.simulate, grade.grade, check.check):
    app.command()(command)
app.add_typer(assignment.app, name="assignment")
