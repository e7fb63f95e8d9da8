format_version: 1
publish_clock: true
all:
  rate: 50
vehicles:
  - name: ego
    set: {payload.mass: 120.5}
  - name: car
    count: 2
    spacing: [-8, 0.001]
    start_pose: [20, 4, 0]
