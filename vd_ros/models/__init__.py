"""The chassis models, one a file, and how a name leads to one."""

from collections.abc import Callable
from functools import partial

from vd_ros.errors import InputError, suggest
from vd_ros.files.schema import Section, option, param
from vd_ros.models.chassis import Chassis, CompiledChassis
from vd_ros.models.fmu.chassis import FmuChassis
from vd_ros.models.fmu.naming import fmu_digest, fmu_files
from vd_ros.models.kinematic import Kinematic
from vd_ros.models.motorcycle import Motorcycle
from vd_ros.models.multibody import Multibody
from vd_ros.models.ode import OdeChassis
from vd_ros.models.plugins import FAULTS, Plugin, explain, installed, load_plugin, plugin_digest
from vd_ros.models.road import move_on_road, pose_rates, road_gravity
from vd_ros.models.single_track import SingleTrack
from vd_ros.models.two_track import TwoTrack
from vd_ros.physics.jit import compiled
from vd_ros.physics.ports import ChassisInput, Motion
from vd_ros.signals import Mode, Output, Selector
from vd_ros.vehicle import Vehicle

__all__ = [
    "BUILT_IN",
    "Chassis",
    "ChassisInput",
    "CompiledChassis",
    "Mode",
    "Motion",
    "OdeChassis",
    "Output",
    "Section",
    "Selector",
    "compiled",
    "default_model",
    "find_model",
    "installed",
    "model_digest",
    "model_name",
    "model_notes",
    "move_on_road",
    "option",
    "param",
    "pose_rates",
    "road_gravity",
]

BUILT_IN: dict[str, type[CompiledChassis]] = {
    "none": Kinematic,
    "2d": SingleTrack,
    "7dof": TwoTrack,
    "3d": Multibody,
    "motorcycle": Motorcycle,
}


def default_model(vehicle: Vehicle) -> str:
    """The fullest model that can carry a vehicle."""
    in_a_line = all(axle.wheels == 1 for axle in vehicle.axles.values())
    return "motorcycle" if in_a_line else "3d"


def model_notes(model: str, vehicle: Vehicle) -> list[str]:
    """What a user should know of a pairing that runs, but is not what it may seem."""
    if model != "motorcycle" or default_model(vehicle) == "motorcycle":
        return []
    return [
        f"The model 'motorcycle' puts the wheels of '{vehicle.name}' in a line, and leans it into"
        " turns. Use '2d', '7dof' or '3d' for how it really rolls."
    ]


def model_name(text: str) -> str:
    """A built-in model in its one spelling, as `3d` for `3D`. A user's model stays as it is."""
    plain = text.strip().lower()
    return plain if plain in BUILT_IN else text


def find_model(name: str) -> Callable[[Vehicle], Chassis | CompiledChassis]:
    """A built-in model, or a user's. That is code, and it runs: pass only what the user typed."""
    if built_in := BUILT_IN.get(model_name(name)):
        return built_in
    files = fmu_files(name)
    make = partial(FmuChassis, *files) if files else _plugin(name)

    def build(vehicle: Vehicle) -> Chassis | CompiledChassis:
        try:
            return make(vehicle)
        except FAULTS as error:
            raise InputError(f"model '{name}': {explain(error)}") from error

    return build


def model_digest(name: str) -> str:
    """Tells a user's model from another, and from an edit of it. Empty for a built-in one."""
    if model_name(name) in BUILT_IN:
        return ""
    files = fmu_files(name)
    return fmu_digest(*files) if files else plugin_digest(_plugin(name))


def _plugin(name: str) -> Plugin:
    name = name.strip()
    if ":" in name:
        return load_plugin(name)
    if name.endswith(".py"):
        raise InputError(f"model is '{name}'; name its class too, as in {name}:MyChassis")
    offered = installed()
    if point := offered.get(name.lower()):
        return load_plugin(f"{point.module}:{point.attr}")
    raise InputError(
        f"model is '{name}'; allowed: module:Class, FILE.py:Class, FILE.fmu or a name;"
        f" {suggest(name, [*BUILT_IN, *offered])}"
    )
