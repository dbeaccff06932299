"""Chooses how a region runs, now that its sizes, its platform and its devices are known."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
from jax.interpreters import mlir

from jaxcomplex._fusion import costs, in_xla, native, partitioned
from jaxcomplex._fusion.encoding import MAX_RANK
from jaxcomplex._fusion.expression import apart
from jaxcomplex._fusion.region import Region
from jaxcomplex._fusion.translation import can_translate
from jaxcomplex._fusion.versions import Version, resolved
from jaxcomplex._programs.steps import evaluate
from jaxcomplex._runtime import compat
from jaxcomplex._runtime.call_cost import count

# Enough to fill a GPU.
_POINTS_IN_A_PIECE = 2**20


def on_cpu(ctx: Any, *operands: Any, region: Region) -> Sequence[Any]:
    region = region.in_memory_order()
    sizes, devices = region.sizes(ctx.avals_in), compat.partition_count(ctx)
    fast = version(region, Version.FAST)
    plain = fast if region.keeps_kernels else version(region, Version.PLAIN)
    is_over_pairs, fused = costs.is_over_pairs(region, sizes), fast
    if is_over_pairs and region.has_only_sums and not region.repeats_bits:
        fused = version(region, Version.SUMMED)._replace(takes_shortcuts=True)
    if can_translate(fused.expression) and (
        region.repeats_bits or costs.is_better_fused(fused, plain, sizes)
    ):
        if devices == 1 and region.rank <= MAX_RANK:
            return native.custom_call(fused, ctx, *operands)
        can_split = _is_static(sizes) and 2 * region.rank <= MAX_RANK
        if can_split and (is_over_pairs or region.repeats_bits):
            in_blocks = functools.partial(partitioned.in_blocks, fused, devices)
            return _lowered(in_blocks, ctx, fused, operands)
    quicker = fast if costs.kernels_pay(region.expression, sizes) else plain
    # XLA cannot fuse a kernel, and would keep its operands and results at every point.
    return _in_xla(ctx, quicker, operands, is_cut=costs.calls_in(quicker.expression) > 0)


def elsewhere(ctx: Any, *operands: Any, region: Region) -> Sequence[Any]:
    # On a GPU a loop costs more than temporaries that are no larger than the operands.
    return _in_xla(ctx, version(region.in_memory_order(), Version.PLAIN), operands, is_cut=False)


def plain_form(*operands: Any, region: Region) -> Sequence[Any]:
    # The region that it shares residuals with may run as usual, so the choice stays open.
    plain = region if region.keeps_kernels else version(region, Version.PLAIN)
    return in_xla.on_arrays(plain, *map(jnp.asarray, operands))


def _is_static(sizes: Sequence[Any]) -> bool:
    return all(isinstance(size, int) for size in sizes)


def version(region: Region, which: Version) -> Region:
    with apart(region.expression.dtypes):
        return region._replace(expression=resolved(region.expression, which))


def _in_xla(ctx: Any, region: Region, operands: Sequence[Any], is_cut: bool) -> Sequence[Any]:
    """It runs in pieces if `is_cut` says so, or if it would otherwise store pairs.

    Regions that must repeat each other's bits stay whole, so that XLA finds what they share.
    """
    sizes = region.sizes(ctx.avals_in)
    function = functools.partial(in_xla.on_arrays, region)
    if (
        (is_cut or costs.would_store_pairs(region, region, sizes))
        and not region.repeats_bits
        and _is_static(sizes)
        and not compat.is_partitioned(ctx)
    ):
        most = _POINTS_IN_A_PIECE * (1 if costs.calls_in(region.expression) else 4)
        # A last, shorter piece has temporaries of its own.
        points = min(most, max(count(sizes) // 4, _POINTS_IN_A_PIECE // 4))
        function = functools.partial(in_xla.in_pieces, region, points)
    return _lowered(function, ctx, region, operands)


def _lowered(function: Any, ctx: Any, region: Region, operands: Sequence[Any]) -> Sequence[Any]:
    with apart(region.expression.dtypes):
        plain = ctx.replace(avals_in=_bare(ctx.avals_in), avals_out=_bare(ctx.avals_out))
        # Pruning drops the slopes that nothing reads, and lowering alone does not prune.
        whole = jax.make_jaxpr(function)(*plain.avals_in)
        pruned = compat.with_only(whole, [True] * len(plain.avals_out))
        return mlir.lower_fun(functools.partial(evaluate, pruned))(plain, *operands)


def _bare(avals: Sequence[Any]) -> list[Any]:
    return [jax.core.ShapedArray(aval.shape, aval.dtype) for aval in avals]
