format_version: 1
friction: 0.9
roughness:
  iso_class: B
  seed: 1
features:
  - kind: bump
    x: 1500
    length: 3.7
    height: 0.075
  - {kind: friction, x: 30, length: 10, width: 4, friction: 0.2}
