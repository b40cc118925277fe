"""Faults planted in clean tables never change the pick without a caution."""

import numpy as np
import pytest
from studies import table_study, verdict_of

ATMOSPHERE = 101_325


def clean_study(rng):
    """Designs, with a temperature and a pressure drop of the kind that CFD gives, and the aims."""
    size = rng.integers(1, 4)
    count = rng.integers(size + 9, 20)
    strata = np.argsort(rng.random((count, size)), axis=0) + rng.random((count, size))
    designs = (1 + 3 * strata / count).round(3)
    powers = rng.uniform(0.2, 0.9, size) * rng.choice([-1, 1], size)
    rise = np.prod((designs / 2.3) ** -powers, axis=1)
    drop = np.prod((designs / 2.3) ** (powers * rng.uniform(0.5, 3, size)), axis=1)
    rise += rng.choice([0, 0.1]) * np.sin(designs @ rng.normal(size=size))
    noise = 1 + rng.choice([0, 0.01]) * rng.normal(size=(count, 2))
    results = (np.c_[20 * rise, 300 * drop] * noise + [25, 0]).round(3)
    highest = np.quantile(results, rng.uniform(0.6, 0.9), axis=0).round(1)
    aims = [
        ({"goal": "min"}, {"goal": "min"}),
        ({"goal": "min", "max": highest[0]}, {"goal": "min"}),
        ({"goal": "min"}, {"max": highest[1]}),
        ({"max": highest[0]}, {"goal": "min"}),
    ][rng.integers(4)]
    return designs, results, aims


def planted(rng, designs, results):
    """The results with up to a third of the rows spoilt in one or two ways, and those rows."""
    count = rng.integers(1, len(results) // 3 + 1)
    order = rng.permutation(len(results)) if rng.random() < 0.5 else np.argsort(designs[:, 0])
    spoilt = results.copy()
    for rows in np.array_split(order[:count], rng.integers(1, 3)):
        size = (len(rows), 2)
        faults = [
            np.zeros(size),
            np.full(size, -999.0),
            np.full(size, 10.0 ** rng.integers(5, 11)),
            -rng.uniform(300, 9000, size) * [1, 10],
            rng.choice([-1, 1], size) * 10 ** rng.uniform(7, 40, size),
            rng.uniform(1, 9, size) * [1e3, 1e6],
        ]
        columns = [[0], [1], [0, 1]][rng.integers(3)]
        spoilt[np.ix_(rows, columns)] = faults[rng.integers(len(faults))][:, columns]
    return spoilt, order[:count]


def verdict_on(folder, rows, designs, results, aims, side=None):
    names = [f"x{j}" for j in range(designs.shape[1])]
    entries = [f"variables.{name} = {{ range = [1, 4] }}" for name in names]
    for name, unit, aim in zip(("t", "dp"), ("degC", "Pa"), aims, strict=True):
        keys = [f'{k} = "{x}"' if k == "goal" else f"{k} = {x}" for k, x in aim.items()]
        entries.append(f'responses.{name} = {{ unit = "{unit}", {", ".join(keys)} }}')
    entries += ["responses.cpu = {}"] * (side is not None) + ["search.budget = 0\n"]
    side = side or [""] * len(designs)
    cells = [[f"R{n}", *designs[n].tolist(), *results[n].tolist(), side[n]] for n in rows]
    header = ",".join(["case", *names, "t", "dp", "cpu"])
    return verdict_of(table_study(folder, cells, header, entries="\n".join(entries)))


def trial(folder, seed):
    """The verdicts on the clean rows alone, and on all the rows."""
    rng = np.random.default_rng(seed)
    designs, results, aims = clean_study(rng)
    offset = rng.choice([0, ATMOSPHERE])
    spoilt, rows = planted(rng, designs, results + np.array([0, offset]))
    every = np.arange(len(designs))
    clean = verdict_on(folder / "clean", np.setdiff1d(every, rows), designs, results, aims)
    shifted = aims[0], {k: x + offset if k == "max" else x for k, x in aims[1].items()}
    side = [
        rng.choice(["", "#N/A", "see log", "0", "-999", "1e200", "26490"])
        if rng.random() < 1 / 3
        else rng.integers(300, 500)
        for _ in every
    ]
    return clean, verdict_on(folder, every, designs, spoilt, shifted, side)


def pick(verdict):
    return verdict.recommended and verdict.recommended.id


@pytest.mark.parametrize(
    "seeds",
    [range(20), pytest.param(range(1000, 1200), marks=pytest.mark.slow)],
    ids=["few", "many"],
)
@pytest.mark.timeout(1800)
def test_the_pick_is_that_of_the_clean_rows_or_there_is_a_caution(tmp_path, seeds):
    verdicts = {seed: trial(tmp_path / str(seed), seed) for seed in seeds}
    moved = [seed for seed, (clean, all_rows) in verdicts.items() if pick(clean) != pick(all_rows)]
    assert [seed for seed in moved if not verdicts[seed][1].cautions] == []
    assert len(moved) <= 0.1 * len(seeds)  # a caution on everything would pass the first
    assert sum(bool(clean.cautions) for clean, _ in verdicts.values()) <= 0.05 * len(seeds)
