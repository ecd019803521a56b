# Everything that builds, runs and tests Flumen. ./flumen and scripts/test create it.
name: flumen
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=14
  - cmake>=3.28
  - ninja
  - ccache
  - openmpi=5
  - libadios2=2.12=mpi_openmpi*
  - hdf5=*=mpi_openmpi*
  - toml11=4
  - nlohmann_json=3
  - cli11=2
  - fmt
  - indicators
  - muparser=2.3
  - xxhash
  - libpng
  - yaml-cpp
  - zlib
  - fftw=3.3
  - mumps-mpi=5
  - libblas=*=*openblas
  - _openmp_mutex=*=*gnu
  - gtest
  - rapidcheck
  - python=3.13
  - pytest
  - pytest-xdist
  - numpy
  - h5py
