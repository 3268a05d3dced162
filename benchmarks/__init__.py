"""Measurements of speed, memory and test strength. Run `python -m benchmarks --help`."""
