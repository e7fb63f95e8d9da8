"""The spin of the wheels under drive, differentials, brakes and tires.

Brakes and differential locks are dry friction: each takes the torque that would end the slip
across it within `stick_time`, up to its capacity. So a brake holds exactly and never drives.
"""

from typing import Annotated

from vd_ros.physics.algebra import clamp
from vd_ros.physics.jit import compiled, inlined
from vd_ros.records import MAX_AXLES, Record, fill
from vd_ros.vehicle.powertrain import Differential

MAX_HUBS = 2 * MAX_AXLES
STICK_TIME = 0.002  # s


class Hub(Record):
    """Wheels that spin as one: a single wheel, twins, or a whole axle of a single-track model."""

    inertia: float
    drive_share: float
    first_wheel: int
    end_wheel: int


class HubLoad(Record):
    """One hub in one evaluation."""

    spin: float
    torque: float  # all but the brake's
    brake: float
    inertia: float
    acceleration: float


class Lock(Record):
    """Friction across a differential. Each of its outputs is a range of hubs."""

    outputs: int
    first_hub: Annotated[list[int], MAX_AXLES]
    end_hub: Annotated[list[int], MAX_AXLES]
    preload: float
    locking: float  # capacity per shaft torque


def set_lock(lock: Lock, spec: Differential, outputs: list[range], drive_share: float) -> None:
    preload = 1e30 if spec.kind == "locked" else spec.preload
    fill(lock, outputs=len(outputs), preload=preload, locking=spec.locking * drive_share / 2)
    for i, hubs in enumerate(outputs):
        lock.first_hub[i], lock.end_hub[i] = hubs.start, hubs.stop


@compiled
def apply_lock(lock: Lock, loads: list[HubLoad], shaft_torque: float, stick_time: float) -> None:
    """Move torque from the faster outputs to the slower ones."""
    inertia = stopping = 0.0
    for i in range(lock.outputs):
        output_inertia, output_stopping = _output(lock, i, loads, stick_time)
        inertia += output_inertia
        stopping += output_stopping
    largest = 1e-300
    for i in range(lock.outputs):
        output_inertia, output_stopping = _output(lock, i, loads, stick_time)
        largest = max(largest, abs(stopping * output_inertia / inertia - output_stopping))
    held = min(1.0, (lock.preload + lock.locking * abs(shaft_torque)) / largest)
    for i in range(lock.outputs):
        output_inertia, output_stopping = _output(lock, i, loads, stick_time)
        transfer = held * (stopping * output_inertia / inertia - output_stopping)
        for hub in range(lock.first_hub[i], lock.end_hub[i]):
            loads[hub].torque += transfer / (lock.end_hub[i] - lock.first_hub[i])


@compiled
def _output(lock: Lock, i: int, loads: list[HubLoad], stick_time: float) -> tuple[float, float]:
    """The inertia that an open differential presents at one output, and the torque to stop it."""
    hubs = lock.end_hub[i] - lock.first_hub[i]
    mobility = rate = 0.0
    for hub in range(lock.first_hub[i], lock.end_hub[i]):
        load = loads[hub]
        mobility += 1.0 / (load.inertia * hubs * hubs)
        rate += (load.torque / load.inertia + load.spin / stick_time) / hubs
    return 1.0 / mobility, rate / mobility


@inlined
def accelerate_hubs(
    hubs: list[Hub], loads: list[HubLoad], count: int, shaft_inertia: float, stick_time: float
) -> None:
    """Find each hub's acceleration.

    The shaft's inertia couples the driven hubs, and which brakes stick depends on it. That is
    piecewise linear in the shaft's acceleration, so Newton's method ends in a few rounds.
    """
    shaft, stick_rate = 0.0, 1.0 / stick_time
    for _ in range(6):
        error, slope = -shaft, 1.0
        for i in range(count):
            load, share = loads[i], hubs[i].drive_share
            torque, mobility = load.torque - share * shaft_inertia * shaft, 1.0 / load.inertia
            to_stop = torque + load.inertia * load.spin * stick_rate
            load.acceleration = (torque - clamp(to_stop, -load.brake, load.brake)) * mobility
            error += share * load.acceleration
            if abs(to_stop) >= load.brake:
                slope += share * share * shaft_inertia * mobility
        if abs(error) * shaft_inertia < 1e-9:
            return
        shaft += error / slope
