// JAX's real functions, each within 1 ULP. They run with subnormals flushed, as XLA's do.
#pragma once

#include "xla_kernels/lanes/divider.h"
#include "xla_kernels/math/ranges.h"
#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/log.h"

namespace jaxcomplex::JC_TARGET::interpreter {

template <class X>
JC_INLINE auto real_exp(X x) {
  const auto power = exponential(x);
  const auto top = top_word(x);
  return select(top == top, scale(rounded(power.fraction()), power.k), top);
}

template <class V>
JC_INLINE MaskOf<V> has_logarithm(V x) {
  return (x > V(0)) & (x < V(kInfinity));
}

// Of x if it has one, and otherwise of 1.
template <Accuracy kAccuracy, class V>
JC_INLINE Dw<V> half_real_log(V x) {
  const V y = select(has_logarithm(x), x, V(1)), k = exponent(y);
  const LogArgument<V> reduced = reduce_log(V(0), Dw<V>{scale(y, -k), V(0)});
  return half_log<kAccuracy>(reduced, k + exponent(reduced.power));
}

template <class V>
JC_INLINE V real_log(V x) {
  const V other = select(x == V(0), V(-kInfinity), select(x < V(0), V(kNaN), x));
  return select(has_logarithm(x), twice(rounded(half_real_log<Accuracy::kStandard>(x))), other);
}

// e / (e + 2) with e = expm1(2 |x|), in which nothing cancels. Past 20 it rounds to 1.
template <class V>
JC_INLINE V real_tanh(V x) {
  const V size = abs(x);
  const Dw<V> e = normalised(exponential(twice(min(size, 20))).minus_one());
  const V tanh = rounded(quotient(e, rough_divisor(e + V(2))));
  // Beside 0 the low words would be flushed, so x is handed on, as is a NaN.
  return times_sign(select(size > kTwoTo<-kPrecision<V>>, tanh, size + 0), x);
}

// For a y that is a multiple of 1/2, as in a power of a distance: by a root and a few products.
template <class V>
JC_INLINE V power_by_products(V x, V y) {
  const V root = square_root(x), whole = round(abs(y) - 0.25);
  Dw<V> power =
      select(abs(y) > whole, Dw<V>{root, divided(fnma(root, root, x), twice(root))}, Dw<V>{1, 0});
  for (V left = whole; any(left > 0); left = left - 1) power = select(left > 0, power * x, power);
  if (!any(y < 0)) return rounded(power);
  const V inverse = divided(V(1), power.hi);
  return select(y < 0, rounded(reciprocal(Divisor<V>{power, inverse})), rounded(power));
}

template <class V>
JC_INLINE V power_by_logarithm(V x, V y) {
  const V size = abs(x);
  // The product must not overflow. Any base but 1 is out of range long before this exponent.
  const V doubled = twice(max(min(y, 0x1p70), -0x1p70));
  const V ordinary = real_exp(normalised(half_real_log<Accuracy::kHigh>(size) * doubled));
  const V limit = select((size > 1) ^ (y > 0), V(0), V(kInfinity));
  const MaskOf<V> whole = round(y) == y, odd = whole & !(round(y * 0.5) == y * 0.5);
  const V power = negate_if(odd & sign_bit(x), select(has_logarithm(size), ordinary, limit));
  const MaskOf<V> defined = (x == x) & (y == y) & (whole | !has_logarithm(-x));
  return select((x == 1) | (y == 0), V(1), select(defined, power, V(kNaN)));
}

// As C's pow.
template <class V>
JC_INLINE V real_power(V x, V y) {
  const MaskOf<V> is_short = (round(twice(y)) == twice(y)) & (abs(y) < 4.25) &
                             (x > kTwoTo<-kRange<V, 5>>)&(x < kTwoTo<kRange<V, 5>>);
  const V by_products = any(is_short) ? power_by_products(x, select(is_short, y, V(0))) : V(0);
  return all(is_short) ? by_products : select(is_short, by_products, power_by_logarithm(x, y));
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
