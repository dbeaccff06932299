// Computes an op at a tiny or huge number from its results at an ordinary one, the *scaled input*.
//
// Far out and near 0, an op is a power of z or a logarithm, so both parts can be multiplied by a
// *common* power of two. Beside an axis, each part of a result is a constant or a power of the
// small coordinate, so that coordinate alone can be multiplied by a further power of two, or
// *lifted*. Both scalings are exact, and are undone on the results.
//
// A number's *order* is floor(log2 |x|). A term is *slight* beside another if it is too small to
// change their sum. A lifted coordinate must still be slight.
#pragma once

#include "xla_kernels/math/arithmetic/coefficients.h"
#include "xla_kernels/math/special_values.h"

namespace jaxcomplex::JC_TARGET {

// A term whose order is this far below another's changes their sum by under u/16.
template <class V>
constexpr int kSlight = kPrecision<V> + 5;

// The same for a sum of their squares.
template <class V>
constexpr int kSlightSquare = kPrecision<V> / 2 + 4;

template <class V>
JC_INLINE V order(Complex<V> z) {
  return max(order(z.re), order(z.im));
}

// Whether one multiplication by 2^k is quicker than `scale`, and does the same.
template <class V>
JC_INLINE bool is_one_factor([[maybe_unused]] V k) {
#if defined(JAXCOMPLEX_LANES_AVX2) || defined(JAXCOMPLEX_LANES_NEON)
  return all(abs(k) < V::kBias);
#else
  return false;
#endif
}

// x 2^k, where infinity is 2^kInfiniteOrder. Annex G's limits follow from that.
template <class V>
JC_INLINE V shifted(V x, V k) {
  if (is_one_factor(fma(x, 0, k))) return x * power_of_two(k);  // false if x is infinite
  const MaskOf<V> infinite = is_inf(x);
  return scale_far(select(infinite, times_sign(V(1), x), x),
                   select(infinite, k + kInfiniteOrder, k));
}

// Moves x away from 0 by k steps, for k >= 0, which undoes the scaling of a logarithm's argument. A
// nonzero k must at least double x, so that x's own rounding error counts for half at most.
template <class V>
JC_INLINE V plus_steps(V x, V k, Dw<V> step) {
  const V sum = fma(k, step.hi, fma(k, step.lo, abs(x)));
  return times_sign(select(k > kInfiniteOrder / 2, V(kInfinity), sum), x);
}

// NaN in these lanes. In a scaled input or a restored value, that leaves them to the next tier.
template <class V>
JC_INLINE Complex<V> declined_where(MaskOf<V> condition, Complex<V> z) {
  return select(condition, Complex<V>{kNaN, kNaN}, z);
}

template <class V>
struct ScaledInput {
  V common;
  Complex<V> lift;
  Complex<V> z;

  // Multiplies by 2^common, and then lifts each part whose order is below its floor up to that.
  JC_INLINE ScaledInput(Complex<V> given, V common, Complex<V> floor)
      : common(common),
        lift{max(floor.re - (order(given.re) + common), 0),
             max(floor.im - (order(given.im) + common), 0)},
        z{shifted(given.re, common + lift.re), shifted(given.im, common + lift.im)} {}

  // Lifts each part that is slight beside 1.
  static JC_INLINE ScaledInput lifted(Complex<V> z) { return {z, 0, {-kSlight<V>, -kSlight<V>}}; }
  // Lifts a part that is slight beside the other.
  static JC_INLINE ScaledInput scaled(Complex<V> z, V common) {
    const V floor = order(z) + common - kSlight<V>;
    return {z, common, {floor, floor}};
  }
  static JC_INLINE ScaledInput near_one(Complex<V> z) { return scaled(z, -order(z)); }

  // Undoes the scalings on a result w that goes as z^degree, and whose parts the lifts have
  // enlarged by 2^gain.
  JC_INLINE Complex<V> restored(Complex<V> w, V degree, Complex<V> gain) const {
    const Complex<V> k{fnma(degree, common, -gain.re), fnma(degree, common, -gain.im)};
    if (is_one_factor(max(abs(k.re), abs(k.im))))
      return {w.re * power_of_two(k.re), w.im * power_of_two(k.im)};
    return {scale_far(w.re, k.re), scale_far(w.im, k.im)};
  }
  // A part of a result that vanishes on an axis is proportional to the distance from it, and so has
  // gained that coordinate's lift. The op's symmetry says which parts those are.
  JC_INLINE Complex<V> mirrored(Complex<V> w, V degree = 0) const {
    return restored(w, degree, {0, lift.im});
  }
  JC_INLINE Complex<V> odd(Complex<V> w, V degree = 0) const { return restored(w, degree, lift); }
  JC_INLINE Complex<V> even(Complex<V> w, V degree = 0) const {
    return restored(w, degree, {0, lift.re + lift.im});
  }
};

}  // namespace jaxcomplex::JC_TARGET
