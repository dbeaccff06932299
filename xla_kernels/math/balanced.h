// Scaling within the formula, for ops so cheap that the two passes of rescaling.h would cost more.
#pragma once

#include "xla_kernels/math/ranges.h"
#include "xla_kernels/math/rescaling.h"

namespace jaxcomplex::JC_TARGET {

// A balanced number's larger part has this exponent. It is high, so that the smaller part stays
// normal too.
template <class V>
constexpr int kLevel = kRange<V, 3> - 2;

// A finite z times 2^k. One factor cannot bring the very smallest up to kLevel, but their parts
// are then at least 2u. A NaN reaches `large` or `small`.
template <class V>
struct Balanced {
  V k;
  Complex<V> z;
  V large, small;  // its parts' sizes; a slight one is raised, so that its square is normal

  JC_INLINE explicit Balanced(Complex<V> given) {
    const V x = abs(given.re), y = abs(given.im);
    k = 0;
    if constexpr (!kIsUnbounded<V>) {
      k = kLevel<V> - exponent(max(max(x, y), kTwoTo<kLevel<V> + 1 - V::kBias>));
    }
    const V factor = power_of_two(k);
    z = {given.re * factor, given.im * factor};
    large = max(x, y) * factor;
    small = max(large * kTwoTo<-kSlightSquare<V>>, min(y, x) * factor);
  }

  JC_INLINE Dw<V> norm() const { return ordered_squares(large, small); }
};

}  // namespace jaxcomplex::JC_TARGET
