"""The exceptions that users are meant to read."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A file or setting that the user must change. The message names the place and the cause."""


class NoModelError(InputError):
    """The data supports no model: too few injuries, or no pass at the gate."""

    STATUS = 3  # of the command


def suggest(name: str, known: Iterable[str]) -> str:
    """A sentence that points from a wrong name to the right ones."""
    known = list(known)
    if close := get_close_matches(name, known, n=1, cutoff=0.8):
        return f"Did you mean {close[0]!r}?"
    return f"Choose from: {', '.join(known)}." if known else "There are none to choose from."
