"""The local page: a study in a browser, on the same file, store and `Study` as the commands."""
