"""`coolfront run` on large tables, beside one plain Gaussian-process fit by scikit-learn.

python benchmarks/large_tables.py [ROWS ...]
"""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

STUDY = """
[variables]
a = { range = [1, 2] }
b = { range = [1, 2] }
c = { range = [1, 2] }
d = { range = [1, 2] }
[responses]
t = { goal = "min", max = 45 }
spread = { max = 4 }
dp = { goal = "min" }
[data]
tables = ["runs.csv"]
"""


def table(rows: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    a, b, c, d = rng.uniform(1, 2, (4, rows))
    results = [25 + 40 / (a * b) + np.sin(3 * c), 5 / b + d / c, 90 * b**1.8 * a / d]
    return np.column_stack([a, b, c, d, *(results * rng.normal(1, 0.003, (3, rows)))])


def measure(rows: int) -> None:
    data = table(rows)
    with tempfile.TemporaryDirectory() as folder:
        np.savetxt(
            Path(folder, "runs.csv"), data, "%.6g", ",", header="a,b,c,d,t,spread,dp", comments=""
        )
        Path(folder, "study.toml").write_text(STUDY)
        command = [sys.executable, "-m", "coolfront", "run", "study.toml"]
        process = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("coolfront failed")
    kernel = ConstantKernel() * Matern(np.ones(4), nu=2.5) + WhiteKernel(1e-3)
    started = time.process_time()
    with threadpool_limits(1), warnings.catch_warnings(action="ignore"):
        GaussianProcessRegressor(kernel, normalize_y=True).fit(data[:, :4], data[:, 4])
    peer, own = time.process_time() - started, usage.ru_utime + usage.ru_stime
    print(
        f"{rows:5} rows: {own:5.1f} CPU s and {usage.ru_maxrss / 1024:.0f} MB for the whole "
        f"command, {own / peer:.2f} of scikit-learn's fit of one response ({peer:.1f} s)"
    )


if __name__ == "__main__":
    for count in map(int, sys.argv[1:] or (200, 2000)):
        measure(count)
