// Takes the place of the real table, with a job that uses what the real ones do not.
#pragma once

#include "xla_kernels/math/arithmetic/complex.h"
#include "xla_kernels/math/batched/sizes.h"

namespace jaxcomplex::JC_TARGET {

// A matrix, conjugated if the options say so, times a real vector; and the sum of that vector.
struct Sample {
  template <class T>
  using Element = T;

  static bool accepts(const JobSizes& sizes) { return sizes.of[kLetter<'k'>] <= 16; }
  static int64_t steps(const JobSizes& sizes) { return sizes.of[kLetter<'m'>]; }

  template <class T, class Items>
  static void run(const Items& items) {
    using V = Lanes<T>;
    const auto matrix = items.operand(0), vector = items.operand(1);
    const MaskOf<V> every = V(0) == 0;
    const int64_t columns = items.size('k');
    for (int64_t i = 0; i < items.size('m'); ++i) {
      Complex<V> sum{0, 0};
      for (int64_t j = 0; j < columns; ++j) {
        const Complex<V> a = matrix.load(i * columns + j);
        sum = {fma(a.re, vector.load_real(j), sum.re), fma(a.im, vector.load_real(j), sum.im)};
      }
      items.result(0).store(i, items.options() ? conj(sum) : sum, every);
    }
    V total = 0;
    for (int64_t j = 0; j < columns; ++j) total = total + vector.load_real(j);
    items.result(1).store_real(0, total, every);
  }
};

}  // namespace jaxcomplex::JC_TARGET

#define JAXCOMPLEX_FOR_EACH_JOB(X) X(sample, "c:mk r:k -> c:m r:", Sample, 0)
