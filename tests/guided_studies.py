"""The small plate of `studies`, with cheap models of it."""

from studies import SECTIONS, plate

from coolfront import Study


def rough(inputs):
    """A correlation with wrong factors and exponents."""
    width, speed, power = inputs["width"], inputs["speed"], inputs["power"]
    return {"t_max": 25 + 0.36 * power / (width * speed) ** 0.55, "dp": 700 * speed**1.8 / width}


def backwards(inputs):
    return rough(inputs | {"width": 10 - inputs["width"], "speed": 0.1 / inputs["speed"]})


def exact(inputs):
    return plate(inputs["width"], inputs["speed"], inputs["power"])


def guided(folder, guides, budget=4, **sections):
    """A guide that is a function gets a budget of 16."""
    guides = {n: {"python": g, "budget": 16} if callable(g) else g for n, g in guides.items()}
    given = SECTIONS | {"simulator": exact, "search": {"budget": budget}, "guides": guides}
    return Study.create(folder / "results", **(given | sections))


def solves_of(study, source):
    return sorted(path.name for path in study.out.glob(f"{source}/*"))
