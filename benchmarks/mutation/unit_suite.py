"""The reference's own tests, as a suite for mutants. pytest collects them once, for all forks."""

import inspect
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import hypothesis
import pytest
from _pytest.runner import runtestprotocol

from benchmarks.mutation.suites import Checks, Survey
from benchmarks.mutation.targets import ROOT, digest
from benchmarks.mutation.tracing import lines_run

OPTIONS = ["-qq", "-s", "--tb=no", "--no-summary", "--assert=plain", "-p", "no:cacheprovider"]
PATIENCE = 15  # Seconds: on a large test, a mutant may be far slower and yet right.
_source = cache(inspect.getsource)


@dataclass(frozen=True)
class Test:
    item: pytest.Function

    @property
    def version(self) -> str:
        return digest(self.item.nodeid, _source(self.item.function))

    def survey(self) -> Survey | None:
        start = time.process_time()
        with lines_run() as lines:
            passed = self._passes()
        seconds = time.process_time() - start
        return Survey(frozenset(lines), seconds, PATIENCE) if passed else None

    def passes(self, survey: Survey) -> bool:
        return self._passes()

    def _passes(self) -> bool:
        """With no next item every fixture is torn down, so none carries a result over."""
        return not any(report.failed for report in runtestprotocol(self.item, log=False))


@dataclass(eq=False)
class Plugin:
    action: Callable[[Checks], None]

    def pytest_sessionstart(self) -> None:
        phases = [hypothesis.Phase.explicit, hypothesis.Phase.generate]
        hypothesis.settings.register_profile("unshrunk", hypothesis.settings(), phases=phases)
        hypothesis.settings.load_profile("unshrunk")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        """Tests that need outside data are left out, so that any checkout gets the same score."""
        if not session.testsfailed:
            own = (item for item in session.items if "shared_data" not in item.fixturenames)
            self.action({item.nodeid.rpartition("/")[2]: Test(item) for item in own})
        return True


def with_checks(action: Callable[[Checks], None]) -> None:
    tests = str(ROOT / "tests" / "test_reference_impl")
    if status := pytest.main([tests, *OPTIONS], plugins=[Plugin(action)]):
        raise SystemExit(f"pytest ended with status {status} on {tests}")
