# Linters and the independent snapshot readers. Only the checks create it.
name: flumen-checks
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - clang-format=20
  - clang-tools=20
  - clang-20  # its built-in headers, which clang-tidy needs
  - llvm-openmp
  - ruff
  - mypy
  - yt
  - vtk-base
