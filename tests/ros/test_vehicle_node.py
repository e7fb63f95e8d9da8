"""The launched node, from outside. Each test imports ROS itself, so that each skip is counted."""

import signal
import time

import pytest
from pytest import approx
from timing import listen_to_odometry, listen_to_problems, seconds

from vd_ros.runtime.replay import Replay


def test_every_output_and_transform(ros):
    import tf2_ros
    from ackermann_msgs.msg import AckermannDriveStamped
    from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
    from rclpy.time import Time
    from sensor_msgs.msg import Imu, JointState
    from std_msgs.msg import String
    from vd_ros.msg import Attitude, PowertrainState, WheelStates

    ros.run_node(vehicle="reference_car", start_speed=20, publish_wheel_tf=True, rate=20)
    odom = listen_to_odometry(ros)
    assert seconds(odom[-1].header.stamp) == approx(time.time(), abs=5)
    buffer = tf2_ros.Buffer()
    tf2_ros.TransformListener(buffer, ros.node)
    wheels, attitude = ros.listen(WheelStates, "wheel_states"), ros.listen(Attitude, "attitude")
    powertrain, imu = ros.listen(PowertrainState, "powertrain"), ros.listen(Imu, "imu/data")
    joints = ros.listen(JointState, "joint_states")
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    urdf = ros.listen(String, "robot_description", latched)
    command = AckermannDriveStamped()
    command.drive.speed, command.drive.steering_angle = 20.0, 0.02
    publisher = ros.publisher(AckermannDriveStamped, "ackermann_cmd", qos_profile_sensor_data)
    ros.until(lambda: len(powertrain) > 50, lambda: publisher.publish(command))

    assert odom[-1].twist.twist.angular.z == approx(0.0952, rel=0.03)
    assert imu[-1].angular_velocity.z == approx(0.0952, rel=0.03)
    assert powertrain[-1].steering_wheel == approx(0.4)
    assert attitude[-1].roll > 0
    assert sum(wheel.load for wheel in wheels[-1].wheels) == approx(1500 * 9.81, rel=0.01)
    assert all(name in urdf[0].data for name in joints[-1].name)
    assert buffer.lookup_transform("base_link", "imu_link", Time()).transform.translation.z == 0.55
    earlier = wheels[-5]
    for wheel in earlier.wheels:
        stamp = Time.from_msg(earlier.header.stamp)
        at = buffer.lookup_transform("odom", f"{wheel.name}_wheel", stamp).transform.translation
        reported = wheel.position
        assert (at.x, at.y, at.z) == approx((reported.x, reported.y, reported.z), abs=0.005)


def test_both_twists_then_pedals_then_timeout(ros):
    from geometry_msgs.msg import Twist, TwistStamped
    from vd_ros.msg import ActuatorCommand

    ros.launch(namespace="car")
    odom, problems = listen_to_odometry(ros, "car/odom"), listen_to_problems(ros)
    stamped, plain = TwistStamped(), Twist()
    stamped.twist.linear.x, plain.linear.x = -2.0, 2.0
    for topic, message, reached in [
        ("cmd_vel", stamped, lambda speed: speed < -1),
        ("cmd_vel", plain, lambda speed: speed > 1),
        ("command", ActuatorCommand(throttle=0.5), lambda speed: speed > 4),
    ]:
        publisher = ros.node.create_publisher(type(message), f"car/{topic}", 10)
        ros.until(
            lambda reached=reached: reached(odom[-1].twist.twist.linear.x),
            lambda publisher=publisher, message=message: publisher.publish(message),
        )
        ros.node.destroy_publisher(publisher)
    ros.until(lambda: abs(odom[-1].twist.twist.linear.x) < 0.05)
    assert "command timeout" in problems()


def test_contacts_and_pose_through_tf2_and_bad_messages(ros):
    import tf2_ros
    from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
    from vd_ros.msg import Contact, TerrainContacts

    ros.launch(terrain="topic")
    odom, problems = listen_to_odometry(ros), listen_to_problems(ros)
    link = TransformStamped(child_frame_id="odom")
    link.header.frame_id = "map"
    link.transform.translation.x, link.transform.translation.z = 100.0, -30.0
    tf2_ros.StaticTransformBroadcaster(ros.node).sendTransform(link)
    pose = PoseWithCovarianceStamped()
    pose.header.frame_id, pose.pose.pose.position.x = "map", 107.0
    poses = ros.publisher(PoseWithCovarianceStamped, "initialpose")
    ros.until(lambda: odom[-1].pose.pose.position.x > 1, lambda: poses.publish(pose))

    ground = TerrainContacts(contacts=[Contact()])
    ground.header.frame_id = "map"
    grounds = ros.publisher(TerrainContacts, "terrain_contacts")
    ros.until(lambda: "point up" in problems(), lambda: grounds.publish(ground))
    ground.contacts[0].normal.z = 1.0
    ros.until(lambda: odom[-1].pose.pose.position.z > 1, lambda: grounds.publish(ground))
    position = odom[-1].pose.pose.position
    assert (position.x, position.z) == approx((7, 30), abs=0.002)
    ros.until(lambda: "stale" in problems())


def test_arguments_win_over_the_file_but_their_defaults_do_not(ros, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "/**:\n  ros__parameters:\n    vehicle: reference_car\n    model: none\n    rate: 10\n"
        "    start_speed: 3\n    duration: 100\n    set: {payload: {mass: 200}}\n"
        "    publish_clock: true\n    real_time_factor: 0\n"
    )
    arguments = {"duration": 2.5, "start_pose": "[1, 2.5, 0]", "record": "my bag"}
    assert ros.launch(vehicle=None, params_file="p.yaml", **arguments).wait() == 0
    replay, states = Replay(tmp_path / "my bag"), []
    assert replay.run(states.append).identical
    setup = replay.runtime.setup
    assert (setup.model, setup.vehicle.mass, setup.vehicle.payload.mass) == ("none", 1500, 200)
    assert (len(states), states[-1].x, states[-1].y) == approx((26, 1 + 3 * 2.5, 2.5))


def test_parameters_have_descriptions_and_ranges(ros):
    from rcl_interfaces.srv import DescribeParameters, GetParameters

    ros.launch(model="none", rate=50)

    def call(kind, service):
        client = ros.node.create_client(kind, f"vehicle/{service}")
        listen_to_odometry(ros)
        ros.until(client.service_is_ready)
        answer = client.call_async(kind.Request(names=["rate"]))
        ros.until(answer.done)
        return answer.result()

    (descriptor,) = call(DescribeParameters, "describe_parameters").descriptors
    assert descriptor.description and descriptor.floating_point_range[0].to_value == 1e4
    assert call(GetParameters, "get_parameters").values[0].double_value == 50


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"start_speed": "fast"}, "start_speed is 'fast'; allowed: -200 to 200 m/s"),
        ({"vehicle": "car.yaml"}, "car.yaml: mass is -1; allowed: 0.5 to 100000 kg"),
        ({"params_file": "missing.yaml"}, "there is no file missing.yaml"),
        ({"params_file": "car.yaml"}, "parameter file"),
        ({"params_file": "qos.yaml"}, "reliability is 'sure'; allowed:"),
        ({"record": "."}, "exists already"),
    ],
)
def test_bad_start_is_explained(ros, tmp_path, arguments, words):
    (tmp_path / "car.yaml").write_text("base: sedan\nmass: -1\n")
    qos = "qos_overrides./odom.publisher.reliability: sure"
    (tmp_path / "qos.yaml").write_text(f"/**:\n  ros__parameters:\n    {qos}\n")
    process = ros.launch(**arguments)
    assert process.wait() != 0
    assert words in process.output


def test_own_clock_at_any_factor_gives_the_same_states(ros, tmp_path):
    from rosgraph_msgs.msg import Clock

    clock = ros.listen(Clock, "/clock")
    ends = []
    for factor, rate in ((2, 100), (0, 10)):
        settings = {"publish_clock": True, "real_time_factor": factor, "rate": rate, "duration": 3}
        process = ros.run_node(start_speed=9, terrain="grade:0.1", record=f"b{rate}", **settings)
        ros.until(lambda process=process: process.popen.poll() is not None)
        assert process.wait() == 0
        assert Replay(tmp_path / f"b{rate}").run(ends.append).identical
    assert ends[300] == ends[-1]
    assert 3.0 in [seconds(message.clock) for message in clock]


def test_follows_another_clock_also_backwards(ros, tmp_path):
    from nav_msgs.msg import Odometry
    from rosgraph_msgs.msg import Clock

    process = ros.launch(use_sim_time=True, start_speed=10, record="bag")
    odom = ros.listen(Odometry, "odom")
    publisher = ros.publisher(Clock, "/clock")
    ros.until(lambda: "Waiting for /clock" in process.output and ros.node.count_publishers("odom"))

    def set_clock(now, condition):
        message = Clock()
        message.clock.sec = now
        end = time.monotonic() + 0.5
        ros.until(
            lambda: condition() and time.monotonic() > end, lambda: publisher.publish(message)
        )

    set_clock(100, lambda: "Running" in process.output)
    set_clock(102, lambda: odom and odom[-1].header.stamp.sec == 102)
    set_clock(100, lambda: True)
    set_clock(101, lambda: odom[-1].header.stamp.sec == 101)
    assert odom[-1].pose.pose.position.x == approx(30, abs=0.05)
    assert process.stop() == 0
    verdict = Replay(tmp_path / "bag").run()
    assert (verdict.outcome, verdict.end) == ("identical", 3)


def test_stalled_node_says_so_and_skips_nothing(ros):
    process = ros.run_node(vehicle="reference_car", start_speed=10)
    odom, problems = listen_to_odometry(ros), listen_to_problems(ros)
    process.signal(signal.SIGSTOP)
    time.sleep(0.7)
    process.signal(signal.SIGCONT)
    resumed = time.time()
    ros.until(lambda: "behind" in problems() and seconds(odom[-1].header.stamp) > resumed)
    elapsed = seconds(odom[-1].header.stamp) - seconds(odom[0].header.stamp)
    assert len(odom) == round(elapsed * 100) + 1
    assert odom[-1].pose.pose.position.x - odom[0].pose.pose.position.x == approx(
        10 * elapsed, 1e-3
    )
