"""Starts a vehicle, and a driver that follows `path:=FILE` or the topic `path`.

It takes the arguments of vehicle.launch.py too, such as vehicle:=NAME and record:=DIR.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from vd_ros.nodes.launching import after

# Each is a parameter of the driver. All default to empty, which leaves that parameter alone.
PARAMETERS = {
    "path": "A table of x_m, y_m and optionally speed_mps (wait for the topic path)",
    "closed": "Whether the path is a loop (if it ends where it began)",
    "laps": "Of a loop; 0 is endless (1)",
    "max_speed": "In m/s (50 km/h, or as the table says)",
    "max_lateral_acceleration": "In m/s² (3)",
    "max_acceleration": "In m/s² (1.5)",
    "max_deceleration": "In m/s² (2)",
}


def generate_launch_description():
    share = Path(get_package_share_directory("vd_ros"))
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(n, default_value="", description=d)
                for n, d in PARAMETERS.items()
            ),
            IncludeLaunchDescription(str(share / "launch/vehicle.launch.py")),
            OpaqueFunction(function=driver),
        ]
    )


def driver(context):
    def argument(name):
        return LaunchConfiguration(name).perform(context)

    given = {
        f"launch.{name}": ParameterValue(TextSubstitution(text=argument(name)), value_type=str)
        for name in PARAMETERS
        if argument(name)
    }
    node = Node(
        package="vd_ros",
        executable="driver_node",
        namespace=argument("namespace") or None,
        parameters=[given] if given else [],
        output="screen",
        on_exit=after("the driver"),
    )
    return [node]
