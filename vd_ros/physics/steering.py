"""The steering linkage: from the virtual middle front wheel to each road wheel."""

from typing import Annotated

from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import ChassisInput
from vd_ros.physics.trigonometry import atan2, cos_sin
from vd_ros.records import MAX_WHEELS, Floats, Record
from vd_ros.vehicle.layout import Layout


class Linkage(Record):
    wheels: int
    share: Annotated[Floats, MAX_WHEELS]
    ackermann: Annotated[Floats, MAX_WHEELS]  # share of Ackermann * y / wheelbase


def set_linkage(linkage: Linkage, layout: Layout) -> None:
    linkage.wheels = len(layout.wheels)
    for i, wheel in enumerate(layout.wheels):
        axle = layout.axles[wheel.axle].spec
        kingpin_y = wheel.side * axle.track / 2
        linkage.share[i] = axle.steer_share
        linkage.ackermann[i] = (
            layout.vehicle.steering.ackermann * kingpin_y / layout.steering_wheelbase
        )


@compiled
def steer_wheels(linkage: Linkage, steer: float, inputs: ChassisInput) -> None:
    """With full Ackermann every wheel's axis points at the center of the turn."""
    inputs.steer = steer
    cos, sin = cos_sin(steer)
    for i in range(linkage.wheels):
        if linkage.share[i] != 0.0:
            inward = cos - linkage.ackermann[i] * sin
            inputs.wheels[i].steer = atan2(linkage.share[i] * sin, inward)
