flumen_library(config DEPENDS fmt::fmt
  USES muparser::muparser nlohmann_json::nlohmann_json toml11::toml11 xxhash
  SOURCES
    case.cpp cells.cpp entries.cpp formula.cpp fortran_file.cpp fortran_text.cpp namelist.cpp schema.cpp section.cpp
    table.cpp text.cpp value.cpp)
