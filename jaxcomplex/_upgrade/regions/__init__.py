"""Fusion: each connected piece of elementwise ops, broadcasts and sums becomes one primitive.

Imports run down this list:

    fuse, inlining, grouping, nodes           from a program's steps to regions
    primitive, derivatives, faults            a region as a primitive, and its rules
    lowering, costs, versions                 the choice between the next three
    in_xla                                    as ops on arrays
    partitioned                               as a custom call on each device
    native, translation, encoding, assembler  as one custom call
    region, formula, sum_start                what a region is
"""
