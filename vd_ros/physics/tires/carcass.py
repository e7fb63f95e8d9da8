"""The transient tire: a spring and damper between the rim and the contact patch.

The patch obeys any steady-state law. To the carcass it is a dashpot of coefficient
secant / speed, in series (after Rill, Road Vehicle Dynamics, "first order tire dynamics").
Rolling, that gives a lag of one relaxation length. At rest the dashpot is rigid, so the tire
is a spring: it holds on a slope, and nothing is ever divided by speed.
"""

import math

from vd_ros.physics.algebra import clamp, lerp
from vd_ros.physics.jit import compiled, inlined
from vd_ros.physics.tires.law import TireLaw, rolling_freely, set_law
from vd_ros.physics.tires.scaling import relaxation_lengths
from vd_ros.physics.tires.slip import Slip, SteadyForces
from vd_ros.records import Record, fill
from vd_ros.signals import GRAVITY
from vd_ros.vehicle.layout import PlacedAxle

RETARDATION = 0.002  # s: damping over stiffness of the rubber. No deflection relaxes faster.
REST_DAMPING_RATIO = 0.3  # of the vehicle rocking on its tires, which rolling no longer damps
REST_SPEED = 2.5  # m/s: that damping, and the aligning torque, fade over this range
DIRECT_SPEED = 5.0  # m/s: from here, a tire without relaxation gives its steady force at once
SMALL_SLIP = 0.02


class Tire(Record):
    law: TireLaw
    radius: float
    relaxes: bool
    stiffness_x: float
    stiffness_y: float
    rest_damping_x: float
    rest_damping_y: float


class Patch(Record):
    """One tire in one evaluation. The chassis sets `vy`, and `slip` but for its two slips."""

    slip: Slip
    vy: float
    steady: SteadyForces
    slide_x: float  # speed of the rim's lowest point over the ground
    sliding: float  # the same, in both directions together
    speed: float  # by which the slips are divided
    fx: float
    fy: float
    mz: float
    damping_x: float
    damping_y: float
    drag: float  # -d(fx)/d(slide_x), for the implicit wheel


def set_tire(tire: Tire, axle: PlacedAxle) -> None:
    spec, radius = axle.spec.tire, axle.spec.wheel_radius
    static = rolling_freely(axle)
    length_x, length_y = relaxation_lengths(axle)
    kx, ky = static.slip_stiffness / length_x, static.cornering_stiffness / length_y
    mass = axle.load / axle.spec.wheels / GRAVITY
    set_law(tire.law, axle)
    fill(
        tire,
        radius=radius,
        relaxes=spec.relaxation,
        stiffness_x=kx,
        stiffness_y=ky,
        rest_damping_x=2 * REST_DAMPING_RATIO * math.sqrt(kx * mass),
        rest_damping_y=2 * REST_DAMPING_RATIO * math.sqrt(ky * mass),
    )


@inlined
def find_slip(tire: Tire, patch: Patch, spin: float) -> None:
    """Slips stay within +-1: past that the whole patch slides, and only their direction matters."""
    slip = patch.slip
    patch.slide_x = slip.vx - spin * tire.radius
    patch.sliding = math.sqrt(patch.slide_x**2 + patch.vy**2)
    patch.speed = max(abs(slip.vx), patch.sliding, 1e-9)
    slip.kappa, slip.tan_alpha = -patch.slide_x / patch.speed, patch.vy / patch.speed


@inlined
def tire_forces(
    tire: Tire, patch: Patch, deflection_x: float, deflection_y: float, implicit: float
) -> None:
    """Forces of the ground on the tire, from the steady ones at its slip.

    With an `implicit` step, the springs act as they will be: lengthwise at the end of the step,
    which damps the stiff wheel mode, and sideways at its middle, which keeps second order.
    """
    slip, steady = patch.slip, patch.steady
    rolling = min(abs(slip.vx) * (1 / REST_SPEED), 1.0)
    patch.damping_x = (
        tire.stiffness_x * (RETARDATION + implicit) + (1 - rolling) * tire.rest_damping_x
    )
    patch.damping_y = (
        tire.stiffness_y * (RETARDATION + implicit / 2) + (1 - rolling) * tire.rest_damping_y
    )
    if slip.load * slip.friction <= 0.0:
        patch.fx = patch.fy = patch.mz = patch.drag = steady.grip = 0.0
        return

    speed = patch.speed
    limit = steady.grip * speed / max(patch.sliding, 1e-9 * speed)
    direct_x = _direct_share(
        patch.damping_x * speed, steady.fx, slip.kappa, min(steady.slip_stiffness, limit)
    )
    direct_y = _direct_share(
        patch.damping_y * speed, steady.fy, -slip.tan_alpha, min(steady.cornering_stiffness, limit)
    )
    if not tire.relaxes:
        direct_y = lerp(direct_y, 1.0, clamp(2 * abs(slip.vx) / DIRECT_SPEED - 1, 0.0, 1.0))
    patch.fx = lerp(tire.stiffness_x * deflection_x, steady.fx, direct_x)
    patch.fy = lerp(tire.stiffness_y * deflection_y, steady.fy, direct_y)
    patch.mz = rolling * steady.mz
    patch.drag = patch.damping_x * (1.0 - direct_x)
    limit_to_grip(patch)


@compiled
def _direct_share(damper: float, force: float, slip: float, at_small_slip: float) -> float:
    """damper / (damper + secant): the share of the steady force that acts with no lag.

    The secant, force / slip, is kept finite and positive where camber or offsets give a force at
    zero slip.
    """
    square = slip * slip + SMALL_SLIP**2
    work = max(force * slip + at_small_slip * SMALL_SLIP**2, 0.1 * at_small_slip * square)
    return damper * square / (damper * square + work)


@compiled
def limit_to_grip(patch: Patch) -> None:
    """A wound-up carcass slips when load or friction falls."""
    force = patch.fx**2 + patch.fy**2
    limit = max(patch.steady.grip**2, patch.steady.fx**2 + patch.steady.fy**2)
    if force > limit:
        shrink = math.sqrt(limit / force)
        patch.fx, patch.fy = shrink * patch.fx, shrink * patch.fy


@compiled
def deflection_rates(tire: Tire, patch: Patch, x: float, y: float) -> tuple[float, float, float]:
    """Rates of both deflections, and the power that the tire turns into heat."""
    spring_x, spring_y = tire.stiffness_x * x, tire.stiffness_y * y
    rate_x = (patch.fx - spring_x) / patch.damping_x
    rate_y = (patch.fy - spring_y) / patch.damping_y
    taken = -patch.fx * patch.slide_x - patch.fy * patch.vy
    return rate_x, rate_y, taken - spring_x * rate_x - spring_y * rate_y
