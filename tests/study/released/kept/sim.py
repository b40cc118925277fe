import json
from pathlib import Path


def simulate(x):
    power = json.loads(Path("load.json").read_text())["power"]
    print(power)
    return {"t_max": 25 + 0.6 * power / x["w"] ** 0.5, "dp": 20 * x["w"] ** 1.5}
