"""The process that runs a student's Python. It sees inputs, and never an expected answer.

Nothing here may import the rest of `grading` but for `grading.confinement`. The requests and
replies are described in `grading.session`.
"""
