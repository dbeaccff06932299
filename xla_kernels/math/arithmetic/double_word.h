// Double-word arithmetic: a value held as hi + lo, with about twice the precision of one word.
// The error-free steps are those of Dekker (1971) and Knuth. u is the unit roundoff. On
// normalised operands, a product is within 8u^2, and a sum within 4u^2 of its terms' size.
//
// To save operations, results are not normalised: |lo| may be a few u times |hi|. After a sum that
// can cancel, it may be far more, and the caller normalises before it multiplies or compares.
//
// In all of math/, V is a lane type and holds one word, and A is either V or Dw<V>. Operations are
// overloaded for both, so that one formula can serve two precisions.
#pragma once

#include "xla_kernels/lanes/lanes.h"

namespace jaxcomplex::JC_TARGET {

template <class V>
using MaskOf = typename V::Mask;

template <class V>
constexpr int kPrecision = std::numeric_limits<typename V::Element>::digits;

template <class V>
constexpr bool kIsDouble = kPrecision<V> == 53;

constexpr double two_to(int k) {
  double result = 1;
  for (; k > 0; --k) result *= 2;
  for (; k < 0; ++k) result /= 2;
  return result;
}

template <int k>
constexpr double kTwoTo = two_to(k);

template <class V>
struct Dw {
  V hi, lo;
};

template <class V>
JC_INLINE V top_word(V x) {
  return x;
}

template <class V>
JC_INLINE V top_word(Dw<V> x) {
  return x.hi;
}

template <class A>
using LanesOf = decltype(top_word(A{}));

template <class A>
constexpr bool kHasTwoWords = !std::is_same_v<A, LanesOf<A>>;

// a plus x's low word, if it has one.
template <class V>
JC_INLINE V with_low(V a, V) {
  return a;
}

template <class V>
JC_INLINE V with_low(V a, Dw<V> x) {
  return a + x.lo;
}

// Converts to A. If that is one word, the compiler drops the work on x's low word.
template <class A, class V>
JC_INLINE A as(Dw<V> x) {
  if constexpr (kHasTwoWords<A>) {
    return x;
  } else {
    return x.hi;
  }
}

template <class A>
JC_INLINE A as(LanesOf<A> x) {
  return as<A>(Dw<LanesOf<A>>{x, 0});
}

// Word number kIndex of a constant in coefficients.h.
template <template <class> class Constant, class V, int kIndex = 0>
JC_INLINE V word() {
  constexpr double kWord = Constant<typename V::Element>::kWords[kIndex];
  return kWord;
}

// As many words of it as an A holds.
template <template <class> class Constant, class A, class V = LanesOf<A>>
JC_INLINE A constant() {
  return as<A>(Dw<V>{word<Constant, V>(), word<Constant, V, 1>()});
}

// Signs, selection and exact scaling.

template <class V>
JC_INLINE Dw<V> operator-(Dw<V> a) {
  return {-a.hi, -a.lo};
}

template <class V>
JC_INLINE Dw<V> negate_if(MaskOf<V> m, Dw<V> a) {
  return {negate_if(m, a.hi), negate_if(m, a.lo)};
}

template <class V>
JC_INLINE Dw<V> times_sign(Dw<V> a, V b) {
  return {times_sign(a.hi, b), times_sign(a.lo, b)};
}

template <class V>
JC_INLINE V with_sign(V a, V b) {
  return times_sign(abs(a), b);
}

template <class V>
JC_INLINE Dw<V> abs(Dw<V> a) {
  return times_sign(a, a.hi);
}

template <class V>
JC_INLINE Dw<V> select(MaskOf<V> m, Dw<V> a, Dw<V> b) {
  return {select(m, a.hi, b.hi), select(m, a.lo, b.lo)};
}

template <class V>
JC_INLINE V times_power_of_two(V a, V power) {
  return a * power;
}

template <class V>
JC_INLINE Dw<V> times_power_of_two(Dw<V> a, V power) {
  return {a.hi * power, a.lo * power};
}

template <class V>
JC_INLINE V twice(V a) {
  return a + a;
}

template <class V>
JC_INLINE Dw<V> twice(Dw<V> a) {
  return {a.hi + a.hi, a.lo + a.lo};
}

template <class A>
JC_INLINE A half(A a) {
  return times_power_of_two(a, LanesOf<A>(0.5));
}

template <class V>
JC_INLINE Dw<V> scale(Dw<V> a, V k) {
  return {scale(a.hi, k), scale(a.lo, k)};
}

// As `scale`, for any integer k. k is clamped to +-2 (kBias - 1), which is enough to overflow or
// underflow all but the most extreme a.
template <class V>
JC_INLINE V scale_far(V a, V k) {
  return scale(a, min(max(k, 2 - 2 * V::kBias), 2 * V::kBias - 2));
}

template <class V>
JC_INLINE Dw<V> scale_far(Dw<V> a, V k) {
  return {scale_far(a.hi, k), scale_far(a.lo, k)};
}

// Sums.

// TwoSum: a + b exactly, in six operations.
template <class V>
JC_INLINE Dw<V> exact_sum(V a, V b) {
  const V hi = a + b, b_part = hi - a;
  return {hi, (a - (hi - b_part)) + (b - b_part)};
}

// Fast2Sum: the same in three, if the operands are *ordered*: a is a multiple of b's last place, as
// it is if a is zero, or its exponent is at least b's. Each caller says why they are.
template <class V>
JC_INLINE Dw<V> ordered_sum(V a, V b) {
  const V hi = a + b;
  return {hi, b - (hi - a)};
}

template <class V>
JC_INLINE Dw<V> ordered_difference(V a, V b) {
  const V hi = a - b;
  return {hi, (a - hi) - b};
}

template <class V>
JC_INLINE Dw<V> plus_low(Dw<V> a, V lo) {
  return {a.hi, a.lo + lo};
}

template <class V>
JC_INLINE Dw<V> ordered_sum(V a, Dw<V> b) {
  return plus_low(ordered_sum(a, b.hi), b.lo);
}

template <class V>
JC_INLINE Dw<V> ordered_sum(Dw<V> a, V b) {
  return plus_low(ordered_sum(a.hi, b), a.lo);
}

template <class V>
JC_INLINE Dw<V> ordered_sum(Dw<V> a, Dw<V> b) {
  return plus_low(ordered_sum(a.hi, b.hi), a.lo + b.lo);
}

template <class V>
JC_INLINE Dw<V> operator+(Dw<V> a, V b) {
  return plus_low(exact_sum(a.hi, b), a.lo);
}

template <class V>
JC_INLINE Dw<V> operator+(Dw<V> a, Dw<V> b) {
  return plus_low(exact_sum(a.hi, b.hi), a.lo + b.lo);
}

template <class V>
JC_INLINE Dw<V> operator-(Dw<V> a, Dw<V> b) {
  return a + -b;
}

template <class V>
JC_INLINE V normalised(V a) {
  return a;
}

// Ordered even after cancellation: hi is then a multiple of the terms' last place, and lo a few of
// those at most.
template <class V>
JC_INLINE Dw<V> normalised(Dw<V> a) {
  return ordered_sum(a.hi, a.lo);
}

template <class V>
JC_INLINE V rounded(V a) {
  return a;
}

template <class V>
JC_INLINE V rounded(Dw<V> a) {
  return a.hi + a.lo;
}

// The sum to double-word accuracy however far it cancels. The terms first become a
// non-overlapping expansion, smallest first (Shewchuk, 1997). So the sums that follow are ordered:
// each term is zero, or exceeds all that is before it.
template <class V, int kCount>
JC_INLINE Dw<V> cancelling_sum(V (&terms)[kCount]) {
  for (int i = 1; i < kCount; ++i) {
    for (int j = 0; j < i; ++j) {
      const Dw<V> sum = exact_sum(terms[i], terms[j]);
      terms[i] = sum.hi, terms[j] = sum.lo;
    }
  }
  Dw<V> total = ordered_sum(terms[1], terms[0]);
  for (int i = 2; i < kCount; ++i) total = ordered_sum(terms[i], total);
  return total;
}

// x minus a constant. Three words of it are used, so the result is accurate however near x is.
template <template <class> class Constant, class A, class V>
JC_INLINE A offset_from(V x) {
  const Dw<V> top = exact_sum(x, -word<Constant, V>());
  const Dw<V> sum = exact_sum(top.hi, -word<Constant, V, 1>());
  return as<A>(plus_low(sum, top.lo - word<Constant, V, 2>()));
}

// Products. `product` takes single and double words alike, for code that serves both.

// TwoProduct: exact, unless the low word underflows.
template <class V>
JC_INLINE Dw<V> product(V a, V b) {
  const V hi = a * b;
  return {hi, fma(a, b, -hi)};
}

template <class V>
JC_INLINE Dw<V> product(Dw<V> a, V b) {
  const Dw<V> top = product(a.hi, b);
  return {top.hi, fma(a.lo, b, top.lo)};
}

template <class V>
JC_INLINE Dw<V> product(V a, Dw<V> b) {
  return product(b, a);
}

template <class V>
JC_INLINE Dw<V> product(Dw<V> a, Dw<V> b) {
  const Dw<V> top = product(a, b.hi);
  return {top.hi, fma(a.hi, b.lo, top.lo)};
}

template <class V, class B>
JC_INLINE Dw<V> operator*(Dw<V> a, B b) {
  return product(a, b);
}

template <class V>
JC_INLINE Dw<V> square(V a) {
  return product(a, a);
}

template <class V>
JC_INLINE Dw<V> square(Dw<V> a) {
  const Dw<V> top = square(a.hi);
  return {top.hi, fma(a.hi + a.hi, a.lo, top.lo)};
}

// a * b with one rounding. Here alone, a.lo may be a few per cent of a.hi.
template <class V>
JC_INLINE V rounded_product(Dw<V> a, V b) {
  return fma(a.hi, b, a.lo * b);
}

template <class V>
JC_INLINE V rounded_product(Dw<V> a, Dw<V> b) {
  return fma(a.hi, b.hi, fma(a.lo, b.hi, a.hi * b.lo));
}

// a * b + c, where the result is within a factor of 2 of c, so that c - hi is exact.
template <class V>
JC_INLINE Dw<V> nudged(V c, V a, V b) {
  const V hi = fma(a, b, c);
  return {hi, fma(a, b, c - hi)};
}

template <class V>
JC_INLINE Dw<V> nudged(V c, Dw<V> a, V b) {
  const Dw<V> top = nudged(c, a.hi, b);
  return {top.hi, fma(a.lo, b, top.lo)};
}

template <class V>
JC_INLINE Dw<V> nudged(V c, V a, Dw<V> b) {
  return nudged(c, b, a);
}

template <class V>
JC_INLINE Dw<V> nudged(V c, Dw<V> a, Dw<V> b) {
  const Dw<V> top = nudged(c, a, b.hi);
  return {top.hi, fma(a.hi, b.lo, top.lo)};
}

// For |large| >= |small|.
template <class V>
JC_INLINE Dw<V> ordered_squares(V large, V small) {
  const Dw<V> top = square(large);
  return plus_low(nudged(top.hi, small, small), top.lo);
}

// a^2 + b^2, for a, b >= 0.
template <class V>
JC_INLINE Dw<V> sum_of_squares(V a, V b) {
  return ordered_squares(max(a, b), min(a, b));
}

template <class V>
JC_INLINE Dw<V> sum_of_squares(Dw<V> a, Dw<V> b) {
  const Dw<V> top = sum_of_squares(a.hi, b.hi);
  return {top.hi, fma(fma(a.hi, a.lo, b.hi * b.lo), 2, top.lo)};
}

}  // namespace jaxcomplex::JC_TARGET
