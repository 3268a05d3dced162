"""Proofs that an inverse has some other form."""

from functools import reduce
from itertools import takewhile

from derivations import expressions as ex
from derivations.search.goals import Search
from derivations.search.relations import direct, equation, terms_of
from derivations.statements import Equal, Invertible
from derivations.trusted import algebra_rules as rules
from derivations.trusted.certificates import Certificate
from derivations.trusted.words import Word, product


def as_inverse(search: Search, goal: Equal) -> Certificate | None:
    """B⁻¹ = L follows from LB = I, as B⁻¹ − L = L(BB⁻¹ − I) − (LB − I)B⁻¹."""
    inverse, candidate = goal.parts
    if not isinstance(inverse, ex.Inverse):
        return None
    identity = ex.Identity(inverse.shape[0])
    right = search.by(rules.definition, Equal(inverse.of @ inverse, identity), inverse)
    left = right and search.prove(Equal(candidate @ inverse.of, identity))
    if not (right and left):
        return None
    by_right, by_left = (rules.difference(equation(each)) for each in (right, left))
    return direct(goal, [right, left], candidate @ by_right, -(by_left @ inverse))


def of_product(search: Search, inverse: ex.Inverse) -> Certificate | None:
    """(AMB)⁻¹ = B⁻¹M⁻¹A⁻¹, where the outer factors are assumed to be invertible."""
    invertible = {each.of for each in search.known(Invertible) if isinstance(each.of, ex.Symbol)}
    if inverse.is_scalar or not invertible or list(terms_of(inverse.of).values()) != [1]:
        return None
    [(loops, word)] = terms_of(inverse.of)

    def leading(letters: Word) -> Word:
        return tuple(takewhile(lambda each: each.expr in invertible, letters))

    front = leading(word)
    back = leading(word[len(front) :][::-1])[::-1]
    middle = word[len(front) : len(word) - len(back)]
    factors = [*((each,) for each in front), *[middle] * bool(middle), *((each,) for each in back)]
    if loops or len(factors) < 2:
        return None
    inverses = (product(factor).inv for factor in reversed(factors))
    return as_inverse(search, Equal(inverse, reduce(ex.Product, inverses)))
