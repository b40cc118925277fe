"""The choice between the layouts."""

from coolfront.physics.cold_plate.case import ColdPlate
from coolfront.physics.cold_plate.hydraulics.channel import Layout
from coolfront.physics.cold_plate.hydraulics.inline_manifold import InlineManifold
from coolfront.physics.cold_plate.hydraulics.ported_manifold import PortedManifold
from coolfront.physics.cold_plate.hydraulics.single import SingleChannel


def layout_of(case: ColdPlate, refinement: float) -> Layout:
    if not case.has_headers:
        return SingleChannel(case, refinement)
    return (PortedManifold if case.port_diameter else InlineManifold)(case, refinement)
