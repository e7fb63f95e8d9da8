format_version: 1
base: sedan
name: Test car
description: A loaded car
mass: 1650.5
payload: {mass: 300, x: 0.2, z: 0.7}
brakes:
  abs: false
axles:
  all:
    damper_rate: 3000
    tire:
      kind: linear
  rear:
    spring_rate: 34000
    suspension: solid
sensors:
  wheel_odometry:
    axle: rear
actuators:
  steering:
    dead_time: 0.1
    lag: 0.2
