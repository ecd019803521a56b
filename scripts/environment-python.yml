# What builds and tests the Python package. The tests and the linters create it.
name: flumen-python
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - nanobind>=2.4
  - scikit-build-core>=0.10
  - pip
  - numpy
  - xarray
  - h5py
  - pytest
