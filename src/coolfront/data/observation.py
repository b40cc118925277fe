"""The one record of every result: this source observed these outputs at these inputs."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Literal, Self

from coolfront.physics.model import Accuracy
from coolfront.problem.quantities import Quantities
from coolfront.problem.service import NOMINAL, Scenario

# The name of the source that a recommendation rests on: the simulator, or whoever runs it by hand.
REFERENCE = "simulator"
# The name of the same solver on a finer mesh.
FINER = "finer mesh"

# "partial" has some of the deciding responses, and awaits no others.
Status = Literal["done", "partial", "failed", "pending"]

# Why there is no result.
#   design: the solver cannot solve it, or its result is impossible
#   implausible: the other runs rule its result out, which `trust` overrules
#   setup: it says nothing about the design, so it costs no budget and marks no region
Cause = Literal["design", "implausible", "setup"]


@dataclass(frozen=True, kw_only=True)
class Observation:
    """One solve of one design, or one row of a table. Within its `source`, the `id` is unique."""

    source: str
    id: int = 0
    scenario: Scenario = NOMINAL
    status: Status = "pending"
    cause: Cause | None = None
    failure: str | None = None

    # What the store holds, in the units of its day. `fingerprint` is the solver's version, and
    # `setup` a digest of its code and the constants. A row's `trial` is 0. It may have a `label`.
    trial: int = 0
    label: str = ""
    fingerprint: str = field(default="", repr=False)
    setup: str = field(default="", repr=False)
    inputs: Quantities = field(default_factory=dict, repr=False)
    outputs: Quantities = field(default_factory=dict, repr=False)
    settled: Mapping[str, bool] = field(default_factory=dict, repr=False)
    folder: str | None = None
    job_id: str | None = None
    cost: float | None = None  # seconds from dispatch to result

    # What that means for today's study. `results` are by response, in the responses' units.
    results: Mapping[str, float] = field(default_factory=dict)
    unsettled: tuple[str, ...] = ()  # the responses that were still drifting at the end
    maybe_placeholder: str | None = None  # a response whose value may stand for a crash
    accuracy: Accuracy | None = field(default=None, repr=False)  # if the solver knows its own

    @property
    def is_stored(self) -> bool:
        return self.trial != 0

    @property
    def is_planned(self) -> bool:
        """Whether it is a row that waits for its results."""
        return self.status == "pending" and not self.is_stored

    @property
    def is_excused(self) -> bool:
        """Whether it ended short of a whole result through no fault of the design."""
        return self.cause == "setup" or self.status == "partial"

    @property
    def has_results(self) -> bool:
        return self.status in ("done", "partial")

    def failed(self, failure: str, cause: Cause = "design") -> Self:
        return replace(self, status="failed", results={}, failure=failure, cause=cause)
