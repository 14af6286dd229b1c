"""From a checked program to the tables that the kernels read."""
