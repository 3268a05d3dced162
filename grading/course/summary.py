"""What the class as a whole got right and wrong."""

import statistics
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from grading.contract import TASKS
from grading.course.records import ClassSummary, CommonMistake, Graded, ScoreBin, TaskSummary
from grading.mistakes import CATALOGUE
from grading.records import SubmissionResult, TaskResult


def summarise(graded: Sequence[Graded], points: Mapping[str, float] | None) -> ClassSummary:
    """Without `points`, each task that anybody attempted is worth 1."""
    results = [each.result for each in graded if each.result.score is not None]
    scores = [result.score or 0.0 for result in results]
    by_task = defaultdict(list)
    for task in (task for result in results for task in result.tasks):
        by_task[task.task].append(task)
    points = points or {name: 1.0 for name in TASKS if name in by_task}
    return ClassSummary(
        students=len(graded),
        scored=len(results),
        late=sum(each.student.late for each in graded),
        full_marks=sum(result.full_marks for result in results),
        max_score=sum(points.values()),
        mean=statistics.fmean(scores) if scores else None,
        median=statistics.median(scores) if scores else None,
        distribution=_distribution(scores, sum(points.values())),
        tasks=tuple(_task(name, worth, by_task[name]) for name, worth in points.items()),
        mistakes=_mistakes(results),
    )


def _distribution(scores: list[float], maximum: float) -> tuple[ScoreBin, ...]:
    """Tenths of the maximum, with full marks apart. Rounding keeps 0.7 of 1 out of the sixties."""
    counts = Counter(int(round(10 * score / (maximum or 1), 9)) for score in scores)
    labels = [*(f"{tens}–{tens + 9}%" for tens in range(0, 100, 10)), "100%"]
    return tuple(ScoreBin(label, counts[tenth]) for tenth, label in enumerate(labels))


def _task(name: str, worth: float, results: list[TaskResult]) -> TaskSummary:
    mean = statistics.fmean(result.score for result in results) if results else 0.0
    return TaskSummary(name, worth, mean, dict(Counter(result.status for result in results)))


def _mistakes(results: list[SubmissionResult]) -> tuple[CommonMistake, ...]:
    """A student counts once for a mistake, however many tasks it reaches."""
    students, tasks = Counter[str](), defaultdict(set)
    for result in results:
        made = [(t.mistake, t.task) for t in result.tasks if t.mistake and t.status != "carried"]
        students.update({mistake for mistake, _ in made})
        for mistake, task in made:
            tasks[mistake].add(task)
    return tuple(
        CommonMistake(id, CATALOGUE[id].says, CATALOGUE[id].claim, tuple(sorted(tasks[id])), count)
        for id, count in sorted(students.items(), key=lambda item: (-item[1], item[0]))
    )
