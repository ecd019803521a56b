layouts:
  - coordinates:
      x: [0, 500.5]
      y: [0, 100]
turbines:
  hub_height: 90
  rotor_diameter: 100
  performance:
    Ct_curve: {Ct_wind_speeds: [3, 25], Ct_values: [0.8, 0.2]}
