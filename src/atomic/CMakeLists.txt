flumen_library(atomic DEPENDS flumen_exec SOURCES amjuel.cpp hydrogen.cpp)
