// Sums the special functions' series. These are loops over a table, since the series are too long
// to unroll at compile time as arithmetic/polynomial.h does.
#pragma once

#include "xla_kernels/math/arithmetic/complex.h"
#include "xla_kernels/math/special/shared/coefficients.h"

namespace jaxcomplex::JC_TARGET {

template <class A>
JC_INLINE A as(Term x) {
  return as<A>(Dw<LanesOf<A>>{x.hi, x.lo});
}

template <class Table>
JC_INLINE const Term* terms_of() {
  // CUDA's device code can read a function's static constant, but not a class's.
  static constexpr auto kTable = Table::kTable;
  return kTable.at;
}

template <class Series, class A>
constexpr int kTermsFor = kHasTwoWords<A> ? Series::kTerms : Series::kFloatTerms;

// The polynomial with `count` terms. The first `head` are summed as A's, and the rest are small
// enough for one word.
template <class A>
JC_INLINE A horner(const Term* terms, int count, int head, const A& x) {
  using V = LanesOf<A>;
  if (!kHasTwoWords<A>) head = 0;
  V tail = terms[count - 1].hi;
  JC_UNROLL
  for (int n = count - 2; n >= head; --n) tail = fma(tail, top_word(x), terms[n].hi);
  A sum = as<A>(tail);
  for (int n = head - 1; n >= 0; --n) sum = sum * x + as<A>(terms[n]);
  return sum;
}

template <class A>
JC_SHARED_BY_OPS Complex<A> horner(const Term* terms, int count, int head, const Complex<A>& z) {
  using V = LanesOf<A>;
  if (!kHasTwoWords<A>) head = 0;
  Complex<V> tail{0, 0};
  for (int n = count - 1; n >= head; --n) tail = multiply_add(tail, top_word(z), V(terms[n].hi));
  Complex<A> sum = as<A>(tail);
  for (int n = head - 1; n >= 0; --n) {
    sum = sum * z;
    sum.re = sum.re + as<A>(terms[n]);
  }
  return sum;
}

// The series at x, with as many terms as an A's precision needs. x may be real or complex, and have
// fewer words than A.
template <class Series, class A, class X>
JC_INLINE X sum_of(const X& x) {
  return horner(terms_of<Series>(), kTermsFor<Series, A>, Series::kDoubleWords, x);
}

// A Chebyshev series at t, by Clenshaw's recurrence. Only the last `head` steps need every word.
template <class A>
JC_SHARED_BY_OPS A clenshaw(const Term* terms, int count, int head, const A& t) {
  using V = LanesOf<A>;
  if (!kHasTwoWords<A>) head = 1;
  const V step = twice(top_word(t));
  V small = 0, smaller = 0;
  for (int n = count - 1; n >= head; --n) {
    const V next = fma(step, small, V(terms[n].hi) - smaller);
    smaller = small, small = next;
  }
  A sum = as<A>(small), last = as<A>(smaller);
  for (int n = head - 1; n > 0; --n) {
    const A next = sum * twice(t) + (as<A>(terms[n]) - last);
    last = sum, sum = next;
  }
  return normalised(sum * t + (as<A>(terms[0]) - last));
}

template <class Fit, class A>
JC_INLINE A fit_at(const A& t) {
  return clenshaw(terms_of<Fit>(), kTermsFor<Fit, A>, Fit::kDoubleWords, t);
}

// As `sum_of`, for a real x, in code that all series share.
template <class A>
JC_SHARED_BY_OPS A shared_horner(const Term* terms, int count, int head, const A& x) {
  return normalised(horner(terms, count, head, x));
}

template <class Series, class A>
JC_INLINE A series_at(const A& x) {
  return shared_horner(terms_of<Series>(), kTermsFor<Series, A>, Series::kDoubleWords, x);
}

}  // namespace jaxcomplex::JC_TARGET
