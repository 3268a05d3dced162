"""A student's feedback in words, shared by the terminal, the page and hosted graders."""

from collections.abc import Iterator
from typing import Any

from grading.records import Example, Note, Place, Robustness, SubmissionResult, TaskResult

TONES = {"passed": "good", "carried": "warn", "missing": "plain"}
# Beyond this many numbers an input is no longer something to read.
MOST_NUMBERS_TO_READ = 160
UNISOLATED = "This code ran without isolation."


def tone(task: TaskResult) -> str:
    return TONES.get(task.status, "bad")


def headline(result: SubmissionResult) -> str:
    if result.ungraded:
        return f"Not graded. {result.ungraded}"
    if not result.tasks:
        return "No function to grade was found."
    points = f"{result.score:g} of {result.max_score:g} points"
    if result.full_marks:
        return f"{points}: right on all {sum(task.cases for task in result.tasks)} cases."
    count = len(to_fix(result))
    return f"{points}, with {count} task{'s' * (count != 1)} to fix."


def to_fix(result: SubmissionResult) -> list[TaskResult]:
    return [task for task in result.tasks if task.status not in ("passed", "carried")]


def having(result: SubmissionResult, status: str) -> list[TaskResult]:
    return [task for task in result.tasks if task.status == status]


def carried(result: SubmissionResult) -> dict[str, list[str]]:
    """What was said → the tasks that it was said of."""
    groups: dict[str, list[str]] = {}
    for task in having(result, "carried"):
        groups.setdefault(task.message, []).append(task.task)
    return groups


def fragile(result: SubmissionResult) -> list[tuple[Robustness, list[str]]]:
    """For each problem on which right answers lose digits: the worst trial, and the tasks."""
    groups: dict[str, list[tuple[Robustness, str]]] = {}
    for task in having(result, "passed"):
        for trial in task.robustness:
            if not trial.sound:
                groups.setdefault(trial.problem, []).append((trial, task.task))
    return [
        (min((trial for trial, _ in group), key=lambda trial: trial.digits), [t for _, t in group])
        for group in groups.values()
    ]


def fragility(worst: Robustness, tasks: list[str]) -> str:
    named = ", ".join(tasks[:3]) + (f" and {len(tasks) - 3} more" if len(tasks) > 3 else "")
    return (
        f"On {worst.problem}, as few as {worst.digits:.0f} digits are right in {named}. "
        f"{worst.advice}"
    )


def where(place: Place) -> str:
    return f"{place.file}, line {place.line}" + (f": {place.code}" if place.code else "")


def note_text(note: Note) -> str:
    return f"{where(note.place)}\n  {note.message}" if note.place else note.message


def is_readable(example: Example) -> bool:
    return _count([*example.arguments.values(), example.expected]) <= MOST_NUMBERS_TO_READ


def inputs(example: Example) -> str:
    """Exact, so that the student can run the case again."""
    return "\n".join(_assignment(name, value, 15) for name, value in example.arguments.items())


def outputs(example: Example) -> str:
    lines = [_assignment("expected", example.expected, 6)]
    if example.actual is not None:
        lines.append(_assignment("yours   ", example.actual, 6))
    return "\n".join(lines)


def task_text(task: TaskResult) -> str:
    return "\n".join(_task_lines(task))


def text(result: SubmissionResult) -> str:
    parts = [headline(result), *map(note_text, result.notes)]
    parts += (f"{task.task}: {task.status}\n{task_text(task)}".strip() for task in to_fix(result))
    parts += (
        f"{', '.join(tasks)}: carried\n{why}".strip() for why, tasks in carried(result).items()
    )
    parts += (f"At no cost: {fragility(*group)}" for group in fragile(result))
    return "\n\n".join(parts)


def _task_lines(task: TaskResult) -> Iterator[str]:
    if task.message:
        yield task.message
    if task.place:
        yield where(task.place)
    if example := task.example:
        if is_readable(example):
            yield from ("The smallest failing input:", inputs(example), outputs(example))
        else:
            yield f"The smallest failing input has {len(example.arguments['X'])} rows."
        if example.difference:
            yield example.difference
    if task.violated:
        yield "Your answers violate these theorems:"
        yield from (f"- {theorem.title} ({theorem.id})" for theorem in task.violated)
    if task.claim and task.status == "failed":
        yield f"The theory: hatlab verify {task.claim}"


def _assignment(name: str, value: Any, digits: int) -> str:
    if not (isinstance(value, list) and value and isinstance(value[0], list)):
        return f"{name} = {_literal(value, digits)}"
    cells = [[_literal(item, digits) for item in row] for row in value]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    rows = (", ".join(map(str.rjust, row, widths)) for row in cells)
    return f"{name} = [[" + f"],\n{' ' * len(name)}    [".join(rows) + "]]"


def _literal(value: Any, digits: int) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_literal(item, digits) for item in value)}]"
    if isinstance(value, str):
        return f'"{value}"' if value.startswith("HC") else value
    return f"{value:.{digits}g}"


def _count(value: Any) -> int:
    return sum(map(_count, value)) if isinstance(value, list) else 1
