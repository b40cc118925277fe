import json
from pathlib import Path

w = json.loads(Path("design.json").read_text())["w"]
power = json.loads(Path("../../../load.json").read_text())["power"]
results = {"t_max": 25 + 0.6 * power / w**0.5, "dp": 20 * w**1.5}
Path("results.json").write_text(json.dumps(results))
