"""The tactic for each kind of statement."""

from derivations import statements as st
from derivations.search import equations, laws, ranks, signs
from derivations.search.goals import Tactic

TACTICS: dict[type[st.Statement], Tactic] = {
    st.Equal: equations.equal,
    st.Order: signs.order,
    st.Invertible: ranks.invertible,
    st.Triangular: lambda search, goal: iter(()),  # it can only be assumed
    st.InSpan: ranks.in_span,
    st.Eigenvalues: ranks.eigenvalues,
    st.Distributed: laws.distributed,
    st.Independent: laws.independent,
    st.Covers: laws.covers,
}
