# rattler-build build --recipe packaging/conda --channel conda-forge
# The program for CPUs, with the Python package. FLUMEN_SOLVERS="amr;les" in the environment builds only those.
package:
  name: flumen
  version: 0.1.0

source:
  path: ../..

build:
  script:
    env:
      CMAKE_GENERATOR: Ninja
      FLUMEN_SOLVERS: ${{ env.get("FLUMEN_SOLVERS", default="") }}
      FLUMEN_CPU: ${{ "x86-64-v3" if x86_64 else "generic" }}
    content: >-
      python -m pip install . --no-deps --no-build-isolation
      -Ccmake.define.FLUMEN_CPU="$FLUMEN_CPU" -Ccmake.define.FLUMEN_SOLVERS="$FLUMEN_SOLVERS"

requirements:
  build:
    - gxx_${{ target_platform }} 14.*
    - gcc_${{ target_platform }} 14.*
    - sysroot_${{ target_platform }} 2.28.*
    - cmake >=3.28
    - ninja
  host:
    - python 3.13.*
    - pip
    - scikit-build-core >=0.10
    - nanobind >=2.4
    - openmpi 5.*
    - libadios2 2.12.* mpi_openmpi*
    - hdf5 * mpi_openmpi*
    - toml11 4.*
    - nlohmann_json 3.*
    - cli11 2.*
    - fmt
    - indicators
    - muparser 2.3.*
    - xxhash
    - libpng
    - yaml-cpp
    - zlib
    - fftw 3.3.*
    - mumps-mpi 5.*
    - liblapack
    - libblas * *openblas
    - _openmp_mutex * *gnu  # or the solver takes a MUMPS that cannot run beside it
  run:
    - python
    - numpy
    - xarray
    - _openmp_mutex * *gnu
    - libblas * *openblas  # the program is linked to it by name

tests:
  - python:
      imports: [flumen]
  - script:
      - flumen --version

about:
  summary: Simulates fluids and plasmas on GPUs and CPUs
