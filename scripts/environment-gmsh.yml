# Gmsh, which xmhd runs as a program for mesh.generator = "gmsh". The tests create it.
name: flumen-gmsh
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gmsh=4
