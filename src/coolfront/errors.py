"""The failures that coolfront reports by name. Anything else is a bug."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class CoolfrontError(Exception):
    """A failure with a message written for the user."""


class InputError(CoolfrontError, ValueError):
    """Bad input. The message names the place, the cause and the fix."""


class EntryError(InputError):
    """Bad input at one entry of a study, such as ("variables", "width", "unit")."""

    def __init__(self, keys: tuple[str, ...], reason: str) -> None:
        super().__init__(f"{'.'.join(keys)}: {reason}")
        self.keys, self.reason = keys, reason


@contextmanager
def at_entry(*keys: str) -> Iterator[None]:
    """Lay any bad input found in this block at the door of one entry."""
    try:
        yield
    except InputError as error:
        raise EntryError(keys, str(error)) from error


@contextmanager
def under_entry(*keys: str) -> Iterator[None]:
    """The same, for a block whose errors may name a key within that entry."""
    try:
        yield
    except EntryError as error:
        raise EntryError(keys + error.keys, error.reason) from error
    except InputError as error:
        raise EntryError(keys, str(error)) from error


class SolverError(CoolfrontError):
    """A solver has no converged, physically right answer for this design."""


class UnreachableError(CoolfrontError):
    """A scheduler gave no answer, and may give one later. The message is its command's own."""


def nearest_hint(name: str, valid: Iterable[str]) -> str:
    """A sentence that points from a misspelt name to the valid ones."""
    by_folded = {option.casefold(): option for option in valid}
    if close := get_close_matches(name.casefold(), by_folded, n=1):
        return f"Did you mean '{by_folded[close[0]]}'?"
    if not by_folded:
        return "There is none to choose from."
    return f"Choose from: {', '.join(by_folded.values())}."
