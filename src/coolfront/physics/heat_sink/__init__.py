"""An air-cooled heat sink with plate or pin fins, and its fan. See docs/heat-sink.md."""

from coolfront.physics.heat_sink import solver
from coolfront.physics.heat_sink.case import HeatSink
from coolfront.physics.heat_sink.drawings import write_for_cad
from coolfront.physics.heat_sink.solver import OUTPUTS, SinkSolution
from coolfront.physics.heat_sink.validity import accuracy
from coolfront.physics.model import Model


def solve(sink: HeatSink, *, mesh_refinement: float = 1) -> SinkSolution:
    """Raises SolverError where the model has no basis."""
    found = solver.solve(sink, mesh_refinement=mesh_refinement)
    accuracy(sink.model_dump(), found.outputs)
    return found


MODEL = Model(
    version=1,
    case=HeatSink,
    outputs=OUTPUTS,
    solve=solver.solve,  # a study judges each solve itself
    accuracy=accuracy,
    export=write_for_cad,
)

__all__ = ["MODEL", "HeatSink", "SinkSolution", "solve"]
