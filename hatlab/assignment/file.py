"""Read an assignment file, with the seed, wrappers and data that it names."""

import ast
import hashlib
import textwrap
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from pydantic import AfterValidator, BeforeValidator, Field, create_model, model_validator

from grading.contract import TASKS
from grading.course.assignment import Assignment, Intercept, Shape, Starter
from grading.course.rlang import check_r_syntax
from grading.records import Feedback
from grading.settings import Conventions, Limits, Settings
from grading.submission import Cell
from hatlab.errors import InputError
from hatlab.files import MEGABYTE, read_bytes, read_text
from hatlab.toml_files import Table, read_toml, suggestion

FILE_NAME = "assignment.toml"
SEED_NAME = "private-seed.txt"
SHORTEST_SEED = 16
DATA_LIMIT = 50 * MEGABYTE


def known_task(name: str) -> str:
    if name not in TASKS:
        raise ValueError(f"there is no task named {name}. {suggestion(name, TASKS)}")
    return name


def _one_point_each(tasks: Any) -> Any:
    return dict.fromkeys(map(str, tasks), 1) if isinstance(tasks, list) else tasks


def _worth_something(tasks: dict[str, float]) -> dict[str, float]:
    if not any(tasks.values()):
        raise ValueError("give at least one task some points, as in ols = 2")
    return tasks


def _names_a_file(value: Any) -> Any:
    if not isinstance(value, str):
        raise ValueError(f'this names the file that holds the seed, such as "{SEED_NAME}"')
    return value


def _python(code: str, mode: str = "exec") -> str:
    code = textwrap.dedent(code).strip()
    try:
        ast.parse(code, mode=mode)
    except (SyntaxError, RecursionError, MemoryError) as error:
        kind = "a Python expression" if mode == "eval" else "valid Python"
        raise ValueError(f"this is not {kind}: {error.args[0]}") from None
    return code


def _table_of(record: type, **bounds: Any) -> Any:
    """The table whose keys, types and defaults are those of one of the grader's own records."""
    hints = get_type_hints(record)
    keys: dict[str, Any] = {
        each.name: (hints[each.name], Field(each.default, **bounds.get(each.name, {})))
        for each in fields(record)
    }
    return create_model(record.__name__, __base__=Table, **keys)


Task = Annotated[str, AfterValidator(known_task)]
Points = Annotated[float, Field(ge=0, le=10**6, strict=True)]
LimitsTable = _table_of(Limits, **{each.name: {"gt": 0, "le": 10**6} for each in fields(Limits)})
ConventionsTable = _table_of(Conventions, decimals={"ge": 0, "le": 15})


class Libraries(Table):
    allowed: tuple[str, ...] = ()
    forbidden: tuple[str, ...] = ()


class Mapping(Table):
    adds_intercept: Intercept = "no"
    column_y: bool = False
    wrapper: str | None = None
    setup: str = ""
    calls: dict[Task, str] = Field(default_factory=dict)


class PythonMapping(Mapping):
    setup: Annotated[str, AfterValidator(_python)] = ""
    calls: dict[Task, Annotated[str, AfterValidator(lambda code: _python(code, "eval"))]] = Field(
        default_factory=dict
    )


class RMapping(Mapping):
    @model_validator(mode="after")
    def _parses(self) -> "RMapping":
        check_r_syntax("\n".join([self.setup, *self.calls.values()]))
        return self


class Keys(Table):
    title: Annotated[str, Field(min_length=1, max_length=200)] = Assignment.title
    starter: Starter = "script"
    private_seed: Annotated[str | None, BeforeValidator(_names_a_file)] = None
    feedback: Feedback = "full"
    require_robustness: bool = False
    files: tuple[str, ...] = ()
    tasks: Annotated[
        dict[Task, Points], BeforeValidator(_one_point_each), AfterValidator(_worth_something)
    ]
    limits: LimitsTable = LimitsTable()  # type: ignore[valid-type]
    conventions: ConventionsTable = ConventionsTable()  # type: ignore[valid-type]
    libraries: Libraries = Libraries()
    python: PythonMapping = PythonMapping()
    r: RMapping = RMapping()


@dataclass(frozen=True)
class AssignmentFile:
    path: Path
    contents: Keys

    @classmethod
    def read(cls, path: Path) -> "AssignmentFile":
        """`path` may also be the assignment's folder."""
        path = path / FILE_NAME if path.is_dir() else path
        return cls(path, read_toml(path, Keys))

    def assignment(self, *, public: bool = False) -> Assignment:
        """With `public`, the private seed is not even read."""
        contents, secret = self.contents, None if public else self._secret()
        return Assignment(
            title=contents.title,
            settings=self._settings(secret),
            secret=secret,
            starter=contents.starter,
            shapes={"python": self._shape(contents.python), "r": self._shape(contents.r)},
            files=self._read_all(contents.files),
        )

    def portable(self, *, secret: str | None) -> dict[str, str | bytes]:
        """The assignment and the files that it names, for one folder. Comments are left behind."""
        import tomlkit

        data = self.contents.model_dump(mode="json", exclude_unset=True, exclude={"private_seed"})
        wrappers = {
            key: data[key]["wrapper"] for key in ("python", "r") if "wrapper" in data.get(key, {})
        }
        files: dict[str, str | bytes] = {
            **self._read_all([*self.contents.files, *wrappers.values()])
        }
        for key, name in wrappers.items():
            data[key]["wrapper"] = Path(name).name
        if "files" in data:
            data["files"] = [Path(name).name for name in data["files"]]
        if secret:
            data["private_seed"], files[SEED_NAME] = SEED_NAME, f"{secret}\n"
        return {FILE_NAME: tomlkit.dumps({"format": 1, **data}), **files}

    def _settings(self, secret: str | None) -> Settings:
        contents = self.contents
        digest = secret and hashlib.sha256(secret.encode()).digest()
        return Settings(
            points={name: contents.tasks[name] for name in TASKS if name in contents.tasks},
            seed=int.from_bytes(digest[:16]) if digest else Settings.seed,
            limits=Limits(**dict(contents.limits)),
            conventions=Conventions(**dict(contents.conventions)),
            allowed=contents.libraries.allowed,
            forbidden=contents.libraries.forbidden,
            require_robustness=contents.require_robustness,
            feedback=contents.feedback,
        )

    def _secret(self) -> str | None:
        if self.contents.private_seed is None:
            return None
        path = self.path.parent / self.contents.private_seed
        if not path.is_file():
            raise InputError(
                f"{self.path} takes its final cases from a private seed, but the file that it "
                "names under private_seed is not there. Instructors: put that file back. "
                "Students: use the assignment.toml that came with the handout."
            )
        if len(secret := read_text(path, limit=MEGABYTE).strip()) < SHORTEST_SEED:
            raise InputError(
                f"The seed in {path} is too short. Use {SHORTEST_SEED} or more random characters."
            )
        return secret

    def _shape(self, mapping: Mapping) -> Shape:
        name = mapping.wrapper
        wrapper = self._wrapper(mapping, self.path.parent / name) if name else None
        return Shape(**mapping.model_dump(exclude={"wrapper"}), wrapper=wrapper)

    def _wrapper(self, mapping: Mapping, path: Path) -> Cell:
        """A fault in it would otherwise be charged to every student."""
        code = read_text(path, limit=MEGABYTE)
        try:
            (check_r_syntax if isinstance(mapping, RMapping) else _python)(code)
        except ValueError as error:
            raise InputError(f"{path}: {error}.") from None
        return Cell(f"the assignment's {path.name}", code)

    def _read_all(self, names: Iterable[str]) -> dict[str, bytes]:
        paths = [self.path.parent / name for name in names]
        seed = self.contents.private_seed and (self.path.parent / self.contents.private_seed)
        for path in paths:
            if seed and path.resolve() == seed.resolve():
                raise InputError(
                    f"{self.path} would give {path} to students. Take it out of `files`."
                )
        return {path.name: read_bytes(path, limit=DATA_LIMIT) for path in paths}
