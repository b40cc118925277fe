"""The model as one C file, which needs only the C library."""

import re
from collections.abc import Iterable
from functools import cache
from unicodedata import normalize

from jinja2 import Environment, PackageLoader, StrictUndefined

from coolfront.surrogates.export.c_code import Body, Tables
from coolfront.surrogates.export.description import Description, unique

_LONGEST_IDENTIFIER = 40
# In doubles: 64 kB, which a thread's stack has to spare.
_MOST_ON_THE_STACK = 8192


def c_source(description: Description, name: str) -> str:
    """`name` is an `identifier`, with which all of the file's public names begin."""
    tables, count = Tables(name), len(description.outputs)
    targets = [f"{array}[{n}]" for array in ("values", "low", "high") for n in range(count)]
    bodies = {
        "values": Body(tables, targets[:count], description.values),
        "forecast": Body(tables, targets, description.everything),
        "extrapolates": Body(tables, ["*beyond"], [description.extrapolates]),
    }
    inputs = identifiers(each.name for each in description.inputs)
    options = [
        (own, place, choice)
        for own, each in zip(inputs, description.inputs, strict=True)
        for place, choice in enumerate(each.variable.choices or (), start=1)
    ]
    constants = identifiers(f"{own}_{choice}" for own, _, choice in options)
    return rendered(
        "model.c.j2",
        name=name,
        description=description,
        inputs=zip(inputs, description.inputs, strict=True),
        outputs=zip(
            identifiers(o.key for o in description.outputs), description.outputs, strict=True
        ),
        choices=[
            (constant, place, text)
            for constant, (_, place, text) in zip(constants, options, strict=True)
        ],
        tables=tables.declarations,
        bodies=bodies,
        most_on_the_stack=_MOST_ON_THE_STACK,
    )


def identifier(text: str) -> str:
    """Accents are dropped, and a letter of another script becomes its code point."""
    plain = normalize("NFKD", text.replace("@", "_at_").replace("Δ", "d"))
    letters = (x if x.isascii() else f"u{ord(x):x}" * x.isalnum() for x in plain)
    word = re.sub(r"\W+", "_", "".join(letters)).strip("_")[:_LONGEST_IDENTIFIER]
    return word if word[:1].isalpha() else f"x{word}"


def identifiers(given: Iterable[str]) -> list[str]:
    """A name that is an identifier already keeps its spelling."""
    names, found = list(given), dict[int, str]()
    for place in sorted(range(len(names)), key=lambda n: identifier(names[n]) != names[n]):
        found[place] = unique(identifier(names[place]), found.values())
    return [found[place] for place in range(len(names))]


def rendered(template: str, **values: object) -> str:
    return _templates().get_template(template).render(**values)


def _in_a_comment(text: str) -> str:
    """With nothing that ends a comment, starts one, joins lines or makes a trigraph."""
    plain = "".join(x if x.isprintable() else f"<U+{ord(x):04X}>" for x in str(text))
    return re.sub(r"(?<=\*)(?=/)|(?<=/)(?=\*)|(?<=\?)(?=\?)", " ", plain).replace("\\", "<U+005C>")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("coolfront.surrogates.export", "template"),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["comment"] = _in_a_comment
    return templates
