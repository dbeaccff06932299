// The inner loop of a matrix product, which keeps a tile of the result in registers.
//
// It is a real product. A complex row of a is two real rows, and a complex column of b is two real
// columns, so the sums of re re, re im, im re and im im stay apart until the tile is written. Only
// then does it matter which operand is real or conjugated.
#pragma once

#include <cstdint>
#include <utility>

#include "xla_kernels/products/cpu/per_isa/lookahead.h"
#include "xla_kernels/products/cpu/per_isa/vector.h"

namespace jaxcomplex::JC_TARGET {

// A tile's height in real rows, and its width in vectors. Its sums, a row of b and an entry of a
// must all fit in registers.
#if defined(JAXCOMPLEX_LANES_AVX512) || defined(JAXCOMPLEX_LANES_NEON)
constexpr int kTileRows = 8, kTileVectors = 3;
#elif defined(JAXCOMPLEX_LANES_AVX2)
constexpr int kTileRows = 6, kTileVectors = 2;
#else
constexpr int kTileRows = 4, kTileVectors = 1;
#endif
template <class T>
constexpr int kTileColumns = kTileVectors* Vector<T>::kWidth;

// Part of an operand as strips, each as wide as a tile and as long as the contraction.
template <class T>
struct Strips {
  const T* data;
  int64_t step;    // along a strip
  int64_t stride;  // from one strip to the next
};

// What all the tiles of a run share.
template <class T>
struct TileFormat {
  // Signs for the sums with a's real parts, and for those with its imaginary parts once swapped.
  Vector<T> re_signs, im_signs;
  Writer<T> writer;
  bool real_a, real_b;
  int64_t out_stride;
  int64_t row_offsets[kTileRows];  // within a strip of a
  Lookahead ahead;

  JC_INLINE int out_reals(int columns) const { return real_b && !real_a ? 2 * columns : columns; }
};

// A grid of equal tiles.
template <class T>
struct Tiles {
  Strips<T> a, b;
  T* out;
  int64_t down, across, depth;
  int rows, columns;  // of one tile, both real
  bool accumulate;
};

// The general and slower way to write a tile, for any TileFormat. `sums` is in row-major order.
template <class T>
JC_OUTLINE void write_tile(const TileFormat<T>& format, const Tiles<T>& tiles,
                           const Vector<T>* sums, T* out) {
  using V = Vector<T>;
  constexpr int kWidth = V::kWidth;
  const Writer<T> writer = format.writer;
  const V re_signs = format.re_signs, im_signs = format.im_signs;
  const bool real_a = format.real_a, real_b = format.real_b, accumulate = tiles.accumulate;
  const int rows = tiles.rows, columns = tiles.columns, vectors = divide_up(columns, kWidth);
  for (int i = 0; i < rows; i += real_a ? 1 : 2, out += format.out_stride) {
    const V* sum = sums + i * vectors;
    for (int j = 0; j < columns; j += kWidth, ++sum) {
      const int count = smaller(kWidth, columns - j);
      if (real_a) {
        writer.write(out + j, count, *sum * re_signs, accumulate);
      } else if (real_b) {
        V first = *sum, second = sum[vectors] * im_signs;
        zip(first, second);
        writer.write(out + 2 * j, smaller(kWidth, 2 * count), first, accumulate);
        if (2 * count <= kWidth) break;
        writer.write(out + 2 * j + kWidth, 2 * count - kWidth, second, accumulate);
      } else {
        const V value = multiply_add(swap_parts(sum[vectors]), im_signs, *sum * re_signs);
        writer.write(out + j, count, value, accumulate);
      }
    }
  }
}

template <class T, int kRows, int kVectors>
void multiply_tiles(TileFormat<T>& format, const Tiles<T>& tiles) {
  using V = Vector<T>;
  constexpr int kWidth = V::kWidth;
  const bool plain = !format.real_b && !format.writer.scales();
  const int out_rows = format.real_a ? tiles.rows : kRows / 2;
  const int out_columns = format.out_reals(tiles.columns);
  const int last_count = tiles.columns - (kVectors - 1) * kWidth;
  const int64_t out_stride = format.out_stride;
  int64_t offsets[kRows];
  // kRows is even. If the tile has a row fewer, the extra one repeats row 0 and is not written.
  JC_UNROLL
  for (int i = 0; i < kRows; ++i) offsets[i] = i > 0 && i < tiles.rows ? format.row_offsets[i] : 0;

  for (int64_t down = 0; down < tiles.down; ++down) {
    for (int64_t across = 0; across < tiles.across; ++across) {
      T* const out = tiles.out + down * out_rows * out_stride + across * out_columns;
      format.ahead.step();
      if (tiles.depth > 32) {
        for (int i = 0; i < out_rows; ++i) {
          JC_UNROLL
          for (int v = 0; v < kVectors; ++v) JC_PREFETCH(out + i * out_stride + v * kWidth);
        }
      }

      V sums[kRows][kVectors];
      JC_UNROLL
      for (int i = 0; i < kRows; ++i) {
        JC_UNROLL
        for (int v = 0; v < kVectors; ++v) sums[i][v] = 0;
      }
      const T* a = tiles.a.data + down * tiles.a.stride;
      const T* b = tiles.b.data + across * tiles.b.stride;
      const int64_t a_step = tiles.a.step, b_step = tiles.b.step;
      int64_t remaining = tiles.depth;
      do {
        V row[kVectors];
        JC_UNROLL
        for (int v = 0; v < kVectors; ++v) row[v] = V::load(b + v * kWidth);
        JC_UNROLL
        for (int i = 0; i < kRows; ++i) {
          const V entry = a[offsets[i]];
          JC_UNROLL
          for (int v = 0; v < kVectors; ++v) sums[i][v] = multiply_add(entry, row[v], sums[i][v]);
        }
        a += a_step, b += b_step;
      } while (--remaining);

      const V re_signs = format.re_signs, im_signs = format.im_signs;
      const bool accumulate = tiles.accumulate;
      const auto write_row = [&](int i, auto add_sums) JC_INLINE_LAMBDA {
        JC_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          T* const to = out + i * out_stride + v * kWidth;
          const bool last = v == kVectors - 1;
          const V value = !accumulate ? V(0) : last ? load_first(to, last_count) : V::load(to);
          last ? store_first(to, last_count, add_sums(v, value)) : add_sums(v, value).store(to);
        }
      };
      if (plain && !format.real_a) {
        JC_UNROLL
        for (int i = 0; i < kRows; i += 2) {
          write_row(i / 2, [&](int v, V value) JC_INLINE_LAMBDA {
            value = multiply_add(sums[i][v], re_signs, value);
            return multiply_add(swap_parts(sums[i + 1][v]), im_signs, value);
          });
        }
      } else if (plain && tiles.rows == kRows) {
        JC_UNROLL
        for (int i = 0; i < kRows; ++i) {
          write_row(i, [&](int v, V value)
                           JC_INLINE_LAMBDA { return multiply_add(sums[i][v], re_signs, value); });
        }
      } else {
        V spilled[kRows * kVectors];
        JC_UNROLL
        for (int i = 0; i < kRows; ++i) {
          JC_UNROLL
          for (int v = 0; v < kVectors; ++v) spilled[i * kVectors + v] = sums[i][v];
        }
        write_tile(format, tiles, spilled, out);
      }
    }
  }
}

template <class T, int... kShape>
JC_INLINE void multiply_tiles(TileFormat<T>& format, const Tiles<T>& tiles,
                              std::integer_sequence<int, kShape...>) {
  static constexpr void (*kByShape[])(TileFormat<T>&, const Tiles<T>&) = {
      multiply_tiles<T, kShape / kTileVectors * 2 + 2, kShape % kTileVectors + 1>...};
  kByShape[(tiles.rows - 1) / 2 * kTileVectors + (tiles.columns - 1) / Vector<T>::kWidth](format,
                                                                                          tiles);
}

// Reads whole vectors from the strips of b, however few the columns.
template <class T>
JC_INLINE void multiply_tiles(TileFormat<T>& format, const Tiles<T>& tiles) {
  multiply_tiles(format, tiles, std::make_integer_sequence<int, kTileRows / 2 * kTileVectors>());
}

}  // namespace jaxcomplex::JC_TARGET
