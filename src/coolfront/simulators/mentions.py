"""The paths that a shell script, a journal or a file of settings mentions."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

# Stands in a path for a piece that is only known when the script runs.
UNKNOWN = "\0"

_COMMENT = re.compile(r"^\s*(#(?!include)|::|rem\s|;).*|\s#\s.*", re.MULTILINE | re.IGNORECASE)
_SUBSTITUTION = re.compile(r"\$\(([^()]*)\)|`([^`]*)`")
_ASSIGNMENT = re.compile(r"\s*(?:export |local |readonly |set )?(\w+)=((?:\"[^\"]*\"|\S)*)\s*")
_VARIABLE = re.compile(r"\$\{(\w*)[^}]*\}|\$(\w+)|%~\w*\d|%(\w+)%")
_TOKEN = re.compile(r""">>|>|\|\|?|&&|;|(?:"[^"]*"|'[^']*'|[^\s<>|;&])+""")
_WORD = re.compile(r"[^\s\"'=,;:()<>\[\]{}|&@]+")
_INPUT = re.compile(r"\{\{ *([A-Za-z_][\w-]*) *\}\}")
_READS_NOTHING = ("[", "[[", "test", "touch", "rm", "mkdir", "cd")
_KEYWORDS = ("if", "elif", "while", "until", "then", "do", "else", "!")


class Mention(NamedTuple):
    """`path` may hold `*`, UNKNOWN, and an input's name between two `^`.

    A path that a module only `define`s may be read by another that imports it.
    """

    path: str
    use: Literal["read", "write", "append", "probe", "define"] = "read"


def input_named(name: str) -> str:
    return f"^{name}^"


def words_in(text: str) -> list[str]:
    """The text itself, which may be a name with spaces, and whatever in it may be a path."""
    text = _INPUT.sub(r"^\1^", text)
    return [text, *_WORD.findall(text)]


def shell_mentions(script: str) -> Iterator[Mention]:
    lines = _COMMENT.sub("", _INPUT.sub(r"^\1^", script)).splitlines()
    variables: dict[str, str] = {}
    for line in lines:
        while inner := _SUBSTITUTION.search(line):
            lines.append(inner[1] or inner[2] or "")
            line = line.replace(inner[0], UNKNOWN)
        line = _VARIABLE.sub(lambda m: variables.get(m[1] or m[2] or m[3], UNKNOWN), line)
        if assigned := _ASSIGNMENT.fullmatch(line):
            name, value = assigned[1], assigned[2].replace('"', "")
            # One that is set twice, or is left for another program, may be read anywhere.
            if name in variables or not re.search(rf"[$%]\{{?{name}\b", script):
                yield from map(Mention, words_in(value) + words_in(variables.get(name, "")))
            variables[name] = value[:1000]
        else:
            yield from _line_mentions(_TOKEN.findall(line))


def _line_mentions(tokens: list[str]) -> Iterator[Mention]:
    is_passed_on = any(token in (">", ">>", "|") for token in tokens) and "2" not in tokens
    program, previous = "", ""
    for token in tokens:
        word = re.sub("[\"']", "", token)
        if token in ("|", "||", "&&", ";"):
            program = ""
        elif previous in (">", ">>") or program == "tee":
            yield Mention(word, "append" if previous in (">>", "-a") else "write")
        elif program in _READS_NOTHING or (program == "echo" and not is_passed_on):
            yield Mention(word, "probe")
        elif previous == "-m":
            yield Mention(word.replace(".", "/") + ".py")
        else:
            yield from map(Mention, words_in(word) + words_in(token)[1:])
            program = program or ("" if word in _KEYWORDS else word)
        previous = token
