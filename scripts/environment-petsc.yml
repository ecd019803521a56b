# PETSc with hypre, for the baselines of `flumen bench edge`. It needs another BLAS than the main environment has.
name: flumen-petsc
channels:
  - conda-forge
  - nodefaults
dependencies:
  - petsc=*=real*
  - openmpi=5
  - _openmp_mutex=*=*gnu
