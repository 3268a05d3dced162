"""Resolve a study's settings into the `Study` that the lab runs."""

from collections.abc import Iterator, Sequence

from hatlab.errors import InputError
from hatlab.simulation.cases import Cases, target_names
from hatlab.simulation.documents import Document
from hatlab.simulation.frames import FRAME_KEYS, frame_of
from hatlab.simulation.grid import points
from hatlab.simulation.own_code import identity_of, methods_of
from hatlab.simulation.settings import Length
from simulations.experiments import Case
from simulations.methods import Method
from simulations.study import Published, Study
from simulations.targets import TARGETS

USUAL_REPLICATES = 10_000
MOST_FIGURES = 200_000
MOST_VALUES = 3 * 10**8  # in the designs of all scenarios together


def resolve(document: Document, overrides: Length, *, allow_code: bool) -> Study:
    settings, methods = document.settings, methods_of(document, allow_code=allow_code)
    seed = (overrides if "seed" in overrides.model_fields_set else settings).seed
    length = overrides if overrides.replicates or overrides.precision else settings
    if length.replicates and length.precision:
        raise InputError(f"{document.name}: give a number of replicates or a precision, not both.")
    cases, notes = _cases(document, methods, seed)
    _refuse_idle_analysis(document, cases, methods)
    replicates = length.replicates or USUAL_REPLICATES
    return Study(
        title=settings.title or document.name,
        description=settings.description,
        identity=f"{_identity(document, methods, cases)} {seed} {replicates} {length.precision}",
        cases=cases,
        seed=seed,
        replicates=replicates,
        precision=length.precision,
        exact_up_to=settings.analysis.exact_up_to,
        published=list(_published(document, cases)),
        notes=notes,
    )


def _cases(document: Document, methods: list[Method], seed: int) -> tuple[list[Case], list[str]]:
    makers: dict[tuple[object, ...], Cases] = {}
    cases, figures, values = [], 0, 0
    for point in points(document):
        key = tuple(map(point.get, FRAME_KEYS))
        if key not in makers:
            makers[key] = Cases(document, frame_of(document, point, seed), methods)
        cases.append(makers[key].at(point))
        figures += sum(len(cell.target.terms) * len(cell.measures) for cell in cases[-1].cells)
        values += makers[key].frame.X.size
        if figures > MOST_FIGURES or values > MOST_VALUES:
            raise InputError(
                f"{document.name} is too large: the limits are {MOST_FIGURES:,} figures, and "
                f"{MOST_VALUES:,} values of X over all scenarios. Shorten its lists, or split it."
            )
    return cases, list(dict.fromkeys(n for maker in makers.values() for n in maker.frame.notes))


def _refuse_idle_analysis(document: Document, cases: list[Case], methods: list[Method]) -> None:
    """Refuse a target, method, measure or option that would be missing from the table."""
    analysis, targets = document.settings.analysis, target_names(document)
    cells = [cell for case in cases for cell in case.cells]
    asked_and_used = {
        "targets": (targets, {cell.target.name for cell in cells}),
        "methods": ([method.name for method in methods], {cell.method.name for cell in cells}),
        "measures": (analysis.measures, {name for cell in cells for name in cell.measures}),
    }
    for key, (asked, used) in asked_and_used.items():
        if idle := [name for name in asked if name not in used]:
            raise document.error(
                f"analysis.{key}", f'"{idle[0]}" gives no figure. {_needs(idle[0])}'
            )
    if analysis.at and not {"mean_response", "prediction"} & set(targets):
        raise document.error("analysis.at", 'it needs the target "mean_response" or "prediction".')
    if analysis.lags and "newey-west" not in analysis.methods:
        raise document.error("analysis.lags", 'it needs the method "newey-west".')


def _needs(name: str) -> str:
    if name not in TARGETS:
        return "None of the study's targets goes with it."
    target = TARGETS[name]
    return f"It takes the measures {', '.join(target.measures)}, with {target.methods}."


def _identity(document: Document, methods: list[Method], cases: list[Case]) -> str:
    left_out = {"design": {"data"}, "analysis": {"methods", "exact_up_to"}}
    tables = {"design", "mean", "errors", "analysis"}
    settings = document.settings.model_dump(include=tables, exclude=left_out)
    truths = [(case.scenario.beta.tolist(), case.scenario.sigma) for case in cases]
    return f"{settings} {truths} {[identity_of(method) for method in methods]}"


def _published(document: Document, cases: Sequence[Case]) -> Iterator[Published]:
    for table in document.settings.published:
        for figure in table.figures:
            published = Published(
                where=figure.where,
                value=figure.value,
                decimals=table.decimals,
                replicates=table.replicates,
                source=table.source,
            )
            if (count := published.rows_among(cases)) != 1:
                raise document.error(
                    "published.figures",
                    f"the `where` of {figure.value:g} matches {count} rows of the table, not one.",
                )
            yield published
