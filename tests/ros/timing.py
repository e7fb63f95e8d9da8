"""What the tests of running nodes share."""

import signal
import sys
from contextlib import contextmanager
from pathlib import Path

from vd_ros.runtime.replay import Replay


def seconds(stamp):
    return stamp.sec + stamp.nanosec * 1e-9


def listen_to_odometry(ros, topic="odom"):
    from nav_msgs.msg import Odometry

    odom = ros.listen(Odometry, topic)
    ros.until(lambda: odom)
    return odom


def listen_to_problems(ros):
    from diagnostic_msgs.msg import DiagnosticArray

    reports = ros.listen(DiagnosticArray, "/diagnostics")
    return lambda: " ".join(status.message for report in reports for status in report.status)


def request(ros, kind, name, message=None, **fields):
    """Send a request, and return its future."""
    client = next((each for each in ros.node.clients if each.srv_name == name), None)
    client = client or ros.node.create_client(kind, name)
    ros.until(client.service_is_ready)
    return client.call_async(message or kind.Request(**fields))


def call(ros, kind, name, message=None, **fields):
    future = request(ros, kind, name, message, **fields)
    ros.until(future.done)
    return future.result()


def trigger(ros, name):
    from std_srvs.srv import Trigger

    response = call(ros, Trigger, name)
    assert response.success, response.message


def set_parameter(ros, node, name, value):
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return call(ros, SetParameters, f"{node}/set_parameters", parameters=parameters).results[0]


@contextmanager
def controller(ros, kind, *namespaces):
    script = Path(__file__).with_name("slow_controller.py")
    process = ros.start(sys.executable, script, kind, *namespaces)
    yield
    process.signal(signal.SIGKILL)
    process.wait()
    ros.processes.remove(process)


def finish(ros, process):
    ros.until(lambda: process.popen.poll() is not None)
    assert process.wait() == 0, process.output


def replayed(bag, namespace=None):
    """The states of a bag, which must replay exactly."""
    states = []
    verdict = Replay(bag, namespace=namespace).run(states.append)
    assert verdict.identical, str(verdict)
    return states
