// Small complex matrices, one in each lane: the compact layout of Kim et al. (2017). An algorithm
// is then the scalar one. Where matrices would take different steps it selects by lane, so that a
// matrix's bits never depend on its neighbours.
#pragma once

#include "xla_kernels/lanes/divider.h"
#include "xla_kernels/lanes/transpose.h"
#include "xla_kernels/math/arithmetic/complex.h"

// Work space is on the stack, of which a CUDA thread has little. Python's limits are the same.
#ifndef JAXCOMPLEX_LARGEST_MATRIX
#define JAXCOMPLEX_LARGEST_MATRIX 16
#endif

namespace jaxcomplex::JC_TARGET {

constexpr int kLargestMatrix = JAXCOMPLEX_LARGEST_MATRIX;
constexpr int kMostEntries = kLargestMatrix * kLargestMatrix;

// A view of entries in row-major order.
template <class V>
struct Matrix {
  Complex<V>* entries;
  int rows, columns;

  JC_INLINE Complex<V>* operator[](int row) const { return entries + row * columns; }
  JC_INLINE int size() const { return rows * columns; }
  // The matrix of the same shape that follows this one in memory.
  JC_INLINE Matrix next() const { return {entries + size(), rows, columns}; }
};

// c + a b.
template <class V>
JC_INLINE Complex<V> plus_product(const Complex<V>& c, const Complex<V>& a, const Complex<V>& b) {
  return {fnma(a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im))};
}

// Between |z| and 1.42 |z|, and NaN if either part is.
template <class V>
JC_INLINE V taxicab(const Complex<V>& z) {
  return abs(z.re) + abs(z.im);
}

// The exponent of the larger part: kZeroOrder for 0, and kInfiniteOrder unless both are finite.
template <class V>
JC_CALLED_ON_CUDA V larger_order(Complex<V> z) {
  return max(order(z.re), order(z.im));
}

template <class V>
JC_CALLED_ON_CUDA Complex<V> times_two_to(Complex<V> z, V k) {
  return scale_far(z, k);
}

// The largest exponent of any part.
template <class V>
JC_CALLED_ON_CUDA V largest_order(const Matrix<V>& a) {
  V largest = 0, zero_if_finite = 0;
  for (int i = 0; i < a.size(); ++i) {
    const Complex<V> z = a.entries[i];
    largest = max(max(abs(z.re), abs(z.im)), largest);
    zero_if_finite = zero_if_finite + fma(z.re, 0, z.im * 0);
  }
  return order(largest + zero_if_finite);
}

// A lane that sits out a step is often multiplied by 1 and given a 0, which can change the sign of
// a zero. This removes the trace of that.
template <class V>
JC_INLINE Complex<V> without_negative_zeros(const Complex<V>& z) {
  return {z.re + 0, z.im + 0};
}

template <class Mask, class Number>
JC_CALLED_ON_CUDA void swap_where(Mask lanes, Number* a, Number* b, int count) {
  for (int j = 0; j < count; ++j) {
    const Number x = a[j], y = b[j];
    a[j] = select(lanes, y, x), b[j] = select(lanes, x, y);
  }
}

template <class V>
JC_CALLED_ON_CUDA void add_multiple(Complex<V>* row, Complex<V> factor, const Complex<V>* of,
                                    int count) {
  for (int j = 0; j < count; ++j) row[j] = plus_product(row[j], factor, of[j]);
}

template <class V>
JC_CALLED_ON_CUDA void fill(const Matrix<V>& a, V diagonal) {
  for (int i = 0; i < a.size(); ++i) a.entries[i] = {0, 0};
  for (int i = 0; i < a.rows; ++i) a[i][i].re = diagonal;
}

template <class V>
JC_OUTLINE void transpose(const Matrix<V> a) {
  for (int i = 1; i < a.rows; ++i) {
    for (int j = 0; j < i; ++j) {
      const Complex<V> below = a[i][j];
      a[i][j] = a[j][i], a[j][i] = below;
    }
  }
}

// Loads one matrix with a column in each lane, from `count` columns of rows `stride` reals apart.
template <class V, class T>
JC_OUTLINE void load_columns(const Matrix<V>& x, const T* from, int64_t stride, int count) {
  for (int i = 0; i < x.rows; ++i, from += stride) {
    for (int j = 0; j < x.columns; ++j) {
      move_pairs(x[i][j].re, x[i][j].im, from + 2 * j * V::kWidth, count - j * V::kWidth);
    }
  }
}

template <class V, class T>
JC_OUTLINE void store_columns(const Matrix<V>& x, T* to, int64_t stride, int count) {
  for (int i = 0; i < x.rows; ++i, to += stride) {
    for (int j = 0; j < x.columns; ++j) {
      move_pairs(x[i][j].re, x[i][j].im, to + 2 * j * V::kWidth, count - j * V::kWidth);
    }
  }
}

// What becomes of a sum of products. It is complete before it meets the entry that is there, since
// a large entry would round each small term in turn.
enum class Sum { kReplaces, kAdds, kSubtracts };

// kRows rows of c, from as many rows of a and all of b, with each block's sums in registers. The
// rows of a and of b are `depth` and `stride` apart, and c's are as b's. If a has plain numbers,
// every lane uses them.
template <int kRows, int kColumns, class V, class Left>
JC_INLINE void multiply_rows(Complex<V>* c, Sum use, const Complex<Left>* a, int depth,
                             const Complex<V>* b, int stride, int columns) {
  for (; columns >= kColumns; columns -= kColumns, b += kColumns, c += kColumns) {
    // The terms from a's two parts are summed apart, which halves the roundings that each meets.
    Complex<V> by_re[kRows * kColumns], by_im[kRows * kColumns];
    JC_UNROLL
    for (int t = 0; t < kRows * kColumns; ++t) by_re[t] = by_im[t] = {0, 0};
    const Complex<V>* right = b;
    for (const Complex<Left>* left = a; left < a + depth; ++left, right += stride) {
      JC_UNROLL
      for (int t = 0; t < kRows * kColumns; ++t) {
        const Complex<Left>& factor = left[t / kColumns * depth];
        const Complex<V> z = right[t % kColumns];
        by_re[t] = {fma(V(factor.re), z.re, by_re[t].re), fma(V(factor.re), z.im, by_re[t].im)};
        by_im[t] = {fma(V(factor.im), z.re, by_im[t].re), fma(V(factor.im), z.im, by_im[t].im)};
      }
    }
    JC_UNROLL
    for (int t = 0; t < kRows * kColumns; ++t) {
      Complex<V>& entry = c[t / kColumns * stride + t % kColumns];
      const Complex<V> sum{by_re[t].re - by_im[t].im, by_re[t].im + by_im[t].re};
      entry = use == Sum::kReplaces ? sum : use == Sum::kAdds ? entry + sum : entry - sum;
    }
  }
  if constexpr (kColumns > 1)
    multiply_rows<kRows, kColumns - 1>(c, use, a, depth, b, stride, columns);
}

// Takes from `row` a combination of `count` rows, which start at `first` and are `stride` apart.
template <class V>
JC_OUTLINE void subtract_rows(Complex<V>* row, const Complex<V>* factors, int count,
                              const Complex<V>* first, int stride, int columns) {
  multiply_rows<1, V::kWidth == 1 ? 1 : 3>(row, Sum::kSubtracts, factors, count, first, stride,
                                           columns);
}

// c = a b, or c + a b.
template <class V, class Left>
JC_OUTLINE void multiply(const Matrix<V>& c, const Matrix<Left>& a, const Matrix<V>& b, bool adds) {
  constexpr int kColumns = V::kWidth == 1 ? 1 : 3;
  const Sum use = adds ? Sum::kAdds : Sum::kReplaces;
  int i = 0;
  if constexpr (sizeof(V) == 64) {  // which has the registers for two rows
    for (; i + 2 <= c.rows; i += 2) {
      multiply_rows<2, kColumns>(c[i], use, a[i], a.columns, b[0], c.columns, c.columns);
    }
  }
  for (; i < c.rows; ++i)
    multiply_rows<1, kColumns>(c[i], use, a[i], a.columns, b[0], c.columns, c.columns);
}

// The same, with the same bits, where every lane has the same matrices. The lanes share out the
// columns, and so do not all repeat one lane's work.
template <class V, class T = typename V::Element>
JC_OUTLINE void multiply_alike(const Matrix<V>& c, const Matrix<V>& a, const Matrix<V>& b,
                               bool adds) {
  const int n = c.rows, registers = (n + V::kWidth - 1) / V::kWidth;
  Complex<T> plain[kMostEntries];
  Complex<V> space[2 * kMostEntries / V::kWidth];
  const Matrix<V> right{space, n, registers}, product = right.next();
  const auto take_one_lane = [&](const Matrix<V>& x) JC_INLINE_LAMBDA {
    int i = 0;
    do {
      plain[i] = {lane_of(x.entries[i].re, 0), lane_of(x.entries[i].im, 0)};
    } while (++i < n * n);
  };
  take_one_lane(b);
  load_columns(right, reinterpret_cast<const T*>(plain), 2 * n, n);
  take_one_lane(a);
  multiply(product, Matrix<T>{plain, n, n}, right, false);
  store_columns(product, reinterpret_cast<T*>(plain), 2 * n, n);
  for (int i = 0; i < n * n; ++i) {
    const Complex<V> sum{plain[i].re, plain[i].im};
    c.entries[i] = adds ? c.entries[i] + sum : sum;
  }
}

}  // namespace jaxcomplex::JC_TARGET
