// For batches of matrices too small to fill a vector: each lane works on its own item.
#pragma once

#include <cstdint>
#include <cstring>

#include "xla_kernels/lanes/transpose.h"
#include "xla_kernels/products/cpu/per_isa/vector.h"

namespace jaxcomplex::JC_TARGET {

// One complex number in each lane.
template <class T>
struct Entries {
  using L = Lanes<T>;
  static constexpr int kWidth = L::kWidth;
  L re, im;

  // Where there are no vectors there may be no fma instruction either, and emulating it is slow.
  static JC_INLINE L multiply_add(L a, L b, L c) { return kWidth > 1 ? fma(a, b, c) : a * b + c; }

  JC_INLINE void add_product(Entries a, Entries b) {
    re = multiply_add(a.re, b.re, re);
    im = multiply_add(a.re, b.im, im);
    re = multiply_add(a.im, -b.im, re);
    im = multiply_add(a.im, b.re, im);
  }
  JC_INLINE Entries scaled(const T* alpha) const {
    if (!alpha) return *this;
    Entries product{0, 0};
    product.add_product({alpha[0], alpha[1]}, *this);
    return product;
  }

  static JC_INLINE Entries load(const T* pairs, bool conj = false) {
    Entries x;
    L::load_pairs(pairs, x.re, x.im);
    return {x.re, conj ? -x.im : x.im};
  }
  JC_INLINE void store(T* pairs) const { L::store_pairs(pairs, re, im); }
};

// Copies count < 2 kPiece pairs in pieces of fixed sizes, which need no call of memcpy.
template <int kPiece, class T>
JC_INLINE void copy_pairs(const T* from, int64_t count, T* to) {
  if (count & kPiece) {
    memcpy(to, from, 2 * kPiece * sizeof(T));
    from += 2 * kPiece, to += 2 * kPiece;
  }
  if constexpr (kPiece > 1) copy_pairs<kPiece / 2>(from, count, to);
}

// Collects `count` entries, `step` apart, as pairs. The rest of the kLength pairs become zero.
template <int kLength, class T>
JC_INLINE void gather(const T* from, int64_t step, int64_t count, bool real, T* pairs) {
  if (count == kLength && !real) {
#pragma GCC unroll 16
    for (int i = 0; i < kLength; ++i) memcpy(pairs + 2 * i, from + i * step, 2 * sizeof(T));
    return;
  }
  for (int i = 0; i < 2 * kLength; i += Lanes<T>::kWidth) Lanes<T>(0).store(pairs + i);
  if (real) {
    for (int64_t i = 0; i < count; ++i) pairs[2 * i] = from[i * step];
  } else if (step == 2) {
    copy_pairs<kLength>(from, count, pairs);
  } else {
    for (int64_t i = 0; i < count; ++i) memcpy(pairs + 2 * i, from + i * step, 2 * sizeof(T));
  }
}

template <int kLength, class T>
JC_INLINE void scatter(const T* pairs, int64_t count, bool real, bool accumulate, T* to,
                       int64_t step) {
  if (real) {
    for (int64_t i = 0; i < count; ++i) {
      to[i * step] = accumulate ? to[i * step] + pairs[2 * i] : pairs[2 * i];
    }
  } else if (accumulate) {
    for (int64_t i = 0; i < count; ++i) {
      to[i * step] += pairs[2 * i], to[i * step + 1] += pairs[2 * i + 1];
    }
  } else if (step == 2) {
    copy_pairs<kLength>(pairs, count, to);
  } else if (count == kLength) {
#pragma GCC unroll 16
    for (int i = 0; i < kLength; ++i) memcpy(to + i * step, pairs + 2 * i, 2 * sizeof(T));
  } else {
    for (int64_t i = 0; i < count; ++i) memcpy(to + i * step, pairs + 2 * i, 2 * sizeof(T));
  }
}

template <class T>
class AcrossItems {
 public:
  static constexpr int kItems = 16;  // at a time
  static constexpr int kNarrow = 4;  // the most rows and columns of a result

 private:
  using E = Entries<T>;
  static constexpr int kVectors = kItems / E::kWidth;
  static constexpr int kDepth = 8;

  // One entry of each of kItems matrices.
  struct Group {
    E vectors[kVectors];
    JC_INLINE T* pairs() { return reinterpret_cast<T*>(vectors); }
  };

  static JC_INLINE void collect(const Matrices<T>& x, int64_t rows, int64_t columns, int64_t count,
                                Group* groups) {
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j < columns; ++j) {
        gather<kItems>(x.at(i, j), x.batch_stride, count, x.real, groups++->pairs());
      }
    }
  }
  static JC_INLINE void split_parts(Group* groups, int64_t count, bool conj) {
    for (int64_t i = 0; i < count; ++i) {
      for (E& x : groups[i].vectors) x = E::load(reinterpret_cast<T*>(&x), conj);
    }
  }

  // Adds the products of the first kItems items to `sums`, or starts them.
  static JC_INLINE void add_products(const Run<T>& run, bool start, Group* sums) {
    Group a[kNarrow * kDepth], b[kDepth * kNarrow];
    for (int64_t first = 0; first < run.k; first += kDepth, start = false) {
      const int64_t depth = smaller(kDepth, run.k - first);
      collect(run.a.from(0, first), run.m, depth, run.count, a);
      collect(run.b.from(first, 0), depth, run.n, run.count, b);
      split_parts(a, run.m * depth, run.a.conj);
      split_parts(b, depth * run.n, run.b.conj);
      for (int64_t i = 0; i < run.m; ++i) {
        for (int64_t j = 0; j < run.n; ++j) {
          for (int v = 0; v < kVectors; ++v) {
            E& total = sums[i * run.n + j].vectors[v];
            E sum = start ? E{0, 0} : total;
            for (int64_t l = 0; l < depth; ++l) {
              sum.add_product(a[i * depth + l].vectors[v], b[l * run.n + j].vectors[v]);
            }
            total = sum;
          }
        }
      }
    }
  }

  static JC_INLINE void write(const Run<T>& run, Group* sums) {
    for (int64_t i = 0; i < run.m * run.n; ++i) {
      for (E& x : sums[i].vectors) x.scaled(run.alpha).store(reinterpret_cast<T*>(&x));
    }
    for (int64_t i = 0; i < run.m; ++i) {
      for (int64_t j = 0; j < run.n; ++j) {
        T* pairs = sums++->pairs();
        if (run.sums_items()) {
          for (int lane = 2; lane < 2 * kItems; ++lane) pairs[lane % 2] += pairs[lane];
        }
        scatter<kItems>(pairs, run.sums_items() ? 1 : run.count, run.out.real, run.accumulate,
                        run.out.at(i, j), run.out.batch_stride);
      }
    }
  }

  // Whether the batch is one array of complex matrices, each perhaps transposed.
  static JC_INLINE bool is_dense(const Matrices<T>& x, int64_t rows, int64_t columns) {
    const auto is_in_rows = [](const Matrices<T>& y, int64_t height, int64_t width) {
      return (width == 1 || y.column_stride == 2) && (height == 1 || y.row_stride == 2 * width);
    };
    return !x.real && x.batch_stride == 2 * rows * columns &&
           (is_in_rows(x, rows, columns) || is_in_rows(x.transposed(), columns, rows));
  }

  // Moves whole registers, where the others move one entry at a time. The sums are the same.
  // Returns how many items it has done.
  static JC_OUTLINE int64_t multiply_dense(const Run<T>& run) {
    using L = Lanes<T>;
    const int m = run.m, n = run.n, k = smaller(run.k, kDepth);
    if (L::kWidth == 1 || run.k != k || run.alpha || run.accumulate || !is_dense(run.a, m, k) ||
        !is_dense(run.b, k, n) || !is_dense(run.out, m, n)) {
      return 0;
    }
    L a[2 * kNarrow * kDepth], b[2 * kDepth * kNarrow], out[2 * kNarrow * kNarrow];
    const auto move = [](auto* lanes, auto* start, int reals) {
      decltype(start) starts[L::kWidth];
      for (int i = 0; i < L::kWidth; ++i) starts[i] = start + i * reals;
      move_lanes(lanes, starts, 0, reals, true);
    };
    const auto load = [&](L* lanes, const Matrices<T>& x, int64_t item) {
      move(lanes, static_cast<const T*>(x.at(0, 0, item)), x.batch_stride);
      for (int i = 1; x.conj && i < x.batch_stride; i += 2) lanes[i] = -lanes[i];
    };
    int64_t item = 0;
    for (; item + L::kWidth <= run.count; item += L::kWidth) {
      load(a, run.a, item), load(b, run.b, item);
      for (int i = 0; i < m; ++i) {
        for (int j = 0; j < n; ++j) {
          const L *left = a + i * run.a.row_stride, *right = b + j * run.b.column_stride;
          E sum{0, 0};
          for (int l = 0; l < k; ++l, left += run.a.column_stride, right += run.b.row_stride) {
            sum.add_product({left[0], left[1]}, {right[0], right[1]});
          }
          L* const entry = out + i * run.out.row_stride + j * run.out.column_stride;
          entry[0] = sum.re, entry[1] = sum.im;
        }
      }
      move(static_cast<const L*>(out), run.out.at(0, 0, item), 2 * m * n);
    }
    return item;
  }

 public:
  static JC_OUTLINE void multiply(const Run<T> run) {
    Group sums[kNarrow * kNarrow];
    for (int64_t item = multiply_dense(run); item < run.count; item += kItems) {
      const Run<T> group = run.items(item, smaller(item + kItems, run.count));
      add_products(group, item == 0 || !run.sums_items(), sums);
      if (!run.sums_items()) write(group, sums);
    }
    if (run.sums_items()) write(run, sums);
  }
};

}  // namespace jaxcomplex::JC_TARGET
