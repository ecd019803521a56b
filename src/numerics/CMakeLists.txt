flumen_library(numerics DEPENDS flumen_config SOURCES interpolation.cpp)
