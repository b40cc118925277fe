"""Asking a person at a terminal for the goals and limits of a drafted study."""

import sys

from rich.console import Console
from rich.prompt import Prompt

from coolfront.errors import InputError
from coolfront.study.draft import Draft


def interview(draft: Draft) -> None:
    console = Console(file=sys.stderr, markup=False, highlight=False, emoji=False)
    console.print("Variables: " + ", ".join(column.name for column in draft.guess.variables))
    for column in draft.guess.responses:
        console.print(f"\n{column.name} {f'[{column.unit}]' * bool(column.unit)}", style="bold")
        while True:
            try:
                goal = Prompt.ask(
                    "  goal", choices=["min", "max", "none"], default="none", console=console
                )
                limits = Prompt.ask("  limits, such as <= 50 (Enter for none)", console=console)
                draft.aims[column].clear()
                for limit in filter(str.strip, limits.split(" and ")):
                    draft.set_limit(column, limit)
                if goal != "none":
                    draft.set_goal(column, goal)
                break
            except InputError as error:
                console.print(f"  {error}", style="yellow")
