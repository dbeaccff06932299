"""Random programs in plain JAX, to show that `upgrade` and `install` do not change their results.

`generator` writes a program as source, `inputs` makes its arguments, `oracle` computes the truth,
and `comparison` runs it every way. A new swap or pattern needs a line in `expressions`.
"""
