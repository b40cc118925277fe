"""What the benchmarks of the fins share: seeded shapes, the steady solve and the peer."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from coolfront.geometry.family import outlines_of, random_shape
from coolfront.physics.fem.steady import steady_flow
from coolfront.physics.fins import Fins
from coolfront.physics.fins.channel import Channel
from coolfront.physics.fins.solver import steady_solution

REFERENCE = {"scale": 0.5, "degree": 3}


def shape(fins: int, index: int) -> list[np.ndarray]:
    return outlines_of(random_shape(np.random.default_rng([fins, index]), fins))


def steady(case: Fins) -> dict[str, float]:
    """Mesh, steady flow and heat, without the stability check: the work that the peer does."""
    started = time.process_time()
    channel = Channel(case)
    outputs = steady_solution(channel, steady_flow(channel.flow, channel.stream)).outputs
    return {**outputs, "cells": len(channel.mesh.cells), "seconds": time.process_time() - started}


def errors(found: dict[str, float], exact: dict[str, float]) -> list[float]:
    """In per cent."""
    return [100 * (found[name] / exact[name] - 1) for name in ("heat", "pressure_drop")]


@contextmanager
def fenicsx(python: str) -> Iterator[Callable[..., dict[str, float]]]:
    """A function that solves a case in FEniCSx, on one core."""
    command = [python, str(Path(__file__).with_name("fenicsx_peer.py"))]
    search_path = f"{Path(python).parent}{os.pathsep}{os.environ['PATH']}"  # for its compiler
    environment = os.environ | {"OMP_NUM_THREADS": "1", "PATH": search_path}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as peer:

        def solve(case: Fins, scale: float, degree: int) -> dict[str, float]:
            inputs = case.model_dump(include={"outlines", "reynolds", "prandtl"})
            print(json.dumps(inputs | {"scale": scale, "degree": degree}), file=peer.stdin)
            peer.stdin.flush()
            return json.loads(peer.stdout.readline())

        yield solve
