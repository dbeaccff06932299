"""Batches of small matrices: the jobs behind `jaxcomplex.linalg`, and their derivatives."""
