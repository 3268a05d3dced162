"""One module for each command: its options, and a thin call to the function of its name."""
