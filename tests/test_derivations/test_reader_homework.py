"""Synthetic homework in many styles. Each wrong line ends with a comment that says so."""

import re
from pathlib import Path

import pytest

import hatlab

MARK = re.compile(r"(?:%|<!--) wrong")


@pytest.mark.parametrize(
    "path", sorted(Path(__file__).with_name("homework").iterdir()), ids=lambda path: path.name
)
def test_exactly_the_wrong_lines_are_flagged(path):
    document = hatlab.check(path).document
    flagged = {step.source for step in document.having("refuted", "ill-formed")}
    assert [line for line in flagged if not MARK.search(line)] == []
    assert len(flagged) == len(MARK.findall(path.read_text(encoding="utf-8")))
    assert document.counts["proved"] >= 4 * len(document.having("undecided", "not-read"))


def test_the_review_notes_meet_the_bar(shared_data):
    document = hatlab.check(shared_data.parent / "notes" / "review.txt").document
    assert document.having("refuted", "ill-formed") == ()
    assert document.counts["proved"] >= 0.9 * (len(document.steps) - document.counts["given"])


def test_the_overview_with_its_lost_signs_raises_no_alarm(shared_data):
    document = hatlab.check(shared_data.parent / "notes" / "overview.txt").document
    assert document.having("refuted", "ill-formed") == ()
    assert [step.verdict for step in document.steps if "lost" in step.message] == ["not-read"] * 13
