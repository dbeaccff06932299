// For a result with too few columns to fill a vector: dot products, whose lanes run along k.
#pragma once

#include <cstdint>
#include <type_traits>

#include "xla_kernels/products/cpu/per_isa/vector.h"

namespace jaxcomplex::JC_TARGET {

// The rows of a must be contiguous.
template <class T>
class AlongDepth {
  using V = Vector<T>;
  static constexpr int kWidth = V::kWidth;
  static constexpr int kMostRows = 4;
  static constexpr int64_t kDeepest = 4096;

 public:
  static constexpr int64_t kMostColumns = 8;
  static constexpr int64_t kScratchBytes = 2 * kDeepest * kMostColumns * sizeof(T);

  static JC_INLINE bool packs_b(const Run<T>& run) { return run.b.real || run.b.row_stride != 2; }

  // A batch of dot products is like one matrix, with another b for each row.
  static JC_INLINE bool items_are_rows(const Run<T>& run) {
    return run.m == 1 && run.n == 1 && run.count > 1 && !run.sums_items() && !run.a.real &&
           !packs_b(run) && run.k <= kDeepest;
  }

  static JC_OUTLINE void multiply(const Run<T>& run, T* scratch) {
    const T a_sign = imaginary_sign(run.a), b_sign = imaginary_sign(run.b);
    const AlongDepth self{run.a.real ? V(1) : alternating<T>(1, -a_sign * b_sign),
                          run.a.real ? V(b_sign) : alternating<T>(b_sign, a_sign),
                          Writer<T>(run.alpha)};
    if (items_are_rows(run)) {
      Run<T> rows = run;
      rows.m = run.count;
      rows.a.row_stride = run.a.batch_stride, rows.out.row_stride = run.out.batch_stride;
      return self.multiply_rows<kMostRows, false, true>(rows, 0);
    }
    for (int64_t item = 0; item < run.count; ++item) {
      for (int64_t l = 0; l < run.k; l += kDeepest) {
        Run<T> part = run.items(item, item + 1);
        part.k = smaller(kDeepest, run.k - l);
        part.a = part.a.from(0, l), part.b = part.b.from(l, 0);
        part.accumulate |= l > 0 || (item > 0 && run.sums_items());
        if (packs_b(run)) {
          const Matrices<T> packed{scratch, 2, 2 * part.k, 0, false, false};
          part.b.conj = false;  // re_signs and im_signs conjugate it
          carry_out(products::Copy<T>{part.k, part.n, 1, part.b, packed, nullptr, false});
          part.b = packed;
        }
        run.a.real ? self.multiply_rows<kMostRows, true>(part, 0)
                   : self.multiply_rows<kMostRows, false>(part, 0);
      }
    }
  }

  V re_signs, im_signs;
  Writer<T> writer;

 private:
  // Sums the lanes of each of kCount vectors. The totals end up in consecutive lanes, starting at
  // the first lane of sums[0].
  template <int kCount, int kLanes = kWidth>
  static JC_INLINE void add_lanes(V* sums) {
    JC_UNROLL
    for (int i = 0; i < kCount; i += 2) {
      V even = sums[i], odd = sums[kCount > 1 ? i + 1 : i];
      unzip(even, odd);
      sums[i / 2] = even + odd;
    }
    if constexpr (kLanes > 2) add_lanes<(kCount + 1) / 2, kLanes / 2>(sums);
  }

  // Adds the terms for `count` real numbers of each row. `sums` has two vectors a row.
  template <int kRows, bool kRealA, bool kWhole>
  static JC_INLINE void add_terms(const T* a, int64_t stride, const T* b, int count, V* sums) {
    V for_re = kWhole ? V::load(b) : load_first(b, kRealA ? smaller(kWidth, 2 * count) : count);
    V for_im;
    if constexpr (kRealA) {
      for_im = kWhole ? V::load(b + kWidth) : load_first(b + kWidth, larger(0, 2 * count - kWidth));
      unzip(for_re, for_im);
    } else {
      for_im = swap_parts(for_re);
    }
    JC_UNROLL
    for (int i = 0; i < kRows; ++i) {
      const V entries = kWhole ? V::load(a + i * stride) : load_first(a + i * stride, count);
      sums[2 * i] = multiply_add(entries, for_re, sums[2 * i]);
      sums[2 * i + 1] = multiply_add(entries, for_im, sums[2 * i + 1]);
    }
  }

  template <int kRows, bool kRealA, bool kItems = false>
  JC_INLINE void multiply_rows(const Run<T>& run, int64_t row) const {
    constexpr int kStep = kRealA ? 2 : 1;  // real numbers of b for each of a
    const int64_t length = 2 * run.k / kStep, stride = run.a.row_stride;
    for (; row + kRows <= run.m; row += kRows) {
      for (int64_t j = 0; j < run.n; ++j) {
        const T *a = run.a.at(row, 0), *b = run.b.at(0, j, kItems ? row : 0);
        V sums[2 * kRows];
        JC_UNROLL
        for (int i = 0; i < 2 * kRows; ++i) sums[i] = 0;
        const auto add = [&](int64_t l, int count, auto whole) JC_INLINE_LAMBDA {
          constexpr int kSharing = kItems ? 1 : kRows;
          JC_UNROLL
          for (int i = 0; i < kRows; i += kSharing) {
            add_terms<kSharing, kRealA, decltype(whole)::value>(
                a + i * stride + l, stride, b + i * run.b.batch_stride + kStep * l, count,
                sums + 2 * i);
          }
        };
        int64_t l = 0;
        for (; l + kWidth <= length; l += kWidth) add(l, kWidth, std::true_type{});
        if (l < length) add(l, length - l, std::false_type{});
        JC_UNROLL
        for (int i = 0; i < 2 * kRows; ++i) sums[i] = sums[i] * (i % 2 ? im_signs : re_signs);
        add_lanes<2 * kRows>(sums);
        write<kRows>(run, row, j, sums);
      }
    }
    if constexpr (kRows > 1) multiply_rows<1, kRealA, kItems>(run, row);
  }

  template <int kRows>
  JC_INLINE void write(const Run<T>& run, int64_t row, int64_t column, const V* sums) const {
    constexpr int kCount = 2 * kRows < kWidth ? 2 * kRows : kWidth;
    T* const out = run.out.at(row, column);
    if (!run.out.real && run.out.row_stride == 2) {
      JC_UNROLL
      for (int i = 0; i < 2 * kRows; i += kWidth) {
        writer.write(out + i, kCount, sums[i / kWidth], run.accumulate);
      }
      return;
    }
    T totals[2 * kRows + kWidth];
    JC_UNROLL
    for (int i = 0; i < 2 * kRows; i += kWidth) sums[i / kWidth].store(totals + i);
    const Matrices<T> from{totals, 2, 0, 0, false, false};
    const products::Copy<T> copy{kRows,         1, 1, from, run.out.from(row, column), run.alpha,
                                 run.accumulate};
    for (int i = 0; i < kRows; ++i) copy.apply(i, 0, 0);
  }
};

}  // namespace jaxcomplex::JC_TARGET
