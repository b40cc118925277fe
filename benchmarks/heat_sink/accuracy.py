"""The heat sink against measurements and OpenFOAM; its speed; and its failures on random sinks.

python benchmarks/heat_sink/accuracy.py
"""

import csv
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

TESTS = Path(__file__).parents[2] / "tests"
sys.path += [str(TESTS), str(TESTS / "physics")]
from random_sinks import random_sinks  # noqa: E402
from test_heat_sink_use import DATA, measured_sink  # noqa: E402

from coolfront import SolverError  # noqa: E402
from coolfront.physics import cold_plate  # noqa: E402
from coolfront.physics.heat_sink import MODEL, HeatSink, solve  # noqa: E402

NAMES = ("resistance", "pressure_drop")


def milliseconds(work, *given) -> float:
    started = time.process_time()
    work(*given)
    return 1e3 * (time.process_time() - started)


def judge(sink) -> None:
    MODEL.accuracy(sink.model_dump(), found := solve(sink).outputs)
    assert np.isfinite(list(found.values())).all()
    assert found["energy_error"] < 1e-5


if __name__ == "__main__":
    threadpool_limits(1)
    for name in NAMES:
        rows = np.loadtxt(DATA / f"plate_fin_{name}.csv", delimiter=",", skiprows=1)
        errors = np.array([100 * (measured_sink(re_)[0][name] / x - 1) for re_, x in rows])
        print(f"measured {name}, %: {errors.round(1)}, mean {np.abs(errors).mean():.1f}")
    print("| run | Re | bypass | resistance, % | pressure drop, % |")
    for row in csv.DictReader((DATA / "heat_sink_openfoam.csv").read_text().splitlines()):
        found = solve(HeatSink(**json.loads(row["inputs"]))).outputs
        errors = " | ".join(f"{100 * (found[n] / float(row[n]) - 1):+.1f}" for n in NAMES)
        print(f"| {row['run']} | {found['reynolds']:,.0f} | {found['bypass']:.2f} | {errors} |")
    times, failures = [], Counter()
    for sink in random_sinks(10_000):
        try:
            times.append(milliseconds(judge, sink))
        except SolverError as error:  # any other error ends the benchmark
            cause = str(error).removeprefix("The model has no basis for this design. ")
            failures[re.split(r"[-\d]", cause)[0][:40]] += 1
    peer = min(milliseconds(cold_plate.solve, cold_plate.ColdPlate()) for _ in range(3))
    typical, slow, slowest = np.quantile(times, [0.5, 0.99, 1])
    print(f"{len(times)} solved in {typical:.1f} ms, 99 % in {slow:.0f}, all in {slowest:.0f}")
    print(f"The default cold plate takes {peer:.0f} ms, {peer / typical:.0f} times the median.")
    print(*(f"{count} {cause}" for cause, count in failures.most_common()), sep="\n")
