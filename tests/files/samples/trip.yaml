path:
  points: [[0, 0], [40.5, 0], [80, 30]]
  max_speed: 12.5
  laps: 1
terrain: grade:0.001
