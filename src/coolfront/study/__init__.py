"""A study: its file, its store, the loop that runs it, and its verdict."""
