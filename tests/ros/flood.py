"""Publishes commands as fast as it can: `flood.py`. The last one, after SIGINT, turns right."""

import signal
import time

import rclpy
from rclpy.serialization import serialize_message
from rclpy.signals import SignalHandlerOptions
from vd_ros.msg import ActuatorCommand

if __name__ == "__main__":
    stops = []
    signal.signal(signal.SIGINT, lambda *_: stops.append(True))
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    publisher = rclpy.create_node("flood").create_publisher(ActuatorCommand, "command", 10)
    commands = [ActuatorCommand(throttle=0.2, steering_wheel=i / 1000) for i in range(1, 1000)]
    burst = list(map(serialize_message, commands))
    while not stops:
        for data in burst:
            publisher.publish(data)
    time.sleep(0.2)  # a full socket would drop it
    publisher.publish(ActuatorCommand(throttle=0.2, steering_wheel=-1.0))
    time.sleep(0.2)
