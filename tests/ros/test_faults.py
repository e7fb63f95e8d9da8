"""The running node among neighbors that flood it, die, stall or publish a second clock."""

import signal
import sys
from itertools import pairwise
from pathlib import Path

from pytest import approx
from timing import controller, listen_to_odometry, listen_to_problems, replayed, seconds


def megabytes(process):
    status = Path(f"/proc/{process.popen.pid}/status").read_text()
    return int(status.partition("VmRSS:")[2].split()[0]) / 1000


def drive_on(ros, odom, messages, each=None):
    count = len(odom) + messages
    ros.until(lambda: len(odom) >= count, each)


def kill(ros, process):
    ros.processes.remove(process)
    process.signal(signal.SIGKILL)
    process.wait()


def test_a_flood_of_commands(ros, tmp_path):
    from vd_ros.msg import PowertrainState

    node = ros.run_node(vehicle="reference_car", record="bag", rate=20, command_timeout=0)
    odom, powertrain = listen_to_odometry(ros), ros.listen(PowertrainState, "powertrain")
    flood = ros.start(sys.executable, Path(__file__).with_name("flood.py"))
    ros.until(lambda: powertrain and powertrain[-1].steering_wheel > 0)
    drive_on(ros, odom, 20)
    before = megabytes(node)
    drive_on(ros, odom, 40)
    assert megabytes(node) - before < 20
    assert flood.stop() == 0
    ros.until(lambda: powertrain[-1].steering_wheel == approx(-1.0))
    stamps = [seconds(message.header.stamp) for message in odom]
    assert [b - a for a, b in pairwise(stamps)] == approx([0.05] * (len(odom) - 1), abs=1e-5)
    assert node.stop() == 0
    assert replayed(tmp_path / "bag")[-1].steering_wheel == approx(-1.0)


def test_the_commander_and_the_ground_die(ros):
    settings = {"terrain": "topic", "start_speed": 3, "timeout_deceleration": 6}
    ros.run_node(vehicle="reference_car", rate=20, **settings)
    odom, problems = listen_to_odometry(ros), listen_to_problems(ros)
    ground = ros.run_node("terrain_node", terrain="grade:0.1")
    twist = ("/cmd_vel", "geometry_msgs/msg/Twist", "{linear: {x: 5}}")
    commander = ros.start("ros2", "topic", "pub", "-r", 20, *twist)
    ros.until(lambda: odom[-1].pose.pose.position.z > 0.1 and odom[-1].twist.twist.linear.x > 4)
    kill(ros, ground)
    kill(ros, commander)
    ros.until(lambda: abs(odom[-1].twist.twist.linear.x) < 0.05)
    ros.until(lambda: "stale" in problems() and "command timeout" in problems())
    position = odom[-1].pose.pose.position
    assert position.z == approx(0.1 * position.x, abs=0.02)


def test_a_controller_in_lockstep_dies_and_is_started_again(ros, tmp_path):
    settings = {"lockstep": True, "real_time_factor": 0, "rate": 20, "lockstep_timeout": 0.5}
    node = ros.run_node(vehicle="reference_car", record="bag", **settings)
    with controller(ros, "stamped"):
        odom = listen_to_odometry(ros)
        drive_on(ros, odom, 10)
    ros.until(lambda: "no answer" in node.output)
    with controller(ros, "stamped"):
        ros.until(lambda: odom[-1].twist.twist.linear.x > 6)
    assert node.stop() == 0
    assert replayed(tmp_path / "bag")[-1].vx > 6


def test_a_stalled_reliable_subscriber_stalls_nothing(ros):
    node = ros.run_node(model="none", rate=250)
    odom = listen_to_odometry(ros)
    recorder = ros.start("ros2", "bag", "record", "-a")
    ros.until(lambda: ros.node.count_subscribers("wheel_states"))
    recorder.signal(signal.SIGSTOP)
    drive_on(ros, odom, 600)  # over 1 MB, which is twice what a writer would buffer for it
    assert ros.node.count_subscribers("wheel_states"), "it went on only after giving it up"
    assert node.stop() == 0


def test_a_clock_with_two_owners(ros, tmp_path):
    from nav_msgs.msg import Odometry
    from rosgraph_msgs.msg import Clock

    node = ros.run_node(model="none", use_sim_time=True, start_speed=10, rate=20, record="bag")
    odom, problems = ros.listen(Odometry, "odom"), listen_to_problems(ros)
    leader, rival = (ros.publisher(Clock, "/clock") for _ in range(2))
    times = {leader: 100.0}

    def tick():
        for publisher in times:
            times[publisher] += 0.05
            message = Clock()
            message.clock.sec, message.clock.nanosec = divmod(round(times[publisher] * 1e9), 10**9)
            publisher.publish(message)

    ros.until(lambda: odom and "/clock has 2 publishers" in problems(), tick)
    times[rival] = times[leader] - 30
    drive_on(ros, odom, 30, tick)
    elapsed = seconds(odom[-1].header.stamp) - seconds(odom[0].header.stamp)
    assert 1 < elapsed < times[leader] - 100
    assert odom[-1].pose.pose.position.x - odom[0].pose.pose.position.x == approx(10 * elapsed)
    del times[leader]
    ros.until(lambda: seconds(odom[-1].header.stamp) == approx(times[rival], abs=1), tick)
    times[rival] += 3600
    ros.until(lambda: odom[-1].header.stamp.sec > 3600, tick)
    assert node.stop() == 0
    states = replayed(tmp_path / "bag")
    assert states[-1].x == approx(10 * states[-1].time) and states[-1].time < 600


def test_an_owner_of_the_clock_reports_a_second_one(ros):
    from rosgraph_msgs.msg import Clock

    node = ros.run_node(model="none", publish_clock=True)
    listen_to_odometry(ros)
    assert "publishers" not in node.output
    ros.node.create_publisher(Clock, "/clock", 1)
    ros.until(lambda: "/clock has 2 publishers" in node.output)


def test_transforms_from_before_a_jump_back_are_forgotten(ros):
    import tf2_ros
    from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
    from nav_msgs.msg import Odometry
    from rosgraph_msgs.msg import Clock

    ros.run_node(model="none", use_sim_time=True)
    odom, clocks = ros.listen(Odometry, "odom"), ros.publisher(Clock, "/clock")
    poses = ros.publisher(PoseWithCovarianceStamped, "initialpose")
    broadcaster = tf2_ros.TransformBroadcaster(ros.node)
    now, pose, link = Clock(), PoseWithCovarianceStamped(), TransformStamped(child_frame_id="odom")
    link.header.frame_id = pose.header.frame_id = "map"

    def tick():
        carry, now.clock.nanosec = divmod(now.clock.nanosec + 10**7, 10**9)
        now.clock.sec += carry
        link.header.stamp = now.clock
        clocks.publish(now)
        broadcaster.sendTransform(link)
        poses.publish(pose)

    for x in (1000, 5):
        now.clock.sec, link.transform.translation.x = x, -float(x)
        ros.until(lambda x=x: odom and odom[-1].pose.pose.position.x == approx(x), tick)


def test_a_single_pose_is_not_lost(ros):
    import tf2_ros
    from geometry_msgs.msg import PoseWithCovarianceStamped, TransformStamped
    from rclpy.qos import qos_profile_sensor_data

    # So fast that 2 s of simulated time pass before the node has found the transform.
    ros.run_node(model="none", step=0.1, rate=0.5, publish_clock=True, real_time_factor=100)
    odom = listen_to_odometry(ros)
    link = TransformStamped(child_frame_id="odom")
    link.header.frame_id, link.transform.translation.x = "map", 100.0
    tf2_ros.StaticTransformBroadcaster(ros.node).sendTransform(link)
    pose = PoseWithCovarianceStamped()
    pose.header.frame_id = "map"

    def arrived():
        return odom[-1].pose.pose.position.x == approx(pose.pose.pose.position.x - 100)

    for x in range(1, 11):
        pose.pose.pose.position.x = float(x)
        publisher = ros.node.create_publisher(PoseWithCovarianceStamped, "initialpose", 1)
        while not publisher.get_subscription_count():
            assert not ros.processes[0].failed
        publisher.publish(pose)
        ros.until(arrived)
        ros.node.destroy_publisher(publisher)
    pose.pose.pose.position.x = 50.0
    publisher = ros.publisher(PoseWithCovarianceStamped, "initialpose", qos_profile_sensor_data)
    ros.until(arrived, lambda: publisher.publish(pose))


def test_an_override_of_qos_changes_its_own_topic_alone(ros):
    overrides = {
        "qos_overrides./odom.publisher.reliability": "best_effort",
        "qos_overrides./command.subscription.reliability": "reliable",
    }
    ros.run_node(model="none", **overrides)

    def reliability(ask, topic):
        ros.until(lambda: ask(topic))
        return ask(topic)[0].qos_profile.reliability.name

    offers, requests = (
        ros.node.get_publishers_info_by_topic,
        ros.node.get_subscriptions_info_by_topic,
    )
    assert [reliability(offers, t) for t in ("odom", "attitude")] == ["BEST_EFFORT", "RELIABLE"]
    assert [reliability(requests, t) for t in ("command", "cmd_vel")] == ["RELIABLE", "BEST_EFFORT"]
