"""Starts the vehicles of a fleet file on one clock. A given argument wins over the file."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from vd_ros.nodes.launching import after

# Each is a parameter of the node. All default to empty, which leaves the file's value alone.
PARAMETERS = {
    "fleet": "A fleet file, or the name of a shipped one (required)",
    "processes": "Among which the vehicles are dealt (1)",
    "duration": "End after this many simulated seconds (never)",
    "record": "A new folder for one bag of all vehicles (none)",
    "publish_clock": "Own the time and publish /clock (false)",
    "real_time_factor": "Speed of that clock; 0 is as fast as possible (1)",
    "use_sim_time": "Follow another node's /clock (false)",
    "start_paused": "Wait for a service to resume or to step (false)",
    "lockstep": "Own the time, and wait for the controllers in each control period (false)",
    "control_period": "Of lockstep, in s (the period of odom)",
    "lockstep_start": "wait for the controllers, or run until their first commands (wait)",
}


def generate_launch_description():
    described = PARAMETERS | {"namespace": "Goes before the vehicles' own (none)"}
    arguments = [
        DeclareLaunchArgument(name, default_value="", description=description)
        for name, description in described.items()
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=fleet_node)])


def fleet_node(context):
    texts = {name: LaunchConfiguration(name).perform(context) for name in PARAMETERS}
    given = {  # as text, which the node reads and checks
        f"launch.{name}": ParameterValue(TextSubstitution(text=text), value_type=str)
        for name, text in texts.items()
        if text
    }
    node = Node(
        package="vd_ros",
        executable="fleet_node",
        namespace=LaunchConfiguration("namespace").perform(context) or None,
        parameters=[given] if given else [],
        output="screen",
        on_exit=after("the fleet", end_launch=True),
    )
    return [node]
