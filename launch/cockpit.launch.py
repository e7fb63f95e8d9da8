"""Serves the cockpit's page for a vehicle that runs in `namespace`."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from vd_ros.nodes.launching import after

# The node's parameter, and its meaning. An empty argument leaves that parameter alone.
ARGUMENTS = {
    "cockpit_host": ("host", "Whoever can reach this address can drive (127.0.0.1)"),
    "cockpit_port": ("port", "Of the cockpit's page; 0 takes a free one (8642)"),
    "terrain": ("terrain", "The vehicle's terrain file, if it has a map"),
}


def generate_launch_description():
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(name, default_value="", description=meaning)
                for name, (_, meaning) in ARGUMENTS.items()
            ),
            DeclareLaunchArgument("namespace", default_value="", description="Of the topics"),
            OpaqueFunction(function=nodes),
        ]
    )


def nodes(context):
    given = {
        parameter: ParameterValue(TextSubstitution(text=text), value_type=str)
        for name, (parameter, _) in ARGUMENTS.items()
        if (text := LaunchConfiguration(name).perform(context))
    }
    cockpit = Node(
        package="vd_ros",
        executable="cockpit_node",
        namespace=LaunchConfiguration("namespace").perform(context) or None,
        parameters=[given] if given else [],
        output="screen",
        on_exit=after("the cockpit"),
    )
    return [cockpit]
