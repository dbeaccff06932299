// X = A X at each step, in order, or X = A X + B.
#pragma once

#include "xla_kernels/math/batched/linalg.h"
#include "xla_kernels/math/batched/recurrence.h"

namespace jaxcomplex::JC_TARGET {

// The operands are A and the first X, and the result is the last X. With kStates there is also an
// operand B, and a first result: X before each step. Transposed, a step uses A's transpose.
struct Chain : MatrixJob<1> {
  enum Variant { kLast, kStates };

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using V = Lanes<T>;
    constexpr int kWidth = V::kWidth, kMostColumns = kLargestMatrix * kWidth;
    const int64_t k = items.size('k');
    Complex<V> space[4 * kMostEntries];
    // Both ways sum in the same order. Dealing a chain's matrices to lanes costs about two columns.
    if constexpr (kWidth > 1) {
      if (k <= kLargestMatrix && k + 2 < ((k + kWidth - 1) / kWidth + 1) * items.count) {
        return advance(items, space, static_cast<int>(k), ChainInEachLane{});
      }
    }
    for (int item = 0; item < items.count; ++item) {
      for (int64_t first = 0; first < k; first += kMostColumns) {
        const int count = k - first < kMostColumns ? k - first : kMostColumns;
        advance(items, space, (count + kWidth - 1) / kWidth,
                ColumnInEachLane{item, count, first, k});
      }
    }
  }

 private:
  struct ChainInEachLane {
    template <class Array, class V>
    JC_INLINE Matrix<V> factor(const Array& a, int64_t t, const Matrix<V>& space,
                               bool transposes) const {
      load(a, t, space);
      if (transposes) transpose(space);
      return space;
    }
    template <class Array, class V>
    JC_INLINE void load(const Array& array, int64_t t, const Matrix<V>& x) const {
      array.load_all(x.entries, x.size(), t * array.step);
    }
    template <class Array, class V>
    JC_INLINE void store(const Array& array, int64_t t, const Matrix<V>& x) const {
      array.store_all(x.entries, x.size(), t * array.step);
    }
  };

  // For few chains or many columns. Every lane has the same factor, which needs no copy.
  struct ColumnInEachLane {
    int item, count;
    int64_t first, k;

    template <class Array, class V, class T = typename V::Element>
    JC_INLINE Matrix<T> factor(const Array& a, int64_t t, const Matrix<V>& space,
                               bool transposes) const {
      const int n = space.rows;
      const Matrix<T> given{
          reinterpret_cast<Complex<T>*>(const_cast<T*>(a.starts[item] + t * a.step)), n, n};
      if (!transposes) return given;
      const Matrix<T> copy{reinterpret_cast<Complex<T>*>(space.entries), n, n};
      for (int i = 0; i < n; ++i) {
        for (int j = 0; j < n; ++j) memcpy(copy[j] + i, given[i] + j, sizeof(Complex<T>));
      }
      return copy;
    }
    template <class Array, class V>
    JC_INLINE void load(const Array& array, int64_t t, const Matrix<V>& x) const {
      load_columns(x, array.starts[item] + t * array.step + 2 * first, 2 * k, count);
    }
    template <class Array, class V>
    JC_INLINE void store(const Array& array, int64_t t, const Matrix<V>& x) const {
      store_columns(x, array.starts[item] + t * array.step + 2 * first, 2 * k, count);
    }
  };

  template <class Items, class V, class Layout>
  static JC_OUTLINE void advance(const Items& items, Complex<V>* space, int columns,
                                 Layout layout) {
    const int n = static_cast<int>(items.size('n'));
    const bool has_states = items.variant() == kStates;
    const Matrix<V> x{space, n, columns}, product = x.next(), term = product.next();
    const Matrix<V> factor_space{term.next().entries, n, n};
    const auto factors = items.operand(0), terms = items.operand(2 * has_states);
    const auto states = items.result(0);
    layout.load(items.operand(1), 0, x);
    for (int64_t done = 0, length = items.length(); done < length; ++done) {
      const int64_t t = items.options() & kReversed ? length - 1 - done : done;
      const auto factor = layout.factor(factors, t, factor_space, items.options() & kTransposed);
      if (has_states && (terms.step || !done)) layout.load(terms, t, term);
      if (has_states) layout.store(states, t, x);
      multiply(product, factor, x, false);
      for (int i = 0; i < x.size(); ++i) {
        const Complex<V> z = has_states ? product.entries[i] + term.entries[i] : product.entries[i];
        x.entries[i] = {flushed(z.re), flushed(z.im)};
      }
    }
    layout.store(items.result(has_states), 0, x);
  }
};

}  // namespace jaxcomplex::JC_TARGET
