# Builds a program `flumen` with this plug-in, against an installed Flumen. Or name this folder in FLUMEN_PLUGINS.
cmake_minimum_required(VERSION 3.24)
if(NOT TARGET flumen)
  project(Dust C CXX)
  find_package(Flumen REQUIRED COMPONENTS plugins)
endif()
flumen_plugin(dust amr dust.cpp)
