// The unit of work of every matrix product: out (+)= alpha a b, over an evenly spaced batch.
#pragma once

#include <cstdint>

#include "xla_kernels/lanes/target.h"

namespace jaxcomplex::products {
// The CPU's kernels compile this file once for each instruction set: see lanes/target.h.
inline namespace JC_TARGET {

// Strides count real numbers, so neighbouring complex entries are 2 apart.
template <class T>
struct Matrices {
  T* data;
  int64_t row_stride, column_stride, batch_stride;
  bool real;
  bool conj;  // to be conjugated as it is read

  JC_INLINE int64_t unit() const { return real ? 1 : 2; }
  JC_INLINE T* at(int64_t row, int64_t column, int64_t item = 0) const {
    return data + row * row_stride + column * column_stride + item * batch_stride;
  }
  JC_INLINE Matrices from(int64_t row, int64_t column, int64_t item = 0) const {
    return {at(row, column, item), row_stride, column_stride, batch_stride, real, conj};
  }
  JC_INLINE Matrices transposed() const {
    return {data, column_stride, row_stride, batch_stride, real, conj};
  }
};

// a is m by k and b is k by n. At most one of a, b and out is real; a real out gets the real part.
// Where out's batch stride is 0, the items are summed.
template <class T>
struct Run {
  int64_t m, n, k, count;
  Matrices<T> a, b, out;
  const T* alpha;  // null for 1; else a complex number on the device, and the run accumulates
  bool accumulate;

  JC_INLINE bool sums_items() const { return count > 1 && out.batch_stride == 0; }
  JC_INLINE Run items(int64_t begin, int64_t end) const {
    return {m,
            n,
            k,
            end - begin,
            a.from(0, 0, begin),
            b.from(0, 0, begin),
            out.from(0, 0, begin),
            alpha,
            accumulate};
  }
  JC_INLINE Run transposed() const {
    return {n, m, k, count, b.transposed(), a.transposed(), out.transposed(), alpha, accumulate};
  }
};

// A sum starts from +0, so it is never -0. Negating must keep that, since a zero's sign picks the
// side of a cut.
template <class T>
JC_INLINE T negated_sum(T x) {
  return T{0} - x;
}

// to (+)= alpha from, entry by entry. The two may be the same matrices.
template <class T>
struct Copy {
  int64_t rows, columns, count;
  Matrices<T> from, to;
  const T* alpha;
  bool accumulate;

  // The same copy, turned so that the target's neighbouring entries are in one column.
  JC_INLINE Copy down_columns() const {
    if (columns == 1 || (rows > 1 && to.row_stride < to.column_stride)) return *this;
    return {columns, rows, count, from.transposed(), to.transposed(), alpha, accumulate};
  }

  JC_INLINE void apply(int64_t row, int64_t column, int64_t item) const {
    const T* source = from.at(row, column, item);
    T re = source[0];
    T im = from.real ? 0 : from.conj ? -source[1] : source[1];
    if (alpha) {
      const T scaled = alpha[0] * re - alpha[1] * im;
      im = alpha[0] * im + alpha[1] * re;
      re = scaled;
    }
    T* target = to.at(row, column, item);
    // Adding zero leaves an exact zero positive, as in any other sum.
    target[0] = (accumulate ? target[0] : 0) + re;
    if (!to.real) target[1] = (accumulate ? target[1] : 0) + im;
  }
};

// Makes n by n matrices exactly Hermitian from their lower triangles, conjugated if they say so.
template <class T>
struct Mirror {
  int64_t n, count;
  Matrices<T> matrices;

  JC_INLINE void apply(int64_t row, int64_t column, int64_t item) const {
    if (row < column) return;
    T* lower = matrices.at(row, column, item);
    T* upper = matrices.at(column, row, item);
    const T im = row == column ? 0 : matrices.conj ? negated_sum(lower[1]) : lower[1];
    upper[0] = lower[0];
    upper[1] = negated_sum(im);
    lower[1] = im;
  }
};

}  // namespace JC_TARGET
}  // namespace jaxcomplex::products
