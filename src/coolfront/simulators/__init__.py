"""The ways to turn a design into results, and the processes that do it."""
