"""Problems that are not power laws, and rough forms of thermal ones. A failed run gives NaN."""

from dataclasses import replace
from hashlib import sha256

import numpy as np
from pymoo.problems import get_problem
from thermal_problems import PROBLEMS as THERMAL
from thermal_problems import Problem, Variable


def real(name, low, high, log=False):
    return Variable(name, "continuous", bounds=(float(low), float(high)), log=log)


def from_pymoo(name):
    """pymoo states every limit as g <= 0, so these responses change sign."""
    source = get_problem(name)
    variables = tuple(real(f"x{j}", source.xl[j], source.xu[j]) for j in range(source.n_var))
    goals = tuple(f"f{j}" for j in range(source.n_obj))
    limits = [f"g{j}" for j in range(source.n_ieq_constr)]

    def evaluate(x):
        rows = np.column_stack([x[variable.name] for variable in variables])
        with np.errstate(all="ignore"):  # a bar of no thickness is a failed run
            values = np.hstack(source.evaluate(rows, return_values_of=["F", "G"]))
        return dict(zip([*goals, *limits], values.T, strict=True))

    return Problem(name, variables, goals, dict.fromkeys(limits, 0.0), evaluate)


def disc_brake(x):
    """Ray and Liew (2002), with a whole number of friction surfaces."""
    inner, outer, force, surfaces = x["inner"], x["outer"] + 1e-9, x["force"], x["surfaces"]
    squares, cubes = outer**2 - inner**2, outer**3 - inner**3
    return {
        "mass": 4.9e-5 * squares * (surfaces - 1),
        "time": 9.82e6 * squares / (force * surfaces * cubes),
        "narrowness": 20 - (outer - inner),
        "pressure": force / (3.14 * squares),
        "heating": 2.22e-3 * force * cubes / squares**2,
        "weakness": 900 - 2.66e-2 * force * surfaces * cubes / squares,
    }


def branin_currin(x):
    """With the disc constraint of Gelbart, Snoek and Adams (2014)."""
    u, v = x["u"], x["v"]
    a, b = 15 * u - 5, 15 * v
    valley = (b - 5.1 / (4 * np.pi**2) * a**2 + 5 / np.pi * a - 6) ** 2
    ratio = np.polyval([2300, 1900, 2092, 60], u) / np.polyval([100, 500, 4, 20], u)
    return {
        "branin": valley + 10 * (1 - 1 / (8 * np.pi)) * np.cos(a) + 10,
        "currin": (1 - np.exp(-1 / (2 * np.maximum(v, 1e-9)))) * ratio,
        "disc": (a - 2.5) ** 2 + (b - 7.5) ** 2,
    }


def hot_spot(x):
    """Two branches share a flow and a plate, and the hotter of their chips sets the result."""
    split, flow, width = x["split"], x["flow"], x["width"]
    first, second = split * flow, (1 - split) * flow
    rises = (
        200 * (0.02 / first + 0.035 * (width / first) ** 0.6),
        120 * (0.02 / second + 0.035 * ((3 - width) / second) ** 0.6) + 5 * first,
    )
    drop = np.maximum(first**1.8 / width**2, second**1.8 / (3 - width) ** 2)
    return {"t_max": 25 + np.maximum(*rises), "pump": flow * drop}


def noisy(problem):
    """1 % of each result, or of its rise above 25 °C, fixed by the design as a mesh's error is."""

    def evaluate(x):
        results = problem.evaluate_many(x)
        seeds = [
            sha256(repr(np.array(row).tolist()).encode()).digest()
            for row in zip(*x.values(), strict=True)
        ]
        errors = [np.random.default_rng(list(seed)).normal(0, 0.01, len(results)) for seed in seeds]
        bases = {name: 25 * name.endswith("_c") for name in results}
        return {
            name: values + (values - bases[name]) * error
            for (name, values), error in zip(results.items(), np.transpose(errors), strict=True)
        }

    return replace(problem, name="noisy", evaluate_many=evaluate)


def failing(problem):
    """Meshing fails for deep, narrow channels: a fifth of the space, and the best designs."""

    def evaluate(x):
        fails = x["depth_um"] / x["width_um"] > 5.5
        return {
            n: np.where(fails, np.nan, values) for n, values in problem.evaluate_many(x).items()
        }

    return replace(problem, name="failing", evaluate_many=evaluate)


def hot_area(x):
    """A jet on a heated face. The area above 60 °C is 0 for most designs, and then grows fast."""
    film = 900 * x["speed"] ** 0.7 / x["nozzle"] ** 0.3 * (1 - 0.02 * (x["height"] - 5) ** 2)
    reach = 9 * x["nozzle"] ** 0.5 * x["height"] ** 0.25
    radii = np.linspace(0.25, 19.75, 40)[:, None]
    rise = 4e4 / film * (1 + (radii / reach) ** 2) ** 0.5
    share = np.clip((rise - 35) / 2, 0, 1)
    return {
        "t_mean": 25 + np.average(rise, 0, radii.ravel()),
        "pump": x["speed"] ** 3 * x["nozzle"] ** 2,
        "area": np.average(share, 0, radii.ravel()),
    }


def overshoot(x):
    """The plate fin, with its excess over 45 °C as a goal in place of its temperature."""
    results = THERMAL["plate_fin"].evaluate_many(x)
    return results | {"excess": np.maximum(results["t_base_c"] - 45, 0)}


def dry_out(x):
    """A heat pipe, whose resistance is all but flat until the wick dries out."""
    capacity = 55 * x["wick"] ** 0.8 * x["diameter"] / 6 * (x["pores"] / 50) ** 0.3
    wet = 0.9 / x["diameter"] + 0.08 * x["wick"]
    return {
        "t_max": 25 + 40 * wet + 25 * np.logaddexp(0, 25 * (40 / capacity - 1)) / 10,
        "mass": x["diameter"] * (1 + 2.5 * x["wick"]) * (1 + 0.2 * (x["pores"] / 50 - 1) ** 2),
    }


def i_beam(x):
    """Hajela and Shih (1990), in cm and kN."""
    height, width, web, flange = x["height"], x["width"], x["web"], x["flange"]
    clear = height - 2 * flange
    stiffness = web * clear**3 + 2 * width * flange * (4 * flange**2 + 3 * height * clear)
    sideways = clear * web**3 + 2 * flange * width**3
    return {
        "area": 2 * width * flange + web * clear,
        "deflection": 60_000 / stiffness,
        "stress": 180_000 * height / stiffness + 15_000 * width / sideways,
    }


# Factors on the film, the friction and the price.
EXCHANGERS = {"plain": (1, 1, 1), "ribbed": (1.9, 3.2, 1.25), "twisted": (1.4, 1.7, 1.6)}


def exchanger(x):
    """Water in tubes takes 20 kW from a condensing vapour."""
    film, friction, price = np.transpose([EXCHANGERS[kind] for kind in x["kind"]])
    speed, area = x["flow"] / (0.08 * x["tubes"]), 0.031 * x["tubes"] * x["length"]
    transfer_units = area / (1 / (4.5 * film * speed**0.8) + 0.15) / (4.18 * x["flow"])
    dp = 0.5 * speed**2 * (3 * friction * x["length"] / speed**0.25 + 2)
    return {
        "approach": 20 / (4.18 * x["flow"] * -np.expm1(-transfer_units)),
        "cost": 300 * price * area**0.7 + 40 * x["flow"] * (dp + 5),
        "dp": dp,
    }


def built_in_plate(x):
    from coolfront.physics.cold_plate import MODEL

    designs = zip(x["passes"], x["channel_width"], x["inlet_velocity"], strict=True)
    outputs = [
        MODEL.solve(MODEL.case(passes=int(n), channel_width=w / 1000, inlet_velocity=v)).outputs
        for n, w, v in designs
    ]
    return {
        name: np.array([o[name] for o in outputs]) for name in ("t_max", "t_spread", "pump_power")
    }


OTHERS = (
    Problem(
        "built_in_plate",
        (
            Variable("passes", "discrete", levels=(3, 5, 7)),
            real("channel_width", 4, 8),
            real("inlet_velocity", 0.05, 0.4, log=True),
        ),
        ("t_max", "pump_power"),
        {"t_max": 42.0, "t_spread": 9.0},
        built_in_plate,
    ),
    *map(from_pymoo, ("bnh", "osy", "welded_beam")),
    Problem(
        "disc_brake",
        (
            real("inner", 55, 80),
            real("outer", 75, 110),
            real("force", 1000, 3000),
            Variable("surfaces", "discrete", levels=tuple(range(11, 21))),
        ),
        ("mass", "time"),
        {"narrowness": 0.0, "pressure": 0.4, "heating": 1.0, "weakness": 0.0},
        disc_brake,
    ),
    Problem(
        "branin_currin",
        (real("u", 0, 1), real("v", 0, 1)),
        ("branin", "currin"),
        {"disc": 50.0},
        branin_currin,
    ),
    noisy(THERMAL["plate_fin"]),
    failing(THERMAL["microchannel"]),
    Problem(
        "hot_spot",
        (real("split", 0.15, 0.85), real("flow", 0.5, 4, log=True), real("width", 0.6, 2.4)),
        ("t_max", "pump"),
        {"t_max": 45.0},
        hot_spot,
    ),
)

# The priors and the kernel were chosen without these.
UNSEEN = tuple(map(from_pymoo, ("srn", "tnk", "truss2d", "ctp1", "carside")))

# Each has a response that is flat, and then rises sharply.
KINKED = (
    Problem(
        "hot_area",
        (real("speed", 1, 10, log=True), real("nozzle", 0.5, 4), real("height", 1, 9)),
        ("t_mean", "pump"),
        {"area": 0.05},
        hot_area,
    ),
    Problem(
        "overshoot",
        THERMAL["plate_fin"].variables,
        ("excess", "fan_w"),
        {"excess": 10.0, "mass_g": 400.0},
        overshoot,
    ),
    Problem(
        "dry_out",
        (real("diameter", 4, 10), real("wick", 0.3, 1.2), real("pores", 20, 100)),
        ("t_max", "mass"),
        {"t_max": 45.0},
        dry_out,
    ),
)

# No choice in the search or the Gaussian process has looked at these, apart from the ablations.
FRESH = (
    Problem(
        "i_beam",
        (
            real("height", 10, 80),
            real("width", 10, 50),
            real("web", 0.9, 5),
            real("flange", 0.9, 5),
        ),
        ("area", "deflection"),
        {"stress": 16.0},
        i_beam,
    ),
    Problem(
        "exchanger",
        (
            real("tubes", 10, 120, log=True),
            real("length", 0.3, 2.5),
            real("flow", 0.2, 3, log=True),
            Variable("kind", "categorical", levels=tuple(EXCHANGERS)),
        ),
        ("approach", "cost"),
        {"dp": 30.0, "approach": 25.0},
        exchanger,
    ),
    from_pymoo("kursawe"),
)
