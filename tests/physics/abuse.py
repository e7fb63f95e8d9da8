"""A seed gives a vehicle, a model, ground and rough handling."""

import math
import random
from functools import cache

from vd_ros.errors import InputError
from vd_ros.signals import Command, Contact
from vd_ros.simulation import Simulation
from vd_ros.terrain import Terrain
from vd_ros.vehicle import Vehicle, load_vehicle, presets
from vd_ros.vehicle.scaling import scale_vehicle
from vd_ros.vehicle.sketch import Sketch, typical

PRESETS = sorted(presets())
preset = cache(load_vehicle)

COASTING = [{"gear": "N"}, {"gear": "N", "brake": 1}, {"gear": "P", "brake": 0.2}]
DRIVING = [
    *COASTING,
    {"throttle": 1},
    {"throttle": 1, "gear": "R"},
    {"throttle": 1, "brake": 1, "gear": 1},
    {"speed": 60},
    {"speed": -10},
    {"speed": 0},
    {"accel": -20},
    {"drive_torque": 1e5},
]


def base_vehicle(draw):
    if draw.random() < 0.6:
        return preset(draw.choice(PRESETS))
    mass = math.exp(draw.uniform(math.log(3), math.log(40_000)))
    wheelbase = typical(mass).wheelbase * draw.uniform(0.8, 1.25)
    sketch = Sketch(mass=mass, wheelbase=wheelbase)
    return Vehicle.model_validate(scale_vehicle(sketch))


def changes(draw, base):
    """Each is far from what an engineer would choose, and within what a file may say."""
    choices = {
        "payload.mass": [0.3 * base.mass],
        "cog_height": [0.7 * base.cog_height, 1.4 * base.cog_height],
        "yaw_inertia": [0.8 * base.yaw_inertia],
        "brakes.abs": [False],
        "brakes.max_torque": [3 * base.brakes.max_torque],
        "steering.max_angle": [1.0],
        "actuators.steering": [{"dead_time": 0, "lag": 0, "rate_limit": None}],
        "actuators.brake": [{"dead_time": 0, "lag": 0}, {"dead_time": 0.3}],
        "powertrain.center_differential.kind": ["locked"],
    }
    for name, axle in base.axles.items():
        of_axle = {
            "spring_rate": [0.6 * axle.spring_rate, 3 * axle.spring_rate],
            "damper_rate": [0.1 * axle.damper_rate, 3 * axle.damper_rate],
            "wheel_inertia": [0.3 * axle.wheel_inertia],
            "tire.relaxation": [False],
        }
        if axle.wheels > 1:
            of_axle |= {"differential.kind": ["locked", "limited_slip"], "suspension": ["solid"]}
        choices |= {f"axles.{name}.{key}": values for key, values in of_axle.items()}
    return {key: draw.choice(values) for key, values in choices.items() if draw.random() < 0.2}


def valid_vehicle(draw):
    while True:
        try:
            base = base_vehicle(draw)
            tire = draw.choice([None, None, "linear", "pacejka89"])
            return load_vehicle(base, changes(draw, base), tire)
        except InputError:
            continue


def ground(draw, vehicle, side):
    """`side` is -1 for its mirror image."""
    radius, length = vehicle.axles["rear"].wheel_radius, vehicle.wheelbase
    ahead = {"x": draw.choice([1.2, 3]) * length}
    left = ahead | {"y": side * 5.01 * length, "width": 10 * length}
    features = [
        {"kind": "curb", "height": -3 * radius, **ahead},
        {"kind": "ramp", "grade": 0.3, "length": 2 * length, **ahead},
        {"kind": "bump", "height": 0.3 * radius, "length": 4 * radius, **ahead},
        {"kind": "waves", "height": 0.2 * radius, "wavelength": 2 * length, **ahead},
        {"kind": "curb", "height": 0.4 * radius, **left},
        {"kind": "friction", "friction": 0, **left},
    ]
    return Terrain(
        friction=draw.choice([0, 0.05, 0.5, 1, 1, 2]),
        grade=draw.choice([0, 0, 0.2, -0.2]),
        bank=side * draw.choice([0, 0, 0.2]),
        features=draw.sample(features, draw.choice([0, 1, 1])),
        roughness={"iso_class": "d"} if draw.random() < 0.1 and radius > 0.2 else None,
    )


class Case:
    def __init__(self, seed):
        self.seed = seed
        self.draw = draw = random.Random(seed)
        self.vehicle = valid_vehicle(draw)
        in_line = self.vehicle.axles["rear"].wheels == 1
        models = ["none", "motorcycle"] if in_line else ["none", "2d", "7dof", "3d", "3d"]
        self.model = draw.choice(models)
        self.solver = draw.choice(["continuous", "discrete"])
        self.step = draw.choice([0.001, 0.004, 0.01, 0.02])
        size = math.sqrt(min(self.vehicle.wheelbase / 2.7, 1))
        self.speed = size * draw.choice([0, -5, 10, 25, 45, 60])

    def simulation(self, side=1):
        """The discrete solver gets the first half of the step that it does not refuse."""
        terrain = ground(random.Random(self.seed), self.vehicle, side)
        while True:
            try:
                setup = self.vehicle, self.model, self.solver, self.step
                return Simulation(*setup, terrain=terrain, start_speed=self.speed)
            except InputError as error:
                if "discrete solver allows at most" not in str(error):
                    raise
                self.step /= 2

    def contacts(self, sim):
        """Ground from outside that jumps, tilts, loses its grip or is not there."""
        draw, radius = self.draw, sim.layout.wheels[0].radius
        return [
            Contact(
                wheel=name,
                point=(wheel.x, wheel.y, wheel.z - radius * draw.uniform(0.7, 1.3)),
                normal=(draw.uniform(-0.3, 0.3), draw.uniform(-0.3, 0.3), 1),
                friction=draw.choice([0, 1, 2]),
                ground=draw.random() < 0.9,
            )
            for name, wheel in zip(sim.wheel_names, sim.state.wheels, strict=True)
        ]

    def commands(self, drives):
        """Pairs of steps and a command. Some last for a single step."""
        draw = self.draw
        return [
            (
                draw.choice([1, round(0.6 / self.step), round(0.6 / self.step)]),
                Command(steer=draw.choice([0, 0.03, -0.2, 2, -2]), **draw.choice(drives)),
            )
            for _ in range(10)
        ]
