flumen_library(report DEPENDS flumen_drawing flumen_tokamak
  SOURCES amr.cpp edge.cpp gk.cpp les.cpp page.cpp pictures.cpp report.cpp xmhd.cpp)
