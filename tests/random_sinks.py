"""Valid heat sinks of every kind and size. The benchmark uses these too."""

from contextlib import suppress
from itertools import islice

import numpy as np
from pydantic import ValidationError

from coolfront.physics.heat_sink import HeatSink


def random_sinks(count, seed=0):
    return islice(_endless(np.random.default_rng(seed)), count)


def _endless(rng):
    def between(low, high):
        return float(low * (high / low) ** rng.random())

    while True:
        length, width, height = between(0.01, 0.5), between(0.01, 0.5), between(0.002, 0.12)
        inputs = {"base_length": length, "base_width": width, "fin_height": height}
        own = {"density": 2000, "conductivity": between(0.2, 2000), "heat_capacity": 800}
        inputs |= {
            "base_thickness": between(3e-4, 0.03),
            "power": between(300, 1e5) * length * width,
        }
        inputs["material"] = ["aluminium", "copper", "aluminium", own][rng.integers(4)]
        inputs |= {"inlet_temperature": rng.uniform(-60, 100), "altitude": between(1, 2e4)}
        if rng.random() < 0.4:
            pitch = (diameter := between(5e-4, 0.01)) * between(1.1, 4.5)
            inputs |= {"fin_shape": "pin", "pin_diameter": diameter, "pin_pitch": pitch}
            inputs["pin_layout"] = str(rng.choice(["inline", "staggered"]))
            inputs["row_pitch"] = pitch * between(0.6, 1.6) if rng.random() < 0.3 else None
        else:
            inputs |= {"fins": round(between(2, 200)), "fin_thickness": between(1e-4, 0.005)}
        for name in ("top_clearance", "side_clearance"):
            inputs[name] = between(1e-5, 0.2) * (rng.random() < 0.4)
        flow = (speed := between(0.02, 40)) * width * height
        curve = np.c_[
            np.linspace(0, flow, 6),
            between(2, 800) * np.linspace(1, 0, 6) * rng.uniform(0.7, 1.3, 6),
        ]
        flows = [{}, {"air_velocity": speed}, {"air_flow": flow}, {"fan_curve": curve.tolist()}]
        inputs |= flows[rng.integers(4)] | {"emissivity": rng.choice([0, 0.1, 1])}
        inputs["heat_sources"] = []
        for _ in range(rng.integers(3)):
            sides = np.array([length, width]) * [between(0.02, 1), between(0.02, 1)]
            sizes = *(sides / 2 + rng.random(2) * ([length, width] - sides)), *sides
            source = {
                n: f"{x} m" for n, x in zip(("x", "y", "length", "width"), sizes, strict=True)
            }
            inputs["heat_sources"].append(source | {"power": inputs["power"] * rng.random()})
        with suppress(ValidationError):
            yield HeatSink(**inputs)
