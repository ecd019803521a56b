# The compiler for scripts/fuzz, with libFuzzer and the sanitizers. Only that script creates it.
name: flumen-fuzz
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clangxx=20
  - compiler-rt=20
  - gxx=14  # so that clang takes the standard library of the program
