"""Make the studies that are not in results/ yet. `tables.py` reports on them.

    python benchmarks/search/run.py [--methods coolfront,BoTorch] [--problems osy]

The peers take hours, so their results are kept. Delete a method's file to measure it again.
"""

import argparse
import json
import time
from pathlib import Path

import ours
from other_problems import OTHERS, UNSEEN
from peers import PEERS
from score import PROBLEMS, THERMAL, shares, solve
from threadpoolctl import threadpool_limits

RESULTS = Path(__file__).with_name("results")
BUDGET = 30
# Our strategies plan by their budget, so 15 runs are a study of their own. A peer's are its first.
OURS = {
    "coolfront": ("refine", BUDGET),
    "coolfront-15": ("refine", 15),
    "par-ssm": ("par-ssm", BUDGET),
}
# The chances need more studies than the shares do, and ones that do not share their first runs.
SEEDS = {"coolfront": range(10), "coolfront-15": range(10, 20)}
COMPARED = [*THERMAL, *(problem.name for problem in OTHERS + UNSEEN)]
ONLY_ON = {"coolfront": PROBLEMS, "coolfront-15": PROBLEMS, "Ax": THERMAL}


def peer_study(method, problem, seed):
    proposer, designs, results, seconds = PEERS[method](problem, seed), [], [], []
    while len(designs) < BUDGET:
        started = time.process_time()
        designs.append(proposer.send(results[-1] if results else None))
        seconds.append(time.process_time() - started)
        results.append(solve(problem, designs[-1]))
    return {
        "shares": shares(problem, designs, results),
        "seconds": round(sum(seconds[15:]) / 15, 3),
    }


def records(method, folder=RESULTS):
    path = folder / f"{method}.jsonl"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", default=",".join([*OURS, *PEERS]))
    parser.add_argument("--problems", default=",".join(PROBLEMS))
    parser.add_argument("--out", type=Path, default=RESULTS)
    arguments = parser.parse_args()
    arguments.out.mkdir(exist_ok=True)
    for method in arguments.methods.split(","):
        for name in arguments.problems.split(","):
            if name not in ONLY_ON.get(method, COMPARED):
                continue
            for seed in SEEDS.get(method, range(5)):
                if any(
                    (r["problem"], r["seed"]) == (name, seed)
                    for r in records(method, arguments.out)
                ):
                    continue
                with threadpool_limits(1):
                    if method in OURS:
                        found = ours.study(PROBLEMS[name], seed, *OURS[method])
                    else:
                        found = peer_study(method, PROBLEMS[name], seed)
                with (arguments.out / f"{method}.jsonl").open("a") as log:
                    print(json.dumps({"problem": name, "seed": seed} | found), file=log)
                print(method, name, seed, found["shares"][-1], found["seconds"], flush=True)
