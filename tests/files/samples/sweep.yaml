format_version: 1
scenario: step_steer
fixed:
  model: 7dof
  solver: discrete
  mass: 1600.5
grid:
  commands.3.steer_rad: [0.02, 0.04]
  vehicle: [sedan, bmw_x5]
  friction: {min: 0.8, max: 1.0, count: 2}
random:
  payload.mass:
    uniform: [0, 400]
draws: 1
limits:
  max_abs_roll_rad: {max: 0.15}
