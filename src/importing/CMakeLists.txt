flumen_library(importing DEPENDS flumen_run SOURCES draft.cpp)
