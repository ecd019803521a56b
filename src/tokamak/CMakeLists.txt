flumen_library(tokamak DEPENDS flumen_config flumen_atomic
  SOURCES case_keys.cpp equilibrium.cpp flux_spline.cpp geqdsk.cpp polygon.cpp)
