// The general product, whose lanes hold neighbouring columns of the result.
//
// A block of b stays in the second-level cache while each strip of a sweeps across it. Either is
// packed only if that repays the copy.
#pragma once

#include <cstdint>

#include "xla_kernels/products/cpu/per_isa/packing.h"
#include "xla_kernels/products/cpu/per_isa/tiles.h"

namespace jaxcomplex::JC_TARGET {

// The result's rows must be contiguous. Beyond what a Run allows, all three arrays may be real.
template <class T>
class AlongRows {
  using V = Vector<T>;
  static constexpr int kTileColumns = JC_TARGET::kTileColumns<T>;
  static constexpr int64_t kDeepest = 128, kStripsOfA = 16;
  // Processors with AVX-512 have larger second-level caches.
  static constexpr int64_t kFirstLevelBytes = 32 << 10, kBlockBytes = (sizeof(V) == 64 ? 512 : 192)
                                                                      << 10;

  // Whether stepping along k stays within the first-level cache for long enough.
  static JC_INLINE bool is_compact(int64_t step, int64_t k) {
    return smaller(k, kDeepest) * step * static_cast<int64_t>(sizeof(T)) <= kFirstLevelBytes;
  }
  // The size of the fewest equal blocks of at most `most`.
  static JC_INLINE int64_t even_share(int64_t length, int64_t most) {
    return length <= most ? length : divide_up(length, divide_up(length, most));
  }

 public:
  static constexpr int64_t kScratchBytes =
      kStripsOfA * kTileRows * kDeepest * sizeof(T) + kBlockBytes;

  static JC_INLINE bool packs_a(const Run<T>& run) {
    return !is_compact(run.a.column_stride, run.k);
  }
  static JC_INLINE bool packs_b(const Run<T>& run) {
    return run.b.column_stride != run.b.unit() ||
           (run.m * run.a.unit() > 4 * kTileRows && !is_compact(run.b.row_stride, run.k));
  }

  // Adds `sign` times the product.
  static JC_OUTLINE void multiply(const Run<T>& run, bool lower_only, T* scratch, T sign = 1) {
    AlongRows(run, lower_only, scratch, sign).multiply_items();
  }

 private:
  JC_INLINE AlongRows(const Run<T>& run, bool lower_only, T* scratch, T sign)
      : format_{alternating<T>(sign, sign * imaginary_sign(run.b)),
                run.b.real ? V(imaginary_sign(run.a))
                           : alternating<T>(-imaginary_sign(run.a) * imaginary_sign(run.b),
                                            imaginary_sign(run.a)),
                Writer<T>(run.alpha),
                run.a.real,
                run.b.real,
                run.out.row_stride,
                {},
                {}},
        run_(run),
        lower_only_(lower_only),
        pack_a_(packs_a(run)),
        pack_b_(packs_b(run)),
        tile_rows_(run.a.real ? kTileRows : kTileRows / 2),
        tile_columns_(run.b.real ? kTileColumns : kTileColumns / 2),
        b_end_(run.b.at(run.k - 1, run.n - 1, run.count - 1) + run.b.unit()),
        a_scratch_(scratch),
        b_scratch_(scratch + kStripsOfA * kTileRows * kDeepest) {
    for (int i = 0; i < kTileRows; ++i) {
      format_.row_offsets[i] = pack_a_      ? i
                               : run.a.real ? i * run.a.row_stride
                                            : i / 2 * run.a.row_stride + i % 2;
    }
    // If b is read in place and its rows are far apart, each row is a separate stream from memory.
    // Shallow blocks make fewer streams, which is faster unless there is enough arithmetic to hide
    // the waits.
    const bool streams = !pack_b_ && !is_compact(run.b.row_stride, run.k);
    int64_t deepest = kDeepest;
    if (streams) {
      const int64_t cached_rows = kFirstLevelBytes / sizeof(T) / run.b.row_stride;
      deepest = larger(larger(8, cached_rows), run.m * run.a.unit());
    }
    depth_ = even_share(run.k, deepest);
    // With such shallow blocks the result is revisited often, so half the cache is left for it.
    const int64_t strip_bytes =
        (streams ? 2 * depth_ : larger(depth_, 64)) * kTileColumns * sizeof(T);
    const int64_t strips = even_share(divide_up(run.n, tile_columns_), kBlockBytes / strip_bytes);
    width_ = strips * tile_columns_;

    const int64_t tiles = divide_up(run.m, tile_rows_) * strips;
    const auto look_ahead = [&](int array, int64_t reals) {
      format_.ahead.plan(array, reals * sizeof(T), tiles);
    };
    if (width_ < run.n) return;
    if (depth_ < run.k) {
      if (run.a.column_stride <= 4 * run.m) look_ahead(0, depth_ * run.a.column_stride);
      if (run.b.row_stride <= 4 * run.n && pack_b_) look_ahead(1, depth_ * run.b.row_stride);
    } else if (run.count > 1) {
      look_ahead(0, run.a.batch_stride), look_ahead(1, run.b.batch_stride);
      // With less arithmetic, the stores keep the memory busy by themselves.
      if (run.k > 2) look_ahead(2, run.out.batch_stride);
    }
  }

  JC_INLINE void multiply_items() {
    for (int64_t item = 0; item < run_.count; ++item) {
      const bool accumulate = run_.accumulate || (item > 0 && run_.sums_items());
      for (int64_t j = 0; j < run_.n; j += width_) {
        for (int64_t l = 0; l < run_.k; l += depth_)
          multiply_block(item, l, j, accumulate || l > 0);
      }
    }
  }

  // With the block of b that starts at row l and column j.
  JC_INLINE void multiply_block(int64_t item, int64_t l, int64_t j, bool accumulate) {
    const Matrices<T> a = run_.a.from(0, l, item), b = run_.b.from(l, j, item);
    const Matrices<T> out = run_.out.from(0, j, item);
    format_.ahead.start(0, a.data), format_.ahead.start(1, b.data);
    format_.ahead.start(2, out.data);

    const int64_t depth = smaller(depth_, run_.k - l), columns = smaller(width_, run_.n - j);
    const int64_t whole_strips = columns * b.unit() / kTileColumns;
    const int edge_reals = columns * b.unit() % kTileColumns;
    const int64_t edge_column = whole_strips * tile_columns_;
    const Strips<T> strips = pack_b_ ? pack<kTileColumns>(b, depth, columns, b_scratch_)
                                     : Strips<T>{b.data, b.row_stride, kTileColumns};
    Strips<T> edge{strips.data + whole_strips * strips.stride, strips.step, 0};
    // Lanes past the edge are discarded, but must not be read from beyond the operand.
    if (!pack_b_ && edge_reals % V::kWidth && b_end_ - b.at(depth - 1, columns - 1) < V::kWidth) {
      edge = pack<kTileColumns>(b.from(0, edge_column), depth, columns - edge_column, b_scratch_);
    }

    Tiles<T> tiles;
    tiles.depth = depth, tiles.accumulate = accumulate;
    // Multiplies `down` strips of a, of which the first starts at `row`.
    const auto sweep = [&](int64_t row, int64_t down, int rows) {
      const int64_t needed = lower_only_ ? row + down * tile_rows_ - j : columns;
      tiles.down = down, tiles.rows = rows;
      tiles.across = needed < edge_column ? divide_up(needed, tile_columns_) : whole_strips;
      tiles.b = strips, tiles.out = out.at(row, 0), tiles.columns = kTileColumns;
      if (tiles.across > 0) multiply_tiles(format_, tiles);
      if (edge_reals > 0 && needed > edge_column) {
        tiles.across = 1;
        tiles.b = edge, tiles.out = out.at(row, edge_column), tiles.columns = edge_reals;
        multiply_tiles(format_, tiles);
      }
      tiles.a.data += down * tiles.a.stride;
    };
    const int64_t height = kStripsOfA * tile_rows_;
    for (int64_t i = lower_only_ ? j : 0; i < run_.m; i += height) {
      const int64_t rows = smaller(height, run_.m - i);
      tiles.a = pack_a_ ? pack<kTileRows>(a.from(i, 0).transposed(), depth, rows, a_scratch_)
                        : Strips<T>{a.at(i, 0), a.column_stride, tile_rows_ * a.row_stride};
      const int64_t down = rows * a.unit() / kTileRows;
      const int64_t together = lower_only_ ? 1 : down;
      for (int64_t strip = 0; strip < down; strip += together) {
        sweep(i + strip * tile_rows_, together, kTileRows);
      }
      if (const int rest = rows * a.unit() % kTileRows) sweep(i + down * tile_rows_, 1, rest);
    }
  }

  TileFormat<T> format_;
  const Run<T> run_;
  const bool lower_only_, pack_a_, pack_b_;
  const int64_t tile_rows_, tile_columns_;  // in entries
  const T* const b_end_;
  T *const a_scratch_, *const b_scratch_;
  int64_t depth_, width_;  // of a block of b
};

}  // namespace jaxcomplex::JC_TARGET
