"""Serves a terrain on terrain_contacts. Start the vehicle with terrain:=topic."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from vd_ros.nodes.launching import after


def generate_launch_description():
    return LaunchDescription(
        [
            DeclareLaunchArgument("terrain", description="flat, grade:0.1, iso8608:C, or a file"),
            DeclareLaunchArgument("friction", default_value="", description="Of that terrain"),
            DeclareLaunchArgument("namespace", default_value="", description="The vehicle's"),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    def argument(name):
        return LaunchConfiguration(name).perform(context)

    given = {
        name: ParameterValue(TextSubstitution(text=argument(name)), value_type=str)
        for name in ("terrain", "friction")
        if argument(name)
    }
    terrain = Node(
        package="vd_ros",
        executable="terrain_node",
        namespace=argument("namespace") or None,
        parameters=[given],
        output="screen",
        on_exit=after("the terrain node"),
    )
    return [terrain]
