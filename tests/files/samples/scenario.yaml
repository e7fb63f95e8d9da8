format_version: 1
description: A loaded car
vehicle: sedan
model: 7dof
solver: discrete
overrides: {payload.mass: 300}
terrain:
  features:
    - {kind: friction, x: 60, length: 15, friction: 0.6}
start:
  speed: 20.5
commands:
  - time_s: 0
    speed_mps: 20.5
    steer_rad: 0.001
    gear: D
  - {time_s: 1, steer_rad: 0.02}
  - {time_s: 3.3, brake: 0.3}
duration: 9
limits:
  max_abs_sideslip_rad: {max: 0.05}
