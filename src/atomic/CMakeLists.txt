flumen_library(atomic DEPENDS flumen_exec flumen_numerics
  SOURCES adf11.cpp amjuel.cpp element.cpp fits.cpp hydrogen.cpp ladder.cpp)
