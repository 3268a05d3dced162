"""The part that must be right: only `checker.check` can call a statement proved."""
