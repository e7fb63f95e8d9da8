"""Drives the vehicle in `namespace` with a gamepad or a wheel."""

import re
from pathlib import Path

from ament_index_python.packages import get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from vd_ros.nodes.launching import after

ARGUMENTS = {
    "device": ("", "gamepad or wheel (as params_file says, or gamepad)"),
    "params_file": ("", "Other axes and buttons"),
    "joy": ("true", "Also start the driver that publishes joy"),
    "namespace": ("", "Of the topics"),
}


def generate_launch_description():
    declared = [
        DeclareLaunchArgument(name, default_value=default, description=meaning)
        for name, (default, meaning) in ARGUMENTS.items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=nodes)])


def nodes(context):
    device, file, joy, namespace = (LaunchConfiguration(n).perform(context) for n in ARGUMENTS)
    files = [Path(file).expanduser()] if file else []
    if files and not files[0].is_file():  # launch_ros would only warn, and start with the defaults
        raise RuntimeError(f"params_file: there is no file {files[0]}")
    if not device:  # it also chooses the driver, so it must be known here
        named = files and re.search(r"^\s*device:\W*(\w+)", files[0].read_text("utf-8"), re.M)
        device = named[1] if named else "gamepad"
    given = {"launch.device": ParameterValue(TextSubstitution(text=device), value_type=str)}
    teleop = Node(
        package="vd_ros",
        executable="teleop_node",
        namespace=namespace or None,
        parameters=[*files, given],
        output="screen",
        on_exit=after("the teleop node"),
    )
    return [teleop, driver(device, namespace)] if IfCondition(joy).evaluate(context) else [teleop]


def driver(device, namespace):
    if "joy" not in get_packages_with_prefixes():
        raise RuntimeError(
            "joy is missing: sudo apt install ros-$ROS_DISTRO-joy, or add joy:=false"
        )
    wheel = device.strip().lower() == "wheel"
    return Node(
        package="joy",
        executable="joy_node" if wheel else "game_controller_node",
        namespace=namespace or None,
        parameters=[{"deadzone": 0.0 if wheel else 0.05}],
        output="screen",
    )
