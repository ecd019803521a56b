flumen_library(tokamak DEPENDS flumen_config flumen_atomic
  SOURCES case_keys.cpp eich.cpp equilibrium.cpp flux_spline.cpp geqdsk.cpp polygon.cpp)
target_compile_options(flumen_tokamak PRIVATE ${same_on_any_processor})
