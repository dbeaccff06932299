// Carries out the Copy and Mirror of products/run.h on the CPU.
#pragma once

#include <cstdint>
#include <cstring>

#include "xla_kernels/products/run.h"

namespace jaxcomplex::products {
inline namespace JC_TARGET {

// In place of std::min and std::max, of which the linker could keep a copy that needs another
// instruction set.
JC_INLINE int64_t smaller(int64_t a, int64_t b) { return a < b ? a : b; }
JC_INLINE int64_t larger(int64_t a, int64_t b) { return a < b ? b : a; }
JC_INLINE int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

// Cache lines read side by side in a transposing copy.
constexpr int64_t kLinesAtOnce = 16;

// The common copies, with no branch in their loops.
template <class T>
JC_INLINE void copy_column(Matrices<T> from, int64_t length, Matrices<T> to) {
  const auto copy = [&](auto imaginary) {
    for (int64_t i = 0; i < length; ++i) {
      const T* source = from.data + i * from.row_stride;
      const T entry[] = {source[0], imaginary(source)};
      std::memcpy(to.data + i * to.row_stride, entry, sizeof entry);
    }
  };
  if (from.real) {
    copy([](const T*) { return T{0}; });
  } else if (!from.conj) {
    copy([](const T* z) { return z[1]; });
  } else {
    copy([](const T* z) { return negated_sum(z[1]); });
  }
}

template <class T>
void carry_out(const Copy<T>& given) {
  const Copy<T> copy = given.down_columns();
  const bool plain = !copy.alpha && !copy.accumulate && !copy.to.real;
  const int64_t block = copy.from.row_stride == copy.from.unit() ? copy.rows : kLinesAtOnce;
  for (int64_t item = 0; item < copy.count; ++item) {
    for (int64_t first = 0; first < copy.rows; first += block) {
      const int64_t length = smaller(block, copy.rows - first);
      for (int64_t j = 0; j < copy.columns; ++j) {
        if (plain) {
          copy_column(copy.from.from(first, j, item), length, copy.to.from(first, j, item));
        } else {
          for (int64_t i = first; i < first + length; ++i) copy.apply(i, j, item);
        }
      }
    }
  }
}

template <class T>
void carry_out(const Mirror<T> mirror) {
  for (int64_t item = 0; item < mirror.count; ++item) {
    for (int64_t first = 0; first < mirror.n; first += kLinesAtOnce) {
      for (int64_t i = first; i < mirror.n; ++i) {
        const int64_t last = smaller(first + kLinesAtOnce, i + 1);
        for (int64_t j = first; j < last; ++j) mirror.apply(i, j, item);
      }
    }
  }
}

}  // namespace JC_TARGET
}  // namespace jaxcomplex::products
