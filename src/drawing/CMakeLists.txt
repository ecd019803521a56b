flumen_library(drawing DEPENDS flumen_analysis USES PNG::PNG
  SOURCES bitmap.cpp colours.cpp contours.cpp figure.cpp font.cpp scale.cpp svg.cpp)
