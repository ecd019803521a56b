assembly: {hub_height: 90, number_of_blades: 3, rotor_orientation: upwind}
control: {optimal_tsr: 8}
components:
  hub: {diameter: 4, cone_angle: 2}
  drivetrain:
    outer_shape: {overhang: 5, uptilt: 4}
  blade:
    reference_axis:
      z: {grid: [0, 1], values: [0, 48]}
    outer_shape:
      chord: {grid: [0, 1], values: [4, 1]}
      twist: {grid: [0, 1], values: [12, 0]}
      airfoils: [{name: plate, spanwise_position: 0}]
airfoils:
  - name: plate
    polars:
      - re_sets:
          - cl: {grid: [-180, 10, 180], values: [0, 1, 0]}
            cd: &small {grid: [-180, 180], values: [0.01, 0.01]}
            cm: *small
