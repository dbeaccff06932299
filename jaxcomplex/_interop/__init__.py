"""Teaches JAX's other tools about our primitives. Importing these modules registers their rules."""

from jaxcomplex._interop import reducers, series  # noqa: F401
