"""What coolfront adds to each run, and what a second worker gains, beside a bare process pool.

python benchmarks/overhead.py [RUNS]
"""

import sqlite3
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

STUDY = """
[variables]
a = {{ range = [0, 1] }}
b = {{ range = [0, 1] }}
[responses]
y = {{ goal = "min" }}
[simulator]
python = "sim.py:simulate"
[search]
strategy = "sample"
budget = {runs}
"""
FUNCTION = """
import time
def simulate(inputs):
    time.sleep({seconds})
    return dict(y=inputs["a"] + inputs["b"] ** 2)
"""
LONG_RUNS = 100


def with_coolfront(runs: int, seconds: float, workers: int) -> float:
    """Wall time of the whole command, start-up and verdict included."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "study.toml").write_text(STUDY.format(runs=runs))
        Path(folder, "sim.py").write_text(FUNCTION.format(seconds=seconds))
        command = [sys.executable, "-m", "coolfront", "run", "study.toml", f"--workers={workers}"]
        started = time.perf_counter()
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        return time.perf_counter() - started


def with_a_pool(runs: int, seconds: float, workers: int) -> float:
    """The least that keeps each result: a process pool, and one SQLite commit a run."""
    started = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(sqlite3.connect(Path(folder, "runs.db"), isolation_level=None)) as store,
        ProcessPoolExecutor(workers) as pool,
    ):
        store.execute("CREATE TABLE runs (result)")
        for result in pool.map(time.sleep, [seconds] * runs):
            store.execute("INSERT INTO runs VALUES (?)", [result])
    return time.perf_counter() - started


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 10_000
    own, peer = (1e3 * timed(count, 0, 1) / count for timed in (with_coolfront, with_a_pool))
    print(f"{count} trivial runs: {own:.1f} ms each, {own / peer:.1f} times a pool's {peer:.1f} ms")
    own, peer = (t(LONG_RUNS, 1, 1) / t(LONG_RUNS, 1, 2) for t in (with_coolfront, with_a_pool))
    print(f"{LONG_RUNS} runs of 1 s: two workers are {own:.2f} times as fast; a pool's, {peer:.2f}")
