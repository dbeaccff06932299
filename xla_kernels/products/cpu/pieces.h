// Cuts a product into pieces that threads can compute in any order, none waiting for another.
#pragma once

#include <algorithm>
#include <cstdint>

#include "xla_kernels/products/batching.h"
#include "xla_kernels/products/cpu/copy.h"

namespace jaxcomplex::products {

// A length in nearly equal parts, which start at multiples of `grain`.
struct Cut {
  int64_t length, grain = 1, parts = 1;

  int64_t grains() const { return divide_up(length, grain); }
  int64_t start(int64_t part) const {
    const int64_t share = grains() / parts, rest = grains() % parts;
    return std::min(length, (share * part + std::max<int64_t>(0, part + rest - parts)) * grain);
  }
  int64_t size(int64_t part) const { return start(part + 1) - start(part); }
  int64_t largest() const { return std::min(length, divide_up(grains(), parts) * grain); }
  // The length of a part, or 0 if the parts cannot be halved again.
  int64_t room() const { return 2 * parts <= grains() ? length / parts : 0; }
};

// A block of some items of the result, and a slice of the terms that add up to it.
struct Piece {
  int64_t position, items, row, column, slice;
};

// The cuts depend on the shapes and the number of threads alone, and so do the result's bits.
struct Pieces {
  int64_t positions;
  Cut items, rows, columns;
  Cut terms;  // k, or the items that are summed
  bool slices_items;
  bool triangle;         // only the blocks on and below the diagonal
  int64_t per_task = 1;  // the pieces that a thread takes at once

  template <class T>
  Pieces(const Product<T>& product, bool hermitian, int64_t threads) : triangle(hermitian) {
    const Run<T>& run = product.run;
    const int64_t summed = run.sums_items() ? run.count : 1;
    // Cuts fall on multiples of this, which is a whole number of tiles on every instruction set.
    const int64_t grain = run.a.real || run.b.real || run.out.real ? 48 : 24;
    positions = products::positions(product.kept);
    items = {run.count / summed}, rows = {run.m, grain}, columns = {run.n, grain};
    slices_items = summed > run.k;
    terms = slices_items ? Cut{summed, 16} : Cut{run.k, 16};
    if (threads <= 1) return;

    // In complex64 multiply-adds. Reading or writing an entry counts as several.
    const double m = run.m, n = run.n, k = run.k;
    const double work = (m * n * k / (hermitian ? 2 : 1) + 8 * (m * k + k * n + m * n) + 64) *
                        sizeof(T) / 4 * run.count * positions * products::positions(product.summed);
    const int64_t most = std::max(1.0, work / kLeastWork);
    per_task = divide_up(positions, most);
    items.grain = items.length >= 64 * most ? 16 : 1;
    items.parts = std::min(items.grains(), divide_up(most, positions));

    // Each block of the result reads the operands again, so make only enough blocks to even out the
    // load.
    const int64_t wanted =
        std::min(most, std::clamp<int64_t>(work / kAmpleWork, 4 * threads, 16 * threads));
    // A matrix that is read only once streams best in whole rows, even if that cuts k.
    const bool streams = (run.n <= 4 && run.a.row_stride < run.a.column_stride) ||
                         (run.m <= 4 && run.b.column_stride < run.b.row_stride);
    while (3 * count() <= 2 * wanted) {
      const bool small = rows.largest() * columns.largest() <= kLargestPartialSum;
      const int64_t slice = small && terms.room() ? run.k * summed / terms.parts : 0;
      const int64_t depth = streams && slice >= 512 ? INT64_MAX : slice / 8;
      // With few terms the time goes on writing the result, which is also quickest in whole rows.
      const int64_t width = run.k * summed <= 8 && rows.room() ? 0 : columns.room();
      const int64_t longest = std::max({rows.room(), width, depth});
      if (longest == 0 || (count() >= 4 * threads && longest < kAmpleLength)) break;
      (longest == depth ? terms : longest == rows.room() ? rows : columns).parts *= 2;
      if (triangle) columns = rows;
    }
  }

  int64_t blocks() const {
    return triangle ? rows.parts * (rows.parts + 1) / 2 : rows.parts * columns.parts;
  }
  int64_t count() const { return positions * items.parts * blocks() * terms.parts; }
  int64_t tasks() const { return divide_up(count(), per_task); }

  // The slices of a block are numbered together.
  Piece operator[](int64_t index) const {
    const auto take = [&](int64_t choices) {
      const int64_t choice = index % choices;
      index /= choices;
      return choice;
    };
    const int64_t slice = take(terms.parts), block = take(blocks()), group = take(items.parts);
    if (!triangle) return {index, group, block / columns.parts, block % columns.parts, slice};
    // The blocks on the diagonal are half the work, so they come last.
    int64_t column = blocks() - 1 - block, below = 0;
    for (; column >= rows.parts - below; ++below) column -= rows.parts - below;
    return {index, group, column + below, column, slice};
  }

  // The piece's part of one term of the product.
  template <class T>
  Run<T> part(Run<T> run, const Piece& piece) const {
    if (!run.sums_items()) run = run.items(items.start(piece.items), items.start(piece.items + 1));
    const int64_t first = terms.start(piece.slice), last = terms.start(piece.slice + 1);
    const int64_t i = rows.start(piece.row), j = columns.start(piece.column);
    const int64_t l = slices_items ? 0 : first;
    if (slices_items) {
      run = run.items(first, last);
    } else {
      run.k = last - first;
    }
    run.m = rows.size(piece.row), run.n = columns.size(piece.column);
    run.a = run.a.from(i, l), run.b = run.b.from(l, j), run.out = run.out.from(i, j);
    return run;
  }

 private:
  // kLeastWork takes some tens of microseconds, which repay waking a thread. kAmpleWork takes some
  // milliseconds.
  static constexpr double kLeastWork = 3 << 17, kAmpleWork = 1 << 26;
  static constexpr int64_t kLargestPartialSum = 96 * 96;
  // Halving a shorter side makes packing the operands a noticeable share of the work.
  static constexpr int64_t kAmpleLength = 384;
};

}  // namespace jaxcomplex::products
