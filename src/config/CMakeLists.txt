flumen_library(config DEPENDS fmt::fmt
  USES muparser::muparser nlohmann_json::nlohmann_json toml11::toml11 xxhash
  SOURCES case.cpp formula.cpp namelist.cpp schema.cpp section.cpp table.cpp text.cpp value.cpp)
