"""Solve seeded random shapes of both families at default settings: failures, CPU time and memory.

    python benchmarks/fins/random_shapes.py LOG.jsonl [COUNT]

Each result is appended to the log, and a second run goes on where the first stopped.
"""

import json
import resource
import sys
import time
from pathlib import Path

import numpy as np
from common import shape
from threadpoolctl import threadpool_limits

from coolfront.errors import SolverError
from coolfront.physics.fins import Fins, solve


def solved(fins, index):
    outlines, started = shape(fins, index), time.process_time()
    try:
        result = dict(solve(Fins(outlines=outlines)).outputs)
    except SolverError as error:
        result = {"failure": str(error)}
    seconds = time.process_time() - started
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024  # of kB, on Linux
    return {"fins": fins, "index": index, "seconds": seconds, "megabytes": megabytes, **result}


def report(rows):
    done = [row for row in rows if "failure" not in row]
    seconds = np.array([row["seconds"] for row in rows])
    print(
        f"{rows[0]['fins']} fin(s): {len(rows)} shapes, {len(rows) - len(done)} failed, "
        f"{sum(row['shedding'] for row in done)} shed; CPU s mean {seconds.mean():.2f}, "
        f"median {np.median(seconds):.2f}, most {seconds.max():.1f}; "
        f"peak {max(row['megabytes'] for row in rows):.0f} MB; "
        f"worst mass_error {max(row['mass_error'] for row in done):.0e}, "
        f"worst energy_error {max(row['energy_error'] for row in done):.4f}"
    )
    for row in rows:
        if "failure" in row:
            print(f"  shape {row['index']}: {row['failure']}")


def main(log, count):
    rows = [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
    known = {(row["fins"], row["index"]) for row in rows}
    wanted = [(fins, index) for index in range(count) for fins in (1, 5)]
    with threadpool_limits(1), log.open("a") as stream:
        for key in wanted:
            if key not in known:
                rows.append(solved(*key))
                print(json.dumps(rows[-1]), file=stream, flush=True)
    for fins in (1, 5):
        report([row for row in rows if row["fins"] == fins])


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 1000)
