format_version: 1
axes: z_down
inputs:
  Steering: SW_Angle
outputs:
  Vveh_x: {variable: u, unit: km/h}
  Vveh_y: {variable: v, unit: km/h}
  susp_Z11: {variable: Rebound_11, unit: mm, scale: -1}
  susp_Z12: {variable: Rebound_12, unit: mm, scale: -1}
  susp_Z21: {variable: Rebound_21, unit: mm, scale: -1}
  susp_Z22: {variable: Rebound_22, unit: mm, scale: -1}
parameters:
  - {variable: body.Mass, value: 1500}
