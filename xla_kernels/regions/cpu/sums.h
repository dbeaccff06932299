// Pairwise sums: within a tile, and then over a task's tiles. No order here depends on the width
// of a vector.
#pragma once

#include "xla_kernels/regions/cpu/transfers.h"

namespace jaxcomplex::JC_TARGET::interpreter {

// The vectors that fill a cache line. A sum keeps one total for each of its lanes, so its order is
// the same on every instruction set.
template <class T>
struct Line {
  using V = Lanes<T>;
  static constexpr int kWidth = 64 / sizeof(T), kVectors = kWidth / V::kWidth;
  V part[kVectors];

  template <int kCount>
  static JC_INLINE V tree(const T* x) {
    if constexpr (kCount == kWidth) {
      return V::load(x);
    } else {
      return tree<kCount / 2>(x) + tree<kCount / 2>(x + kCount / 2);
    }
  }

  template <int kCount>
  JC_INLINE void set_to_sum(const T* x) {
    JC_UNROLL
    for (int i = 0; i < kVectors; ++i) part[i] = tree<kCount>(x + i * V::kWidth);
  }

  // It reads whole lines, and so may run past `count`.
  void set_to_sum(const T* x, int count) {
    if (count == 32 * kWidth) return set_to_sum<32 * kWidth>(x);
    if (count == 8 * kWidth) return set_to_sum<8 * kWidth>(x);
    if (count == 2 * kWidth) return set_to_sum<2 * kWidth>(x);
    if (count <= kWidth) {
      static constexpr T kPlaces[16] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
      for (int i = 0; i < kVectors; ++i) {
        part[i] =
            select(V::load(kPlaces + i * V::kWidth) < V(count), V::load(x + i * V::kWidth), V(0));
      }
      return;
    }
    int half = kWidth;
    while (2 * half < count) half *= 2;
    Line rest;
    set_to_sum(x, half), rest.set_to_sum(x + half, count - half);
    for (int i = 0; i < kVectors; ++i) part[i] = part[i] + rest.part[i];
  }
};

template <int kCount, class T>
JC_INLINE T sum_of_lanes(const T* x) {
  if constexpr (kCount == 1) {
    return *x;
  } else {
    return sum_of_lanes<kCount / 2>(x) + sum_of_lanes<kCount / 2>(x + kCount / 2);
  }
}

// to = a + b, which may be in place.
template <class T>
JC_INLINE void add(const T* a, const T* b, int count, T* to) {
  using V = Lanes<T>;
  int i = 0;
  for (; i + V::kWidth <= count; i += V::kWidth) (V::load(a + i) + V::load(b + i)).store(to + i);
  for (; i < count; ++i) to[i] = a[i] + b[i];
}

// Adds x and the first `full` levels in one pass, into the next level.
template <class T>
JC_INLINE void carry(const T* x, T* levels, int64_t stride, int full, int count) {
  using V = Lanes<T>;
  constexpr int kWidth = V::kWidth;
  int i = 0;
  for (; i + kChunk<T> <= count; i += kChunk<T>) {
    V a = V::load(x + i), b = V::load(x + i + kWidth);
    V c = V::load(x + i + 2 * kWidth), d = V::load(x + i + 3 * kWidth);
    T* level = levels + i;
    for (int k = 0; k < full; ++k, level += stride) {
      a = a + V::load(level), b = b + V::load(level + kWidth);
      c = c + V::load(level + 2 * kWidth), d = d + V::load(level + 3 * kWidth);
    }
    a.store(level), b.store(level + kWidth), c.store(level + 2 * kWidth),
        d.store(level + 3 * kWidth);
  }
  if (i == count) return;
  T* const to = levels + full * stride + i;
  if (full == 0)
    read_row<T>(reinterpret_cast<const char*>(x + i), sizeof(T), count - i, to, nullptr);
  for (int k = 0; k < full; ++k) add(k == 0 ? x + i : to, levels + k * stride + i, count - i, to);
}

// Sums the rows pairwise, by adding the second half to the first until one row is left.
template <class T>
JC_OUTLINE void sum_rows(const T* x, int rows, int columns, T* to) {
  for (; rows > 1; x = to, rows -= rows / 2) {
    const int folded = rows / 2 * columns;
    if (rows % 2 && x != to) memcpy(to + folded, x + folded, columns * sizeof(T));
    add(x, x + rows * columns - folded, folded, to);
  }
}

// `to` has room for all of `x`, and is apart from it.
template <class T>
JC_OUTLINE void sum_each_row(const T* x, int rows, int columns, T* to) {
  constexpr int kWidth = Line<T>::kWidth;
  if (columns < kWidth) {
    for (int column = 0; column < columns; ++column) {
      for (int row = 0; row < rows; ++row) to[column * rows + row] = x[row * columns + column];
    }
    return sum_rows(to, columns, rows, to);
  }
  for (int row = 0; row < rows; ++row, x += columns) {
    Line<T> line;
    line.set_to_sum(x, columns);
    T lanes[kWidth];
    memcpy(lanes, &line, sizeof lanes);
    to[row] = sum_of_lanes<kWidth>(lanes);
  }
}

template <class T>
JC_OUTLINE void accumulate(const Command& command, const Frame& frame, const Sum& sum) {
  const Geometry& g = frame.geometry;
  const int64_t* strides = sum.result.strides;
  alignas(64) T scratch[kTilePoints<T>];
  const T* x = frame.at<T>(command.inputs[0]);
  int rows = frame.rows, columns = frame.columns;
  if (strides[g.row_axis] == 0 && rows > 1) {
    if (strides[g.column_axis] == 0) {
      columns *= rows;
    } else {
      sum_rows(x, rows, columns, scratch), x = scratch;
    }
    rows = 1;
  }
  if (strides[g.column_axis] == 0)
    sum_each_row(x, rows, columns, scratch), x = scratch, columns = 1;

  int64_t term = 0, terms = 1, counter = 0, share = 0;
  for (int axis = 0; axis < g.rank; ++axis) {
    if (strides[axis] == 0) {
      term = term * frame.tiles[axis] + frame.tile[axis], terms *= frame.tiles[axis];
      share = share * g.tasks[axis] + frame.task[axis];
    } else if (sum.counter_axes >> axis & 1) {
      counter = counter * frame.tiles[axis] + frame.tile[axis];
    }
  }
  char* level = frame.workspace + sum.offset + counter * sum.levels * sum.level_bytes;
  const auto held = [&](int above) {
    return reinterpret_cast<T*>(level + above * sum.level_bytes);
  };
  const int count = rows * columns;

  if (term + 1 < terms) {  // the carry stops at the first empty level
    int empty = 0;
    while (term >> empty & 1) ++empty;
    carry(x, held(0), sum.level_bytes / static_cast<int64_t>(sizeof(T)), empty, count);
    return;
  }
  for (int k = 0; k < sum.levels; ++k) {
    if (term >> k & 1) add(x, held(k), count, scratch), x = scratch;
  }
  static constexpr T kZeros[kTilePoints<T>] = {};  // a sum starts from +0, so it is never -0
  add(x, kZeros, count, scratch);
  Block block = block_of(frame, sum.share, rows, columns);
  block.start += share * sum.share_bytes;
  write_block<T>(block, scratch, nullptr);
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
