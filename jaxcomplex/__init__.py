"""Fast, accurate, reproducible complex maths for JAX."""
