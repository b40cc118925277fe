"""The prior over the ways in which the reference may depend on one guide, as a set of samples.

Sizes are standard deviations, in units of the warped guide's own over its runs.
"""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from coolfront.arrays import Columns, Floats, Indices, Mask
from coolfront.surrogates.gp.inference import Hypothesis


class _Trust(NamedTuple):
    slope: float
    slope_spread: float
    size: float  # of the discrepancy
    probability: float


_TRUST = (
    _Trust(1.0, 0.05, 0.03, 0.2),
    _Trust(1.0, 0.1, 0.08, 0.3),
    _Trust(1.0, 0.15, 0.2, 0.3),
    _Trust(0.7, 0.3, 0.5, 0.1),
    _Trust(0.0, 0.0, 1.0, 0.1),
)
# The size of a constant bias, with its probability. The last is that of another unit or load.
_BIASES = {0.3: 0.5, 1.0: 0.48, 100.0: 0.02}
# The size of the effect of an input that the guide lacks, however good it is otherwise.
_LACKING = 0.5
# So many of the samples have a noisy reference, with a size between these two.
_NOISY, _NOISE = 0.1, (0.005, 0.3)
# The log of its inverse squared lengths, beside a response's: a discrepancy is the smoother.
_ROUGHNESS = -1.0
_SAMPLES_PER_PAIR = 32


@dataclass(frozen=True)
class Hypotheses(Columns):
    """One row for each sample. `scales` are those of the discrepancy's `Kernel`.

    `warp` says which of the guide's candidate warps it takes, and `is_logged` whether the
    discrepancy is a function of the inputs' logarithms.
    """

    log_prior: Floats
    slope: Floats
    slope_spread: Floats
    size: Floats
    bias: Floats
    noise: Floats
    warp: Indices
    is_logged: Mask
    scales: Floats


@cache
def hypotheses(is_known: tuple[bool, ...], warps: int) -> Hypotheses:
    """`is_known` says of each input whether the guide has it. The samples are always the same."""
    rng, inputs = np.random.default_rng(0), len(is_known)
    pairs = [(*trust, bias, p) for trust in _TRUST for bias, p in _BIASES.items()]
    slope, spread, size, p_trust, bias, p_bias = np.repeat(pairs, _SAMPLES_PER_PAIR, axis=0).T
    count, turn = len(slope), np.arange(len(slope))
    is_logged = turn // warps % 2 == 0
    (free, root), (power_law, _) = (
        Hypothesis((False,) * inputs, 0.0, 1.0, form).prior for form in ("free", "power law")
    )
    offsets = rng.normal(size=(count, len(free))) @ root.T
    scales = (np.where(is_logged[:, None], power_law, free) + offsets)[:, :-1]
    scales[:, inputs : 2 * inputs] += _ROUGHNESS
    lacking = np.flatnonzero(np.logical_not(is_known))
    scales[:, lacking] += 2 * np.log(np.maximum(_LACKING / size, 1))[:, None]
    noise = np.exp(np.interp(rng.random(count), (0, 1), np.log(_NOISE))) * (
        rng.random(count) < _NOISY
    )
    log_prior = np.log(p_trust * p_bias / _SAMPLES_PER_PAIR)
    return Hypotheses(log_prior, slope, spread, size, bias, noise, turn % warps, is_logged, scales)
