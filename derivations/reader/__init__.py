"""Read a derivation as people write it, and ask the kernel about each step.

A document passes through `scanning` (where the mathematics is), `tokens` (one spelling for
each thing), `chains` and `sentences` (what stands on each side of an `=`, and the words
around it), `syntax` (the grammar), `translation` (kernel expressions) and `roles` (is this
`=` a definition, a hypothesis or a claim?). `document.check_text` runs them in turn.
"""
