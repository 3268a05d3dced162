"""The parts of `mutate_reference`."""
