// For a vector times a matrix, and for outer products: a row of the result is a weighted sum of b's
// rows. These have too little arithmetic to hide the cache misses of tiles, so b is read along
// whole rows.
#pragma once

#include <cstdint>

#include "xla_kernels/products/cpu/per_isa/vector.h"

namespace jaxcomplex::JC_TARGET {

// The rows of b and of the result must be contiguous, and the result complex.
template <class T>
class RowByRow {
  using V = Vector<T>;
  static constexpr int kWidth = V::kWidth;
  // As many rows as leave room in registers for two weights each.
  static constexpr int kRowsAtOnce = sizeof(V) == 64 ? 8 : 6;
  // kWidest keeps the sums in the first-level cache. kDeepest restarts them, which limits their
  // rounding error.
  static constexpr int64_t kWidest = (8 << 10) / sizeof(T), kDeepest = 48 * kRowsAtOnce;

 public:
  static JC_OUTLINE void multiply(const Run<T>& run, T* sums) {
    for (int64_t item = 0; item < run.count; ++item) {
      for (int64_t i = 0; i < run.m; ++i) {
        for (int64_t j = 0; j < run.n; j += kWidest) {
          for (int64_t l = 0; l < run.k; l += kDeepest) {
            const Run<T> part{1,
                              smaller(kWidest, run.n - j),
                              smaller(kDeepest, run.k - l),
                              1,
                              run.a.from(i, l, item),
                              run.b.from(l, j, item),
                              run.out.from(i, j, item),
                              run.alpha,
                              run.accumulate || l > 0 || (item > 0 && run.sums_items())};
            run.a.real   ? add_rows<kRowsAtOnce, true, false>(part, 0, sums)
            : run.b.real ? add_rows<kRowsAtOnce, false, true>(part, 0, sums)
                         : add_rows<kRowsAtOnce, false, false>(part, 0, sums);
          }
        }
      }
    }
  }

 private:
  template <int kRows, bool kRealA, bool kRealB>
  static JC_OUTLINE void add_rows(const Run<T>& given, int64_t row, T* sums) {
    const Run<T> run = given;  // a copy, which the stores cannot alias
    for (; row + kRows <= run.k; row += kRows) {
      row + kRows < run.k ? sweep<kRows, kRealA, kRealB, false>(run, row, sums)
                          : sweep<kRows, kRealA, kRealB, true>(run, row, sums);
    }
    if constexpr (kRows > 1) {
      if (row < run.k) add_rows<kRows / 2, kRealA, kRealB>(given, row, sums);
    }
  }

  // Adds kRows rows of b to the sums. The last sweep writes the result instead.
  template <int kRows, bool kRealA, bool kRealB, bool kLast>
  static JC_INLINE void sweep(const Run<T>& run, int64_t row, T* sums) {
    const T a_sign = imaginary_sign(run.a), b_sign = imaginary_sign(run.b);
    const V re_signs = alternating<T>(1, b_sign);
    const V im_signs = kRealB ? V(a_sign) : alternating<T>(a_sign, -a_sign * b_sign);
    V re_weights[kRows], im_weights[kRows];
    JC_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const T* weight = run.a.at(0, row + i);
      re_weights[i] = re_signs * V(weight[0]);
      im_weights[i] = kRealA ? V(0) : im_signs * V(weight[1]);
    }
    const Writer<T> writer(run.alpha);
    const bool accumulate = run.accumulate;
    const T* const b = run.b.at(row, 0);
    T* const out = run.out.data;
    const int64_t stride = run.b.row_stride, length = kRealB ? run.n : 2 * run.n;

    const auto add = [&](int64_t j, int count, V terms) JC_INLINE_LAMBDA {
      if (row > 0) terms = terms + V::load(sums + j);
      kLast ? writer.write(out + j, count, terms, accumulate) : terms.store(sums + j);
    };
    const auto step = [&](int64_t j, int count, auto load) JC_INLINE_LAMBDA {
      V entries = load(b + j), re = re_weights[0] * entries, im = im_weights[0] * entries;
      JC_UNROLL
      for (int i = 1; i < kRows; ++i) {
        entries = load(b + i * stride + j);
        re = multiply_add(re_weights[i], entries, re);
        im = multiply_add(im_weights[i], entries, im);
      }
      if constexpr (kRealB) {
        zip(re, im);
        add(2 * j, smaller(kWidth, 2 * count), re);
        if (2 * count > kWidth) add(2 * j + kWidth, 2 * count - kWidth, im);
      } else {
        add(j, count, kRealA ? re : re + swap_parts(im));
      }
    };
    int64_t j = 0;
    for (; j + kWidth <= length; j += kWidth) {
      step(j, kWidth, [](const T* from) JC_INLINE_LAMBDA { return V::load(from); });
    }
    if (const int rest = length - j) {
      step(j, rest, [=](const T* from) JC_INLINE_LAMBDA { return load_first(from, rest); });
    }
  }
};

}  // namespace jaxcomplex::JC_TARGET
