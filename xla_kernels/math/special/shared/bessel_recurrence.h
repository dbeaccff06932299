// K and I at an order v = n + mu >= 0, in the closed right half-plane, by recurrence in the order:
//
//   K[v + 1] = K[v - 1] + (2v / w) K[v],   I[v - 1] = I[v + 1] + (2v / w) I[v].
//
// A recurrence is stable in the direction in which its solution grows. So K goes upward from mu. I
// goes downward from arbitrary values at an order where it is negligible (Miller's method), and is
// then scaled to satisfy the Wronskian I[v] K[v + 1] + I[v + 1] K[v] = 1 / w. For a large w that
// would take about |w| steps, but there I falls so slowly that it can go upward too, from the
// expansion of K at -w.
//
// Both are held as amplitudes S, as in bessel_starts.h. For I, that is I = exp(w) S / sqrt(2 pi w).
#pragma once

#include "xla_kernels/math/special/shared/bessel_starts.h"

namespace jaxcomplex::JC_TARGET {

// |w|, clamped to about 2^+-200 so that its square neither overflows nor underflows.
template <class V>
JC_INLINE V rough_modulus(Complex<V> w) {
  const auto clamped = [](V x) JC_INLINE_LAMBDA { return max(min(abs(x), 0x1p200), 0x1p-200); };
  return rough_root(norm(Complex<V>{clamped(w.re), clamped(w.im)}));
}

// Whether an error grows by at most exp(2 limit) as I recurs upward to this order. `size` is |w|,
// and x is Re w.
template <class V>
JC_INLINE MaskOf<V> can_come_upward(V order, V size, V x, double limit) {
  return (size > order) & (min(x, 0x1p200) * (order * order) < size * size * limit);
}

// An order at which I / K is negligible beside its value at `order`. Each step lowers log(I / K) by
// 2 Re asinh(order / w), which below the turning point is about 2 order x / |w|^2. So this is the
// order at which those steps add up to `fall`, plus `more`. Near the imaginary axis they never do,
// and it is `beyond`, which the caller puts past the turning point.
template <class V>
JC_INLINE V order_above(V order, V size, V x, double fall, double more, V beyond) {
  const V spread = size * size * rough_reciprocal(max(x, 0x1p-100));
  return min(beyond, rough_root(fma(spread, fall, fma(order, order, 0x1p-100))) + more);
}

// Where Miller's method starts, for numbers of type A.
template <class A, class V>
JC_INLINE V starting_order(V order, V size, V x) {
  constexpr double kMore = kHasTwoWords<A> ? 8 : 5, kPerRoot = kHasTwoWords<A> ? 4.5 : 3;
  return order_above(order, size, x, kHasTwoWords<A> ? 52 : 30, kMore,
                     fma(rough_root(size), kPerRoot, max(order, size) + kMore));
}

// A recurrence's factor 1/w. For a tiny w that would overflow, so each step also shrinks the values
// by 2^shrink.
template <class A, class V = LanesOf<A>>
struct Stride {
  Complex<A> over;
  V shrink;

  static JC_INLINE Stride of(const WithExponent<A>& over) {
    const V shrink = min(16 - over.k, 0);
    return {times_power_of_two(over.fraction, power_unless_tiny(over.k + shrink)), shrink};
  }

  // For a term beside one that has the factor 1/w.
  JC_INLINE Complex<A> shrunk(const Complex<A>& x) const {
    return times_power_of_two(x, power_unless_tiny(shrink));
  }
};

// Moves the numbers' exponent into k, so that further steps cannot overflow.
template <class A, class V = LanesOf<A>>
JC_INLINE Rung<A> near_one(const Rung<A>& rung) {
  const V k = max(order(top_word(rung.value)), order(top_word(rung.gap)));
  const V power = power_of_two(-k);
  return {times_power_of_two(rung.value, power), times_power_of_two(rung.gap, power), rung.k + k};
}

// Takes `count` steps of the recurrence from order n + mu: up if `direction` is 1, and down if -1.
// The rung's gap is towards the next order in that direction.
template <class A, class V>
JC_SHARED_BY_OPS Rung<A> climb(Rung<A> rung, const Stride<A>& stride, const V& n, const V& mu,
                               int direction, const V& count) {
  const bool shrinks = any(stride.shrink < 0);
  for (int i = 1;; ++i) {
    const MaskOf<V> active = count > i - 1;
    if (!any(active)) return near_one(rung);
    Rung<A> next = rung;
    if (JC_UNLIKELY(shrinks)) {
      next = {stride.shrunk(rung.value), stride.shrunk(rung.gap), rung.k - stride.shrink};
      // At a negative order the gap can be as tiny as w, and then the shrunk value counts.
      if (i == 1 && direction > 0) {
        next.value = select(mu < 0, scale_far(rung.value, stride.shrink), next.value);
      }
    }
    next.value = next.value + inline_product(rung.gap, stride.over);
    // Ordered: n is a whole number, and |mu| at most a half.
    const A factor = as<A>(ordered_sum(fma(n, 2, 2 * i * direction), twice(mu)));
    next.gap = next.value * factor - next.gap;
    if (i % 8 == 0) next = near_one(next);
    rung = {select(active, next.value, rung.value), select(active, next.gap, rung.gap),
            select(active, next.k, rung.k)};
  }
}

// A solution f = E S / sqrt(w), where E is exp(w) or exp(-w). The members are f, w f' and w E
// (f / E)', each divided by E / sqrt(w). The last gives the scaled functions' slopes without
// cancellation.
template <class A>
struct Solution {
  WithExponent<A> value, slope, damped;
};

// For a solution that came upward, with exp(w) if `grows` and else exp(-w). `power` is the order,
// less a half for a spherical function.
template <class A>
JC_SHARED_BY_OPS Solution<A> from_below(const Rung<A>& rung, const BesselArgument<A>& at,
                                        const A& power, bool grows, bool with_slopes) {
  const WithExponent<A> value{rung.value, rung.k};
  if (!with_slopes) return {value, value, value};
  const WithExponent<A> damped{rung.value * power - rung.gap, rung.k};
  const WithExponent<A> more = at.whole * value;
  return {value, damped + (grows ? more : WithExponent<A>{-more.fraction, more.k}), damped};
}

// I, given K at the same order.
template <class A, class V>
JC_SHARED_BY_OPS Solution<A> from_above(const Rung<A>& k, const BesselArgument<A>& at,
                                        const Stride<A>& stride, const V& n, const V& mu,
                                        const A& power, bool with_slopes) {
  const V order = n + mu, size = rough_modulus(at.w);
  const V count = round(starting_order<A>(order, size, at.w.re) - (order + 0.5));
  // Rounding errors die out only at orders where I falls quickly. So the top steps use one word,
  // and the last `careful` steps use two.
  V careful = 0;
  if constexpr (kHasTwoWords<A>) {
    const V root = rough_root(size);
    const V steep = max(fma(root, 0.9, size + 0.5), fma(root, 0.4, order));
    careful = max(round(order_above(order, size, at.w.re, 8, 0, steep) - (order + 1)), 0);
  }
  const V top = n + 1 + count;
  const Rung<V> rough =
      climb(Rung<V>{{1, 0}, {twice(top + mu), 0}, 0},
            Stride<V>{top_word(stride.over), stride.shrink}, top, mu, -1, count - careful);
  Rung<A> above{as<A>(rough.value), as<A>(rough.gap), 0};
  if constexpr (kHasTwoWords<A>) above = climb(above, stride, n + 1 + careful, mu, -1, careful);

  const Complex<A> own = stride.shrunk(above.value) + above.gap * stride.over;
  const Complex<A> twice_w = as<A>(unless_tiny(at.w) * V(2));
  const Complex<A> wronskian =
      own * (twice_w * k.value + k.gap) - stride.shrunk(above.gap) * k.value;
  const WithExponent<A> factor = at.whole * WithExponent<A>{reciprocal(wronskian), 1 - k.k};
  const WithExponent<A> value = factor * WithExponent<A>{own, 0};
  if (!with_slopes) return {value, value, value};
  // These use I' = (v / w) I[v] + I[v + 1]. The form with the order below would cancel where w and
  // the order are both tiny.
  const WithExponent<A> first = value * power;
  return {value, first + factor * at.whole * WithExponent<A>{above.value, stride.shrink},
          first + factor * WithExponent<A>{-above.gap, stride.shrink}};
}

}  // namespace jaxcomplex::JC_TARGET
