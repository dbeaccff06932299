"""Fusion: each connected piece of elementwise ops, broadcasts and sums becomes one primitive.

That primitive is a *region*: an expression on scalars, evaluated at every point of a *box*, which
is the shape that its operands broadcast to. Imports run down this list:

    fuse, inlining, grouping, nodes           from a program's steps to regions
    differentiation, batching                 a region under `grad` and `vmap`
    primitive, derivatives, faults            a region as a primitive, and its expression's rules
    lowering, costs, versions                 the choice between the next three
    in_xla                                    as ops on arrays
    partitioned                               as a custom call on each device
    native, shortcuts, translation,           as one custom call
    encoding, assembler
    region, expression, sum_start             what a region is
"""

from jaxcomplex._fusion import batching, differentiation  # noqa: F401  (they register the rules)
