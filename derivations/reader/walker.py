"""Walk through a document's sentences in order, keeping its scope up to date."""

import re
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from derivations.expressions import Shape
from derivations.reader import cues, factors, roles, supposing, unread
from derivations.reader.calculus import has_derivative
from derivations.reader.chains import EQUALITIES, Chain, Equation
from derivations.reader.cues import MOMENTS, Cue
from derivations.reader.declarations import declare
from derivations.reader.defining import is_new
from derivations.reader.errors import NotRead
from derivations.reader.judging import Outcome, View
from derivations.reader.letters import guess
from derivations.reader.links import Link, Side
from derivations.reader.macros import pieces
from derivations.reader.meanings import Letter, standard
from derivations.reader.names import Name, name_in
from derivations.reader.remarks import remarks_in
from derivations.reader.scope import Doubt, Scope
from derivations.reader.sentences import Heading, Sentence
from derivations.reader.syntax import parse
from derivations.reader.tokens import Token, tokenize

Tokens = Sequence[Token]

LONGEST_HYPOTHESIS = 2  # signs; a longer chain is a derivation, whatever word precedes it

_STATED_MOMENTS = re.compile(
    r"⟨(?P<subject>[^⟩]+)⟩[^⟨.]*? (?:with|has|having) mean(?: vector)? (?P<E>[⟨⟬][^⟩⟭]+[⟩⟭]|zero)"
    r"(?:,? and (?:variance-)?(?:co)?variance(?: matrix)? (?:positive )?(?P<Var>[⟨⟬][^⟩⟭]+[⟩⟭]))?"
)
_NAMED_IN_WORDS = re.compile(
    r"⟨(?P<name>[^⟩]+)⟩ (?:denotes?|be|is|stands? for) (?:the (?:[\w-]+ )??"
    r"(?:matrix|vector|projection|projector|estimator) |(?<!is ))"
    r"(?P<body>⟬\d+⟭)(?= ?(?:[.,;]|and|$))"
)
_ROW_OF_X = re.compile(r"(⟬\d+⟭) (?:is|be|denotes?|for) [^.;⟬]{0,20}\brow\b|\brows? (⟬\d+⟭)")
_APART_FROM_ERRORS = re.compile(
    r"⟨([^⟩]+)⟩ (?:has|is|be|with)\b[^.;⟨]*(?:⟨[^⟩]+⟩[^.;⟨]*)??"
    r"(?:independent of|uncorrelated with) ⟨ε⟩"
)
_IN_WORDS = re.compile(r" ?(?:minus|plus|times|over|divided|multiplied|squared|transposed?)\b")
_RESTRICTIONS = frozenset({r"\in", r"\perp", r"\subset", r"\subseteq", "∈", "⊥"})
_MULTIPLE = frozenset({"X", "β", "β̂", "β_2", "β̂_2", "β_j", "β̂_j"})  # no part of simple regression


class Walker:
    def __init__(self, line_of: Callable[[int], int], latex_of: Callable[[Equation], str]) -> None:
        self.scope = Scope()
        self.line_of = line_of
        self.latex_of = latex_of
        self.choices: Mapping[Hashable, int] = {}  # that proved the previous step
        self.follows_derivative = False
        self.last_side: Tokens = ()
        self.sentence = ""
        self.condition = ""  # of this sentence, in words that were not read
        self.factorisation: Link | None = None  # the latest X = QR

    def visit(self, item: Sentence | Heading) -> Iterator[tuple[Equation, Outcome]]:
        if isinstance(item, Heading):
            self.scope.enter(item.level)
            self.scope.here.remarks |= remarks_in(item.title)
            return
        self.sentence = item.text
        self.condition = cues.unread_condition(self._take_in(item))
        for mark in sorted(
            re.finditer(r"⟦(\d+)⟧", item.text), key=lambda m: not self._comes_first(item, m)
        ):
            is_in_words = _IN_WORDS.match(item.text, mark.end())
            for equation, outcome in self._chain(
                item.chains[int(mark[1])], item.text, mark.start()
            ):
                if is_in_words:
                    outcome = outcome.excused("its right side may be partly in words")
                yield equation, outcome
        self.scope.end_sentence()

    def _take_in(self, sentence: Sentence) -> str:
        """Note what the words say; return those that were not declarations."""
        text, section, line = sentence.text, self.scope.here, self.line_of(sentence.start)
        section.solving |= cues.seeks_optimum(self._without_definitions(sentence))
        section.constraining |= cues.constrains(text)
        section.thin |= factors.says_thin(text)
        section.simple |= cues.says_simple_regression(text)
        for doubt in cues.settings(text):
            self.scope.doubt(doubt)
        for match in _ROW_OF_X.finditer(text):
            written = _tokens_at(match[1] or match[2], sentence)
            if sorted(token.kind for token in written) == ["NAME", "PRIME", "SUB"]:
                self.scope.rows = "column"
        factorisation = self.factorisation if factors.reopen(self.factorisation, text) else None
        rest = declare(text, self.scope, line)
        section.remarks |= remarks_in(rest)
        if factorisation:
            factors.factorise(replace(factorisation, words=f"{factorisation.words} {text}"))
        for match in _NAMED_IN_WORDS.finditer(text):
            self._name(match["name"], _tokens_at(match["body"], sentence), line)
        for match in _STATED_MOMENTS.finditer(text):
            moments = {m: _tokens_at(match[m], sentence) for m in ("E", "Var") if match[m]}
            self._moments(tokenize(pieces(match["subject"])), moments, line)
        for match in _APART_FROM_ERRORS.finditer(text):
            sides = (tokenize(pieces(each)) for each in (f"Cov({_braced(match[1])}, ε)", "0"))
            self._suppose(next(sides), next(sides), line)
        return rest

    def _without_definitions(self, sentence: Sentence) -> str:
        """ "Setting Z = ..." solves nothing, if Z is new."""

        def kept(mark: re.Match[str]) -> str:
            name = name_in(sentence.chains[int(mark[1])].sides[0])
            return "" if is_new(name, self.scope) else mark[0]

        return re.sub(r"[Ss]et(?:ting)? ⟦(\d+)⟧", kept, sentence.text)

    def _name(self, written: str, body: Tokens, line: int) -> None:
        """Take "P denotes the projection X(X'X)⁻¹X'" as if it said "let P = ..."."""
        name = tokenize(pieces(_braced(written)))
        known = self.scope.lookup(written)
        if known is None or known.origin == "customary" or known.line == line:
            equation = Equation(name, replace(body[0], kind="DEFINES"), body)
            self._step(equation, Cue.DEFINE, "", ends=(True, True))

    def _comes_first(self, sentence: Sentence, mark: re.Match[str]) -> bool:
        """In "ŷ = Ay, where A = ..." the definition is needed before its use."""
        name = name_in(sentence.chains[int(mark[1])].sides[0])
        entry = self.scope.lookup(name.key) if name else None
        is_open = is_new(name, self.scope) or (entry is not None and entry.origin != "notes")
        cue = cues.cue_for(sentence.text, mark.start())
        return cue is Cue.ASIDE and is_open and "where" in sentence.text[: mark.start()]

    def _chain(self, chain: Chain, text: str, place: int) -> Iterator[tuple[Equation, Outcome]]:
        cue = cues.cue_for(text, place)
        if cue is Cue.SUPPOSE and len(chain.signs) > LONGEST_HYPOTHESIS:
            cue = Cue.CLAIM
        continues = chain.sides[0] is self.last_side
        if not continues:
            self.choices, self.follows_derivative = {}, False
        self.last_side = chain.sides[-1]
        for i, sign in enumerate(chain.signs):
            equation = Equation(chain.sides[i], sign, chain.sides[i + 1])
            if sign.kind not in EQUALITIES:
                self._other_relation(equation)
                continue
            is_first, is_last = i == 0 and not continues, i + 1 == len(chain.signs)
            yield equation, self._step(equation, cue, text[:place], ends=(is_first, is_last))

    def _step(
        self, equation: Equation, cue: Cue, words: str, *, ends: tuple[bool, bool]
    ) -> Outcome:
        if equation.sign.kind == "LOST":
            return Outcome("not-read", "a blank line splits this formula: its = seems to be lost")
        if equation.sets_index:
            return Outcome("given", "the value of an index")
        cue = Cue.DEFINE if equation.sign.kind == "DEFINES" else cue
        line = self.line_of(equation.sign.start)
        try:
            link = self._link(equation, cue, line)
        except NotRead as error:
            return unread.outcome(equation, cue, self.scope, line) or Outcome(
                "not-read", str(error)
            )
        link = replace(link, words=words, sentence=self.sentence, condition=self.condition)
        link = replace(link, is_first=ends[0], is_last=ends[1])
        self.follows_derivative |= has_derivative(link.left.tree) or equation.sign.text == "set"
        outcome = roles.verdict_on(link, follows_derivative=self.follows_derivative)
        self.choices = outcome.choices
        self.scope.rows = self.scope.rows or outcome.rows
        if link.left.written == ["X"] and factors.has_usual_factors(link):
            self.factorisation = link
        return outcome

    def _link(self, equation: Equation, cue: Cue, line: int) -> Link:
        left, right = parse(equation.left), parse(equation.right)
        labels = equation.labelled_names
        if {"ε", "ε_i"} & labels and "e" not in self.scope.names:  # e cannot be the error as well
            self.scope.names["e"] = replace(standard()["e"], doubt="")
        for key in _letters_of_a_constraint(equation):
            if self.scope.lookup(key) is standard()[key]:
                shape: Shape = ("q", "k" if key == "C" else 1)
                letter = Letter((shape, *((size, 1) for size in self.scope.sizes if key == "λ")))
                self.scope.define(key, replace(guess(Name(key), is_vector=True), meaning=letter))
        has_entries = "matrix" in (tree.kind for side in (left, right) for tree in side.subtrees())
        self.scope.here.simple |= _is_simple_regression(labels) or (
            has_entries and any(token.kind == "SUM" for token in equation.right) and "x_i" in labels
        )
        self.scope.here.simple |= any(
            entry.simple for entry in map(self.scope.lookup, labels) if entry
        )
        is_simple = self.scope.is_simple and (has_entries or not _MULTIPLE & labels)
        view = View(self.scope, is_simple, self.choices)
        return Link(Side(left, view), Side(right, view), cue, line, self.latex_of(equation))

    def _other_relation(self, equation: Equation) -> None:
        """A law gives moments. Any other relation may restrict the letters in it."""
        line = self.line_of(equation.sign.start)
        is_law = equation.sign.text in (r"\sim", "∼")
        if is_law and (moments := _moments_of_law(equation.right)):
            self._moments(equation.left, moments, line)
        elif is_law or equation.sign.text in _RESTRICTIONS:
            letters = unread.own_letters(equation.left, self.scope)
            self.scope.doubt(Doubt(f"hatlab could not use what line {line} says", letters))

    def _moments(self, subject: Tokens, moments: Mapping[str, Tokens], line: int) -> None:
        """Take "z has mean μ" as if it said "suppose E(z) = μ"."""
        name = name_in(list(takewhile(lambda token: token.kind != "BAR", subject)))
        if name is None:
            return
        letters = unread.own_letters(subject[:1], self.scope)
        if name.letter == "β":
            self.scope.doubt(Doubt(f"line {line} makes β random", frozenset({MOMENTS})))
        elif letters or name.letter in ("ε", "y", "Y", "u"):
            for operator, value in moments.items():
                left = [*tokenize(pieces(f"{operator}(")), *subject, *tokenize(pieces(")"))]
                self._suppose(left, value, line)

    def _suppose(self, left: Tokens, right: Tokens, line: int) -> None:
        equation = Equation(left, replace(left[2], kind="EQUALS"), right)
        try:
            supposing.supposition(self._link(equation, Cue.SUPPOSE, line))
        except NotRead:
            unread.outcome(equation, Cue.SUPPOSE, self.scope, line)


def _braced(name: str) -> str:
    return re.sub(r"([_^])(.+)", r"\1{\2}", name)


def _is_simple_regression(labels: set[str]) -> bool:
    has_line = {"β_1", "β̂_1"} & labels and {"x_i", "X_i", "x̄", "x_0"} & labels
    return bool({"Sxx", "Sxy", "S_xx", "S_xy"} & labels or (has_line and not _MULTIPLE & labels))


def _letters_of_a_constraint(equation: Equation) -> Iterator[str]:
    """In λ′(Cβ − d), λ is not the penalty of ridge, and C is not (X′X)⁻¹."""
    for token, after in pairwise([*equation.left, *equation.right]):
        is_multiplier = token.text == "λ" and after.kind == "PRIME"
        if token.kind == "NAME" and (is_multiplier or (token.text, after.text) == ("C", "β")):
            yield token.text


def _moments_of_law(law: Tokens) -> dict[str, Tokens]:
    """The two arguments of N(mean, covariance)."""
    kinds = [token.kind for token in law]
    if "OPEN" not in kinds or kinds.count("COMMA") != 1 or kinds[-1] != "CLOSE":
        return {}
    opening, comma = kinds.index("OPEN"), kinds.index("COMMA")
    if opening and not any(token.text in ("N", "Normal", "MVN") for token in law[:opening]):
        return {}
    return {"E": law[opening + 1 : comma], "Var": law[comma + 1 : -1]}


def _tokens_at(mark: str, sentence: Sentence) -> Tokens:
    if mark[0] == "⟬":
        return sentence.chains[int(mark[1:-1])].sides[0]
    return tokenize(pieces("0" if mark == "zero" else mark[1:-1]))
