"""The algebra: statements, a prover, its certificate checker and exact counterexamples."""
