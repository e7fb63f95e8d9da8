format_version: 1
height: 10
grade: 0.02
bank: -0.01
friction: 0.8
map: {file: hill.png, resolution: 2, black: -1, white: 12.107, x: 100, y: 50}
features:
  - {kind: curb, x: 101, y: 50, height: 0.1, length: 0.5, width: 1}
  - {kind: friction, x: 97, y: 50, length: 1, friction: 0.3}
