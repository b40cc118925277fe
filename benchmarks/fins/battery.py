"""CPU time and mesh error of the battery channel over the ranges of its study.

python benchmarks/fins/battery.py
"""

import time
from itertools import product

import numpy as np
from scipy.stats import qmc
from threadpoolctl import threadpool_limits

from coolfront.physics.battery_channel import BatteryChannel, solve

RANGES = {
    "reynolds": (250, 2000),
    "prandtl": (0.7, 7),
    "heat_generation": (0.1, 1),
    "coupling": (0.06, 0.1),
    "aspect_ratio": (10, 35),
    "spacing": (0.02, 0.14),
}
SUPPORTED = {
    "reynolds": (100, 2500),
    "prandtl": (0.05, 7),
    "coupling": (0.01, 1),
    "aspect_ratio": (5, 50),
    "spacing": (0.01, 0.2),
}
FIGURES = ("nusselt", "theta_max", "pressure_drop")


def main():
    designs = qmc.scale(qmc.Sobol(len(RANGES), rng=0).random(64), *np.array([*RANGES.values()]).T)
    solve(BatteryChannel())  # loads the modules
    seconds, imbalance, errors = [], [], []
    for number, design in enumerate(designs):
        case, started = (
            BatteryChannel(**dict(zip(RANGES, design, strict=True))),
            time.process_time(),
        )
        found = solve(case).outputs
        seconds.append(time.process_time() - started)
        imbalance.append(found["energy_error"])
        if number < 16:
            fine = solve(case, mesh_refinement=2).outputs
            errors.append([100 * abs(found[name] / fine[name] - 1) for name in FIGURES])
    print(f"{len(designs)} designs: CPU s mean {np.mean(seconds):.3f}, most {max(seconds):.3f}")
    print(f"worst energy_error {max(imbalance):.5f}")
    for name, error in zip(FIGURES, np.max(errors, axis=0), strict=True):
        print(f"{name}: within {error:.3f} % of the halved mesh on {len(errors)} designs")


def corners():
    worst = 0
    for design in product(*SUPPORTED.values()):
        case = BatteryChannel(**dict(zip(SUPPORTED, design, strict=True)))
        found, fine = (solve(case, mesh_refinement=k).outputs for k in (1, 2))
        worst = max(worst, *(100 * abs(found[name] / fine[name] - 1) for name in FIGURES))
    print(f"at the corners of the supported ranges: within {worst:.2f} % of the halved mesh")


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
        corners()
