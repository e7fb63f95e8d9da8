"""Drives a car through the demo: a launch, corners, a slope and a stop. Ends when that is done.

It takes the arguments of vehicle.launch.py too, such as record:=DIR and rviz:=true.
"""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory
from launch.actions import IncludeLaunchDescription
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import Node

from launch import LaunchDescription
from vd_ros.nodes.launching import after


def generate_launch_description():
    share = Path(get_package_share_directory("vd_ros"))
    vehicle = IncludeLaunchDescription(
        str(share / "launch/vehicle.launch.py"),
        launch_arguments=[("terrain", str(share / "config/terrains/hill.yaml"))],
    )
    player = Node(
        package="vd_ros",
        executable="scenario_player",
        namespace=LaunchConfiguration("namespace"),
        parameters=[{"scenario": "demo"}],
        output="screen",
        on_exit=after("the scenario player", end_launch=True),
    )
    return LaunchDescription([vehicle, player])
