# PETSc with hypre, for the baselines of `flumen bench edge`. It needs another BLAS than the main environment has.
# Both load into one program, so pin openmpi and hdf5 to that one's versions, as docs/edge.md does.
name: flumen-petsc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - petsc=*=real*
  - openmpi=5
  - _openmp_mutex=*=*gnu
