"""The nodes, each in a process of its own, watched from a plain rclpy node in this one."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.speed.measuring import Figure, Skipped, cpu_of
from vd_ros.topics.cdr import stamp_of

WINDOW, SETTLING, PATIENCE = 4.0, 1.0, 300.0  # s
FLEET = """
all: {rate: 50, start_speed: 20}
vehicles: [{name: car, count: 50}]
"""


class Window(NamedTuple):
    wall: float
    cpu: float
    messages: int
    simulated: float


class Watch:
    """Starts a process, and counts its odometry. `each` gets the stamp of every message."""

    def __init__(self, node, command, folder, topic, environment):
        from nav_msgs.msg import Odometry
        from rclpy.executors import SingleThreadedExecutor

        self.node, self.log, self.each = node, folder / "log.txt", None
        self._count = self._stamp = 0
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(node)
        node.create_subscription(Odometry, topic, self._take, 1000, raw=True)
        self._began = time.monotonic()
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=environment)

    def first_message(self):
        """The seconds from the start to it."""
        self._spin(lambda: self._count)
        return time.monotonic() - self._began

    def window(self):
        self.first_message()
        before, after = self._reading_after(SETTLING), self._reading_after(WINDOW)
        return Window(*(end - start for start, end in zip(before, after, strict=True)))

    def to_the_end(self):
        while self.process.poll() is None:
            self._executor.spin_once(0.1)
        if self.process.returncode:
            raise RuntimeError(f"the node failed:\n{self.log.read_text()}")

    def _reading_after(self, seconds):
        end = time.monotonic() + seconds
        self._spin(lambda: time.monotonic() > end)
        count = self._count
        self._spin(lambda: self._count > count)
        return time.monotonic(), cpu_of(self.process), self._count, self._stamp / 1e9

    def _take(self, data):
        self._count, self._stamp = self._count + 1, stamp_of(data)
        if self.each:
            self.each(self._stamp)

    def _spin(self, done):
        while not done():
            if self.process.poll() is not None or time.monotonic() > self._began + PATIENCE:
                raise RuntimeError(f"the node fell silent:\n{self.log.read_text()}")
            self._executor.spin_once(0.1)


@contextmanager
def watching(make_command, topic="odom", **variables):
    if not (find_spec("rclpy") and find_spec("vd_ros.msg")):
        raise Skipped("it needs ROS 2 and the built package, which `make bench` sees to")
    import rclpy
    from rclpy.signals import SignalHandlerOptions

    # Away from the user's own nodes, also where there is no network namespace.
    os.environ["ROS_DOMAIN_ID"] = str(1 + os.getpid() % 100)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    with TemporaryDirectory() as folder:
        os.environ["ROS_LOG_DIR"] = folder
        rclpy.init(args=[], signal_handler_options=SignalHandlerOptions.NO)
        node = rclpy.create_node("benchmark")
        watch = Watch(node, make_command(), Path(folder), topic, os.environ | variables)
        try:
            yield watch
        finally:
            watch.process.kill()
            watch.process.wait()
            node.destroy_node()
            rclpy.shutdown()


def ours(executable="vehicle_node", **parameters):
    def command():
        from ament_index_python import get_package_prefix

        words = [word for name, value in parameters.items() for word in ("-p", f"{name}:={value}")]
        return [f"{get_package_prefix('vd_ros')}/lib/vd_ros/{executable}", "--ros-args", *words]

    return command


def bare(kind):
    return lambda: [sys.executable, "-m", "benchmarks.speed.bare", kind]


def commander(watch, topics):
    """Answers each state with a command on each topic."""
    from vd_ros.msg import ActuatorCommand

    from vd_ros.signals import Command
    from vd_ros.topics.inputs import write_command

    publishers = [watch.node.create_publisher(ActuatorCommand, topic, 10) for topic in topics]
    unstamped = write_command(Command(speed=20.0, steer=0.01), 0)

    def answer(_):
        for publisher in publishers:
            publisher.publish(unstamped)

    watch.each = answer


def node():
    """the node at 100 Hz with its default topics"""
    costs = []
    for command in (ours(start_speed=20.0), bare("publish")):
        with watching(command) as watch:
            window = watch.window()
        costs.append(window.cpu / window.messages * 1e6)
    yield Figure("vd_ros, for each period", costs[0], "CPU µs")
    yield Figure("A bare node with the same messages", costs[1], "CPU µs")
    yield Figure("  as much as that", costs[0] / costs[1], "times", most=1.5)


def kilohertz():
    """the node at 1 kHz with its default topics"""
    with watching(ours(start_speed=20.0, rate=1000.0)) as watch:
        window = watch.window()
    yield Figure("Odometry received", window.messages / window.wall, "Hz", least=995, wall=True)
    yield Figure("Share of one core", 100 * window.cpu / window.simulated, "%", most=100)


def lockstep():
    """round trips with a controller that answers at once"""
    windows = []
    for command in (ours(start_speed=20.0, lockstep="true", real_time_factor=0.0), bare("answer")):
        with watching(command) as watch:
            commander(watch, ["command"])
            windows.append(watch.window())
    for name, window in zip(("vd_ros", "Two bare nodes"), windows, strict=True):
        yield Figure(name, window.messages / window.wall, "a second", wall=True)
        yield Figure("  in the node, for each", window.cpu / window.messages * 1e6, "CPU µs")
    own, plain = (window.messages / window.wall for window in windows)
    yield Figure("As many as the bare nodes", own / plain, "times", least=0.5, wall=True)


def fleet():
    """50 vehicles in 3d at 50 Hz, in one process"""
    with TemporaryDirectory() as folder:
        file = Path(folder, "fleet.yaml")
        file.write_text(FLEET)
        with watching(ours("fleet_node", fleet=file), "car1/odom") as watch:
            cruising = watch.window()
            commander(watch, [f"car{number}/command" for number in range(1, 51)])
            commanded = watch.window()
    for name, window in (("Holding their speed", cruising), ("With 50 Hz of commands", commanded)):
        yield Figure(name, 100 * window.cpu / window.simulated, "% of a core", most=100)
        yield Figure("  of real time", window.simulated / window.wall, "times", 0.99, wall=True)


def start():
    """from starting the node to receiving its odometry"""
    runs = []
    for _ in range(3):
        with watching(ours(start_speed=0.0)) as watch:
            runs.append((watch.first_message(), cpu_of(watch.process)))
    yield Figure("The best of three", min(runs)[0], "s", most=2, wall=True)
    yield Figure("  in the node", min(cpu for _, cpu in runs), "CPU s")


def first_start():
    """the same, with nothing compiled"""
    command = ours(start_speed=0.0)
    with TemporaryDirectory() as cache, watching(command, NUMBA_CACHE_DIR=cache) as watch:
        yield Figure("To the first message", watch.first_message(), "s", most=20, wall=True)
        yield Figure("  in the node", cpu_of(watch.process), "CPU s")
        yield Figure(
            "It says that it is compiling", watch.log.read_text().count("Compiling"), "times", 1
        )
