"""Starts one simulated vehicle. An argument that is given wins over `params_file`."""

from pathlib import Path

from ament_index_python.packages import get_package_share_directory, get_packages_with_prefixes
from launch.actions import DeclareLaunchArgument, IncludeLaunchDescription, OpaqueFunction
from launch.conditions import IfCondition
from launch.substitutions import LaunchConfiguration, TextSubstitution
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from launch import LaunchDescription
from vd_ros.nodes.launching import after

# Each is a parameter of the node. All default to empty, which leaves that parameter alone.
PARAMETERS = {
    "vehicle": "A preset's name or a vehicle file (sedan)",
    "model": "Built in, a plugin or an FMU (3d; motorcycle for a two-wheeler)",
    "solver": "continuous or discrete (continuous)",
    "step": "Period of inputs and discrete logic in s (0.001)",
    "tire": "Fitted to every axle (the vehicle's own)",
    "terrain": "flat, grade:0.1, iso8608:C, a file, or topic to wait for terrain_contacts (flat)",
    "friction": "Of that terrain (1)",
    "start_pose": "[x, y, yaw] in m and rad (on the terrain's map, or the origin)",
    "start_speed": "In m/s (0)",
    "seed": "Of all noise (0)",
    "duration": "End after this many simulated seconds (never)",
    "record": "A new folder for a bag of the whole run (none)",
    "rate": "Of the outputs in Hz (100)",
    "command_timeout": "Brake after this many seconds without a command; 0 is never (0.5)",
    "frame_prefix": "Goes before the names of the frames, as in car1/ (none)",
    "publish_clock": "Own the time and publish /clock (false)",
    "real_time_factor": "Speed of that clock; 0 is as fast as possible (1)",
    "use_sim_time": "Follow another node's /clock (false)",
    "start_paused": "Wait for a service to resume or to step (false)",
    "lockstep": "Own the time, and wait for the controller in each control period (false)",
    "control_period": "Of lockstep, in s (the period of odom)",
    "lockstep_start": "wait for a controller, or run until its first command (wait)",
}


def generate_launch_description():
    return LaunchDescription(
        [
            *(
                DeclareLaunchArgument(n, default_value="", description=d)
                for n, d in PARAMETERS.items()
            ),
            DeclareLaunchArgument("params_file", default_value="", description="A parameter file"),
            DeclareLaunchArgument("namespace", default_value="", description="Of the topics"),
            DeclareLaunchArgument("rviz", default_value="false", description="Also start RViz"),
            OpaqueFunction(function=nodes),
            DeclareLaunchArgument("cockpit", default_value="false", description="Serve the page"),
            IncludeLaunchDescription(
                str(Path(get_package_share_directory("vd_ros"), "launch/cockpit.launch.py")),
                condition=IfCondition(LaunchConfiguration("cockpit")),
            ),
        ]
    )


def nodes(context):
    def argument(name):
        return LaunchConfiguration(name).perform(context)

    def is_on(name):
        return bool(argument(name)) and IfCondition(argument(name)).evaluate(context)

    for_autoware = [name for name in context.launch_configurations if name.startswith("autoware.")]
    # As text, which the node reads and checks. And under another name: where two files give one
    # parameter two types, rcl keeps both, and the number in `params_file` would win.
    given = {
        f"launch.{name}": ParameterValue(TextSubstitution(text=argument(name)), value_type=str)
        for name in (*PARAMETERS, *for_autoware)
        if argument(name)
    }
    if argument("use_sim_time"):  # rclpy reads this one itself
        given["use_sim_time"] = is_on("use_sim_time")
    if is_on("rviz"):
        given["publish_wheel_tf"] = True
    files = [Path(argument("params_file")).expanduser()] if argument("params_file") else []
    if files and not files[0].is_file():  # launch_ros would only warn, and start with the defaults
        raise RuntimeError(f"params_file: there is no file {files[0]}")
    namespace = argument("namespace") or None
    vehicle = Node(
        package="vd_ros",
        executable="vehicle_node",
        name="vehicle",
        namespace=namespace,
        parameters=files + ([given] if given else []),
        output="screen",
        on_exit=after("the vehicle node", end_launch=True),
    )
    simulated = is_on("use_sim_time") or is_on("publish_clock") or is_on("lockstep")
    return [vehicle, viewer(namespace, simulated)] if is_on("rviz") else [vehicle]


def viewer(namespace, use_sim_time):
    if "rviz2" not in get_packages_with_prefixes():
        raise RuntimeError("rviz:=true needs RViz: sudo apt install ros-$ROS_DISTRO-rviz2")
    config = Path(get_package_share_directory("vd_ros"), "config/rviz/vehicle.rviz")
    return Node(
        package="rviz2",
        executable="rviz2",
        namespace=namespace,
        parameters=[{"use_sim_time": use_sim_time}],
        arguments=["-d", str(config)],
    )
