// Evaluates the tables of coefficients.h.
#pragma once

#include "xla_kernels/math/arithmetic/coefficients.h"
#include "xla_kernels/math/arithmetic/complex.h"

namespace jaxcomplex::JC_TARGET {

// Relative errors of the real functions, as tests/test_arithmetic.py checks them. Each u costs up
// to 1 ULP in a result. High accuracy is for formulas that then amplify the error.
//
//                            standard   high
//   exp, expm1, sinh, cosh   0.04u      0.005u
//   sin, cos                 0.15u      0.005u
//   1 - cos, 1 + cos         0.4u       0.01u
//   log, atan2               0.15u      0.001u
//
// For a float angle next to a quarter turn, the reduction adds up to 0.03u, and twice that to
// 1 - cos and 1 + cos.
enum class Accuracy { kStandard, kHigh };

template <Accuracy kAccuracy, template <class> class Standard, template <class> class High, class V>
using FitFor = std::conditional_t<kAccuracy == Accuracy::kHigh, High<typename V::Element>,
                                  Standard<typename V::Element>>;

// Entry `index` of Table<T>::kEntries, which is a TableOf<T, size>.
template <template <class> class Table, class V>
JC_INLINE V entry(V index) {
  // CUDA's device code can read a function's static constant, but not a class's.
  static constexpr auto kEntries = Table<typename V::Element>::kEntries;
  return look_up(kEntries.at, index);
}

// The terms from kFirst on, divided by x^kFirst. The leading steps, whose roundings would show,
// are done in double words.
template <class Fit, int kFirst = 0, class X>
JC_INLINE auto polynomial(X x) {
  using V = LanesOf<X>;
  constexpr double kHi = Fit::kHi[kFirst];
  if constexpr (kFirst == Fit::kTerms - 1) {
    return V(kHi);
  } else if constexpr (kFirst >= Fit::kDoubleWords) {
    return fma(polynomial<Fit, kFirst + 1>(x), top_word(x), kHi);
  } else {
    constexpr double kLo = Fit::kLo[kFirst];
    const Dw<V> sum = nudged(V(kHi), polynomial<Fit, kFirst + 1>(x), x);
    return kLo == 0 ? sum : plus_low(sum, V(kLo));
  }
}

// The terms after kFirst, divided by z^kFirst. The caller adds term kFirst last, so that only one
// rounding is as large as the result's.
template <class Series, int kFirst = 0, class V>
JC_INLINE Complex<V> series_tail(Complex<V> z) {
  constexpr double kNext = Series::kHi[kFirst + 1];
  if constexpr (kFirst == Series::kTerms - 2) {
    return {z.re * kNext, z.im * kNext};
  } else {
    const Complex<V> tail = series_tail<Series, kFirst + 1>(z);
    const V re = tail.re + kNext;
    return {fma(re, z.re, -(tail.im * z.im)), fma(re, z.im, tail.im * z.re)};
  }
}

template <class Series, class V>
JC_INLINE Complex<V> series(Complex<V> z) {
  constexpr double kFirst = Series::kHi[0];
  const Complex<V> tail = series_tail<Series>(z);
  return {tail.re + kFirst, tail.im};
}

// atan or atanh of a small t. In standard accuracy t may be rough, and lo is up to 2% of hi.
template <Accuracy kAccuracy, template <class> class Standard, template <class> class High, class V>
JC_INLINE Dw<V> odd_polynomial(Dw<V> t) {
  using Fit = FitFor<kAccuracy, Standard, High, V>;
  if constexpr (kAccuracy == Accuracy::kHigh) {
    return polynomial<Fit>(square(t)) * t;
  } else {
    const V whole = rounded(t), t2 = whole * whole;
    return {t.hi, fma(t2 * whole, polynomial<Fit, 1>(t2), t.lo)};
  }
}

// Rough in standard accuracy, and near in high.
template <Accuracy kAccuracy, class V>
JC_INLINE V reciprocal_for(V a) {
  return kAccuracy == Accuracy::kHigh ? near_reciprocal(a) : rough_reciprocal(a);
}

}  // namespace jaxcomplex::JC_TARGET
