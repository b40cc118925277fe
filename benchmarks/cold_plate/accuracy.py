"""The cold plate against stored CFD and published runs: `python benchmarks/cold_plate/accuracy.py`.

It prints the tables of docs/cold-plate-validation.md, in about 20 CPU seconds.
"""

import csv
from collections import defaultdict

import numpy as np
from common import (
    CFD_TABLES,
    ROOT,
    WATER,
    Row,
    case_of,
    errors,
    errors_over_bands,
    read,
    share_errors,
)
from threadpoolctl import threadpool_limits

from coolfront.physics.cold_plate import ColdPlate, solve
from coolfront.physics.cold_plate.validity import regime

PUBLISHED = ROOT / "src" / "coolfront" / "examples" / "auv" / "runs.csv"


def validation() -> None:
    print(
        "| run | layout | passes | channel | plate | coolant | Re | peak rise | mean rise | drop |"
    )
    for row in read("cold_plate_openfoam.csv", "validation"):
        case = case_of(row)
        solution = solve(case)
        found = [float(row["t_max"]) - 25, float(row["t_mean"]) - 25, float(row["pressure_drop"])]
        pairs = zip(found, errors(row, solution), strict=True)
        print(
            *("", row["run"], case.layout, case.passes),
            millimetres(case.channel_width, case.channel_height),
            millimetres(case.plate_length, case.plate_width, case.plate_thickness),
            "water" if float(row["density"]) == WATER["density"] else "glycol",
            f"{solution.outputs['reynolds']:.0f}",
            *(f"{value:.1f} ({100 * error:+.1f})" for value, error in pairs),
            sep=" | ",
            end=" |\n",
        )


def millimetres(*sizes: float) -> str:
    return " × ".join(f"{1e3 * size:g}" for size in sizes)


def summary(table: str) -> None:
    print(f"\n{table}: rms (worst) error in %: peak rise, mean rise, drop, a pass's share, coolest")
    rows = [row for row in read(table) if row["role"] != "failed"]
    for role in dict.fromkeys(row["role"] for row in rows):
        found = 100 * np.array([all_errors(row) for row in rows if row["role"] == role])
        spread = zip(np.sqrt(np.mean(found**2, axis=0)), np.abs(found).max(axis=0), strict=True)
        print(f"{role:12}{len(found):3}", *(f"{rms:6.1f} ({worst:4.1f})" for rms, worst in spread))


def all_errors(row: Row) -> list[float]:
    solution = solve(case_of(row))
    coolest = (solution.outputs["t_min"] - 25) / (float(row.get("t_min", "nan")) - 25) - 1
    return [*errors(row, solution), np.abs(share_errors(row, solution)).max(), coolest]


def resolved() -> None:
    print(
        "\n| run | role | layout | passes | channel | Re | peak rise | mean rise | drop | share |"
    )
    for row in sorted(read("cold_plate_resolved.csv"), key=lambda row: (row["role"], row["run"])):
        solution = solve(case := case_of(row))
        worst = np.abs(share_errors(row, solution)).max() * case.passes if row["shares"] else 0
        print(
            *("", row["run"], row["role"], row["port_position"] or case.layout, case.passes),
            millimetres(case.channel_width, case.channel_height),
            f"{solution.outputs['reynolds']:,.0f}",
            *(f"{100 * error:+.1f}" for error in errors(row, solution)),
            f"{100 * worst:.0f}" if worst else "",
            sep=" | ",
            end=" |\n",
        )


def inside_the_bands() -> None:
    regime.GRAVITY = 0  # as in the CFD; buoyancy would only widen the bands
    ratios = defaultdict(list)
    for row in (row for table in CFD_TABLES for row in read(table)):
        if row["role"] not in ("failed", "coarse", "medium"):
            for name, ratio in errors_over_bands(row)[1].items():
                ratios[name, row["role"] == "fit"].append(ratio)
    print("\noutput, rows: inside their bands; the median and the worst error over the band")
    for (name, is_fitted), ratio in sorted(ratios.items()):
        rows, inside = "fitted" if is_fitted else "held out", sum(r <= 1 for r in ratio)
        print(f"{name}, {rows}: {inside} of {len(ratio)}; {np.median(ratio):.2f}, {max(ratio):.2f}")


def published_pressure_drops() -> None:
    print("\n| case | passes | width | velocity | published | model | error |")
    for row in csv.DictReader(PUBLISHED.read_text().splitlines()):
        passes, width, velocity = int(row["N"]), float(row["w [mm]"]), float(row["v [m/s]"])
        case = ColdPlate(
            passes=passes, channel_width=width / 1e3, inlet_velocity=velocity, coolant=WATER
        )
        theirs, ours = float(row["dp [Pa]"]), solve(case).outputs["pressure_drop"]
        print(
            f"| {row['case']} | {passes} | {width:g} | {velocity:g} | {theirs:.1f} | {ours:.1f} | "
            f"{100 * (ours / theirs - 1):+.1f} |"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        validation()
        summary("cold_plate_openfoam.csv")
        summary("cold_plate_cfd.csv")
        resolved()
        published_pressure_drops()
        inside_the_bands()
