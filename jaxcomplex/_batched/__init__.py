"""The same small job on each item of a batch, as a primitive."""
