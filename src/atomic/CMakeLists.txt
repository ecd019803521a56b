flumen_library(atomic DEPENDS flumen_exec SOURCES adf11.cpp amjuel.cpp element.cpp fits.cpp hydrogen.cpp ladder.cpp)
