"""A coefficient set on a vehicle: scaled, mirrored, reversed, and kept within its fit.

All scaling is by similarity (Pacejka, Tire and Vehicle Dynamics, section 4.2): the formula is read
at a stretched load and slip, and its forces are stretched back. Unlike the scaling factors of a
.tir file, that carries the combined-slip and trail curves along, so they also hold on ice.
"""

import math

from vd_ros.physics.algebra import clamp
from vd_ros.physics.jit import compiled, inlined
from vd_ros.physics.tires.curve import Forces
from vd_ros.physics.tires.magic_formula import Formula, magic_formula_forces, point
from vd_ros.physics.tires.pacejka89 import Formula89, pacejka89_forces
from vd_ros.physics.tires.plain import plain_forces
from vd_ros.physics.tires.slip import Slip, SteadyForces
from vd_ros.records import Record


class FittedTire(Record):
    is_89: bool
    is_plain: bool
    side: float  # on which the set acts as it is; 0 to act as the mean of both everywhere
    symmetric: bool  # so that the mean needs one evaluation
    load_scale: float  # the set's load per load of the tire
    min_load: float  # the set's
    max_load: float
    min_camber: float
    max_camber: float
    grip_scale: float
    kappa_scale: float
    alpha_scale: float
    camber_shift: float  # slip angle per camber, for the thrust that the set does not give
    fy_sign: float  # to ISO 8855
    mz_scale: float
    formula: Formula
    formula89: Formula89


@inlined
def fitted_forces(tire: FittedTire, slip: Slip, out: SteadyForces) -> None:
    # Beyond the loads of the fit, forces are those at its edge, in proportion to the load.
    fz = clamp(slip.load * tire.load_scale, tire.min_load, tire.max_load)
    gain = slip.load / fz
    friction = slip.friction * tire.grip_scale

    # Reversing is driving forward, mirrored front to rear.
    heading = 1.0 if slip.vx >= 0.0 else -1.0
    kappa = heading * slip.kappa * tire.kappa_scale
    alpha = (slip.tan_alpha + tire.camber_shift * slip.camber) * tire.alpha_scale
    # Less friction brings the limit nearer. Past a slip of 1, only its direction matters.
    sliding = kappa * kappa + alpha * alpha
    stretch = 1.0 / (max(friction, 1e-9) if sliding <= friction**2 else math.sqrt(sliding))
    kappa, alpha = stretch * kappa, stretch * alpha

    mirror = slip.side * tire.side
    if tire.is_plain:
        f = plain_forces(tire.formula, fz, kappa, alpha)
    else:
        f = _on_side(tire, mirror if mirror != 0.0 else 1.0, fz, kappa, alpha, slip.camber)
        if mirror == 0.0 and not tire.symmetric:
            f = _mean(f, _on_side(tire, -1.0, fz, kappa, alpha, slip.camber))

    force = gain * friction
    out.fx, out.fy = force * heading * f.fx, force * tire.fy_sign * f.fy
    out.mz = force * heading * tire.mz_scale * f.mz
    out.slip_stiffness = gain * tire.kappa_scale * abs(f.Kx)
    out.cornering_stiffness = gain * tire.alpha_scale * abs(f.Ky)
    out.grip = force * _grip(f)


@compiled
def _grip(f: Forces) -> float:
    """Between the two peaks, by the direction of the force. Offsets can take a fit beyond them."""
    along, across = f.fx * f.fx + 1e-9, f.fy * f.fy + 1e-9
    peak = (abs(f.Dx) * along + abs(f.Dy) * across) / (along + across)
    return peak if peak * peak >= along + across else math.sqrt(along + across)


@compiled
def _mean(a: Forces, b: Forces) -> Forces:
    fx, fy, mz = (a.fx + b.fx) / 2, (a.fy + b.fy) / 2, (a.mz + b.mz) / 2
    return Forces(fx, fy, mz, a.Kx, a.Ky, a.Dx, a.Dy)


@compiled
def _on_side(
    tire: FittedTire, mirror: float, fz: float, kappa: float, alpha: float, camber: float
) -> Forces:
    """`mirror` is -1 on the side for which the set was not fitted."""
    alpha, gamma = mirror * alpha, clamp(mirror * camber, tire.min_camber, tire.max_camber)
    if tire.is_89:
        f = pacejka89_forces(tire.formula89, fz, kappa, alpha, gamma)
    else:
        at = point(tire.formula, fz, kappa, alpha, gamma)
        f = magic_formula_forces(tire.formula, at, 1.0 / math.sqrt(1.0 + alpha * alpha))
    return Forces(f.fx, mirror * f.fy, mirror * f.mz, f.Kx, f.Ky, f.Dx, f.Dy)
