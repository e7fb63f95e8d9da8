format_version: 1
description: The stored scenario, until just before it brakes.
scenario: scenario.yaml
fixed: {model: none, duration: 1, terrain: flat, commands.2.steer_rad: 0}
grid:
  start.x: [0, 20]
  start.yaw: {min: 0, max: 0.5, count: 2}
random:
  start.y: {uniform: [3, 4]}
draws: 2
seed: 7
limits:
  distance_m: {min: 9, max: 11}
