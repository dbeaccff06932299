// Pairwise sums: within a tile, and then over a task's tiles. No order here depends on the width
// of a vector. A maximum takes the same route, with another `Way` to combine two numbers.
#pragma once

#include "xla_kernels/regions/cpu/arithmetic.h"
#include "xla_kernels/regions/cpu/larger.h"
#include "xla_kernels/regions/cpu/terms.h"

namespace jaxcomplex::JC_TARGET::interpreter {

struct Adding {
  static constexpr double kStart = 0;

  template <class X>
  static JC_INLINE X of(X a, X b) {
    return a + b;
  }
};

struct Maximising {
  static constexpr double kStart = -kInfinity;

  template <class X>
  static JC_INLINE X of(X a, X b) {
    if constexpr (std::is_floating_point_v<X>) {
      return larger(a, b);
    } else {
      return maximum(a, b);
    }
  }
};

template <class T, class Way>
struct Pairwise {
  using V = Lanes<T>;
  static constexpr int kLine = 64 / sizeof(T), kVectors = kLine / V::kWidth;

  // The vectors that fill a cache line. A sum along a row keeps one total for each of their lanes.
  struct Line {
    V part[kVectors];
  };

  template <int kLines>
  static JC_INLINE V tree(const T* x) {
    if constexpr (kLines == 1) {
      return V::load(x);
    } else {
      return Way::of(tree<kLines / 2>(x), tree<kLines / 2>(x + kLines / 2 * kLine));
    }
  }

  template <int kLines>
  static JC_INLINE void sum_lines(const T* x, Line& to) {
    JC_UNROLL
    for (int i = 0; i < kVectors; ++i) to.part[i] = tree<kLines>(x + i * V::kWidth);
  }

  // It reads whole lines, and so may run past `count`.
  static void sum_lines(const T* x, int count, Line& to) {
    if (count == 32 * kLine) return sum_lines<32>(x, to);
    if (count == 4 * kLine) return sum_lines<4>(x, to);
    if (count <= kLine) {
      for (int i = 0; i < kVectors; ++i) {
        const auto inside = places<V>() < V(count - i * V::kWidth);
        to.part[i] = select(inside, V::load(x + i * V::kWidth), V(Way::kStart));
      }
      return;
    }
    int half = kLine;
    while (2 * half < count) half *= 2;
    Line rest;
    sum_lines(x, half, to), sum_lines(x + half, count - half, rest);
    for (int i = 0; i < kVectors; ++i) to.part[i] = Way::of(to.part[i], rest.part[i]);
  }

  template <int kCount>
  static JC_INLINE T sum_of_lanes(const T* x) {
    if constexpr (kCount == 1) {
      return *x;
    } else {
      return Way::of(sum_of_lanes<kCount / 2>(x), sum_of_lanes<kCount / 2>(x + kCount / 2));
    }
  }

  // to = a + b, which may be in place.
  static JC_INLINE void add(const T* a, const T* b, int count, T* to) {
    int i = 0;
    for (; i + V::kWidth <= count; i += V::kWidth)
      Way::of(V::load(a + i), V::load(b + i)).store(to + i);
    for (; i < count; ++i) to[i] = Way::of(a[i], b[i]);
  }

  // Sums the rows pairwise, by adding the second half to the first until one row is left.
  static JC_OUTLINE void sum_rows(const T* x, int rows, int columns, T* to) {
    for (; rows > 1; x = to, rows -= rows / 2) {
      const int folded = rows / 2 * columns;
      if (rows % 2 && x != to) memcpy(to + folded, x + folded, columns * sizeof(T));
      add(x, x + rows * columns - folded, folded, to);
    }
  }

  // `to` has room for all of `x`, and is apart from it.
  static JC_OUTLINE void sum_each_row(const T* x, int rows, int columns, T* to) {
    if (columns < kLine) {
      for (int column = 0; column < columns; ++column) {
        for (int row = 0; row < rows; ++row) to[column * rows + row] = x[row * columns + column];
      }
      return sum_rows(to, columns, rows, to);
    }
    for (int row = 0; row < rows; ++row, x += columns) {
      Line line;
      sum_lines(x, columns, line);
      T lanes[kLine];
      memcpy(lanes, &line, sizeof lanes);
      to[row] = sum_of_lanes<kLine>(lanes);
    }
  }

  // Adds x to the levels that the bits of `full` name, which are `gap` apart.
  static JC_INLINE void add_levels(const T* x, const T* levels, int64_t gap, int64_t full,
                                   int count, T* to) {
    const auto add_at = [&](auto total, int i) JC_INLINE_LAMBDA {
      using X = decltype(total);
      total = Way::of(total, get<X>(x + i));  // a sum starts from +0, so it is never -0
      for (int k = 0; full >> k; ++k) {
        if (full >> k & 1) total = Way::of(total, get<X>(levels + k * gap + i));
      }
      put(to + i, 0, total);
    };
    int i = 0;
    for (; i + V::kWidth <= count; i += V::kWidth) add_at(V(Way::kStart), i);
    for (; i < count; ++i) add_at(static_cast<T>(Way::kStart), i);
  }
};

template <class T, class Way>
JC_OUTLINE void accumulate(const Command& command, const Frame& frame, const Sum& sum) {
  using P = Pairwise<T, Way>;
  const Geometry& g = frame.geometry;
  const int64_t* strides = sum.result.strides;
  int64_t term = 0, terms = 1, counter = 0, share = 0;
  for (int axis = 0; axis < g.rank; ++axis) {
    if (strides[axis] == 0) {
      term = term * frame.tiles[axis] + frame.tile[axis], terms *= frame.tiles[axis];
      share = share * g.tasks[axis] + frame.task[axis];
    } else if (sum.counter_axes >> axis & 1) {
      counter = counter * frame.tiles[axis] + frame.tile[axis];
    }
  }
  const bool is_last = term + 1 == terms;
  const int parts = sum.result.element.parts;
  const int64_t part_gap = sum.part_bytes / sizeof(T), level_gap = parts * part_gap;
  T* levels = reinterpret_cast<T*>(frame.workspace + sum.offset) + counter * sum.levels * level_gap;

  int rows = frame.rows, columns = frame.columns;
  const bool sums_columns = strides[g.column_axis] == 0;
  if (sums_columns && strides[g.row_axis] == 0) columns *= rows, rows = 1;
  constexpr int kRoom = kTilePoints<T> + kSlack;
  alignas(64) T products[2][kRoom], totals[2][kRoom];
  const T* x[2] = {frame.at<T>(command.inputs[0]), frame.at<T>(command.inputs[1])};
  if (sum.has_runs) {
    add_each_term(command, frame, parts, levels, part_gap, term % kRun == 0);
    if (!is_last && (term + 1) % kRun != 0) return;
    x[0] = levels, x[1] = levels + (parts - 1) * part_gap, levels += level_gap, term /= kRun;
  } else if (command.input_count > parts) {
    if (sums_columns && rows == 1) {
      add_groups_of_products(command, frame, products[0], kRoom), columns = kGroup<T>;
    } else {
      add_each_term(command, frame, parts, products[0], kRoom, true);
    }
    x[0] = products[0], x[1] = products[1];
  }

  const bool sums_rows = strides[g.row_axis] == 0 && rows > 1;
  const int kept_rows = sums_rows ? 1 : rows, kept_columns = sums_columns ? 1 : columns;
  // The carry stops at the first empty level. The last term takes in every full one.
  int empty = 0;
  while (term >> empty & 1) ++empty;
  const int64_t full = is_last ? term : (int64_t{1} << empty) - 1;
  for (int k = 0; k < parts; ++k, levels += part_gap) {
    if (sums_rows) P::sum_rows(x[k], rows, columns, totals[k]);
    if (sums_columns) P::sum_each_row(x[k], rows, columns, totals[k]);
    P::add_levels(sums_rows || sums_columns ? totals[k] : x[k], levels, level_gap, full,
                  kept_rows * kept_columns, is_last ? totals[k] : levels + empty * level_gap);
  }
  if (!is_last) return;
  Block block = block_of(frame, sum.share, kept_rows, kept_columns);
  block.start += share * sum.share_bytes;
  write_block<T>(block, totals[0], parts == 2 ? totals[1] : nullptr);
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
