"""`hatlab check`."""

from pathlib import Path
from typing import Annotated

import typer

from hatlab.commands.shell import DEFAULT_OUT, JsonOption, OutOption, finish, refusing


def check(
    file: Annotated[Path, typer.Argument(help="Markdown, LaTeX, plain text or a notebook.")],
    strict: Annotated[
        bool, typer.Option("--strict", help="Also fail if a step is undecided or not read.")
    ] = False,
    as_json: JsonOption = False,
    out: OutOption = DEFAULT_OUT,
) -> None:
    """Give every = of a derivation a verdict, for all n and p."""
    from hatlab import checking

    with refusing():
        result = checking.check(file, strict=strict)
    finish(result, out=out, as_json=as_json)
