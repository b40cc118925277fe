"""The built-in solvers. Each works on its own, without a study."""
