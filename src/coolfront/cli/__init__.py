"""The `coolfront` command."""

from coolfront.cli.commands import main

__all__ = ["main"]
