flumen_library(tokamak DEPENDS flumen_config
  SOURCES equilibrium.cpp flux_spline.cpp geqdsk.cpp polygon.cpp)
