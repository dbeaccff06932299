// Turns a run into column-major BLAS calls, for SciPy's BLAS and cuBLAS alike.
//
// BLAS reads a matrix as it is (N), transposed (T) or conjugated and transposed (C), but never
// only conjugated. Since conj(a) b = conj(a conj(b)), conjugating the result often removes that
// need. What BLAS still cannot read or write in place goes through scratch memory, a tile at a
// time. The tiles also keep every size and leading dimension within 32 bits.
//
// A Backend provides:
//   Limits limits;
//   T* scratch(int slot, int64_t reals);  // null on failure; valid until the slot's next request
//   void operator()(call);                // for Gemm, Gemv, Herk, Copy and Mirror
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "xla_kernels/products/run.h"

namespace jaxcomplex::products {

constexpr int kScratchSlots = 2;

struct Limits {
  int64_t tile;     // complex numbers in a scratch tile
  int64_t integer;  // the largest size or leading dimension, in complex numbers
  // gemv, herk and sums over items have no batched routine. Matrices with this many entries are
  // large enough to get a call each.
  int64_t one_by_one;
};

// Half of BLAS's limit, since a complex matrix may be passed as a real one twice as tall.
constexpr int64_t kLargestInteger = INT32_MAX / 2;

// As BLAS takes it: `leading` and `batch_stride` count the entries of the routine's own type.
template <class T>
struct BlasMatrix {
  T* data;
  char op;
  int leading;
  int64_t batch_stride;
};

// In these, alpha is null for 1, and beta is 1 if they accumulate and 0 if not.
template <class T>
struct Gemm {
  bool real;
  int m, n, k, count;
  BlasMatrix<T> a, b, out;
  const T* alpha;
  bool accumulate;
};

// `rows` and `columns` are a's as it is stored.
template <class T>
struct Gemv {
  int rows, columns;
  BlasMatrix<T> a;
  const T* x;
  int x_step;
  T* y;
  int y_step;
  const T* alpha;
  bool accumulate;
};

// The lower triangle of op(a) op(a)ᴴ.
template <class T>
struct Herk {
  int n, k;
  BlasMatrix<T> a, out;
  bool accumulate;
};

// x as BLAS takes it, or nothing if its columns are not contiguous or are too far apart.
template <class T>
std::optional<BlasMatrix<T>> by_columns(const Matrices<T>& x, int64_t rows, int64_t columns,
                                        char op, const Limits& limits) {
  const int64_t leading =
      columns == 1 ? std::min(rows, limits.integer) : x.column_stride / x.unit();
  if ((rows > 1 && x.row_stride != x.unit()) || leading > limits.integer) return std::nullopt;
  return BlasMatrix<T>{x.data, op, static_cast<int>(leading), x.batch_stride / x.unit()};
}

template <class T>
std::optional<BlasMatrix<T>> as_input(const Matrices<T>& x, int64_t rows, int64_t columns,
                                      const Limits& limits) {
  const auto plain = by_columns(x, rows, columns, 'N', limits);
  if (plain && !x.conj) return plain;
  return by_columns(x.transposed(), columns, rows, x.conj ? 'C' : 'T', limits);
}

// A complex matrix with contiguous columns is a real one with twice the rows.
template <class T>
BlasMatrix<T> as_reals(BlasMatrix<T> x) {
  return {x.data, x.op, 2 * x.leading, 2 * x.batch_stride};
}

enum class Routine {
  kGemm,
  kGemv,       // n is 1
  kRealRight,  // b is real: a real gemm, with a and out twice as tall
  kRealPart,   // out is real: a real gemm, with k twice as long
};

// How to compute a run, and what passes through scratch tiles for it.
template <class T>
struct Plan {
  Routine routine;
  Run<T> run;  // with the conjugate flags that remain if the result is conjugated
  bool conjugate_result, pack_a, pack_b, stage_out;

  // The entries copied for each item. Conjugating in place counts half.
  double cost() const {
    const double m = run.m, n = run.n, k = run.k;
    return pack_a * m * k + pack_b * k * n + (stage_out ? 1.5 : conjugate_result / 2.0) * m * n;
  }
};

template <class T>
Plan<T> make_plan(Routine routine, Run<T> run, bool conjugate_result, const Limits& limits) {
  auto& [m, n, k, count, a, b, out, alpha, accumulate] = run;
  if (conjugate_result) a.conj = !a.conj && !a.real, b.conj = !b.conj && !b.real;
  bool a_fits = !a.real && as_input(a, m, k, limits);
  bool b_fits = !b.real && as_input(b, k, n, limits);
  bool out_fits = !out.real && by_columns(out, m, n, 'N', limits);
  switch (routine) {
    case Routine::kGemm:
      break;
    case Routine::kGemv:
      b_fits = !b.real && !b.conj && b.row_stride / 2 <= limits.integer;
      out_fits = !out.real && out.row_stride / 2 <= limits.integer;
      break;
    case Routine::kRealRight:
      a_fits = !a.conj && by_columns(a, m, k, 'N', limits);
      b_fits = as_input(b, k, n, limits).has_value();
      out_fits &= !alpha;
      break;
    case Routine::kRealPart:
      // A real dot product of stored numbers is Re(conj(x) y). Conjugating it changes nothing.
      a.conj = !a.conj;
      conjugate_result = false;
      a_fits = !a.conj && by_columns(a.transposed(), k, m, 'T', limits);
      b_fits = !b.conj && by_columns(b, k, n, 'N', limits);
      out_fits = by_columns(out, m, n, 'N', limits).has_value();
      break;
  }
  out_fits &= !(conjugate_result && (accumulate || alpha));
  return {routine, run, conjugate_result, !a_fits, !b_fits, !out_fits};
}

template <class T>
Plan<T> cheapest_plan(const Run<T>& given, const Limits& limits) {
  // Copying an entry takes about as long as this many real multiply-adds in gemm.
  constexpr double kCopyCost = 256 / sizeof(T);
  std::optional<Plan<T>> best;
  double least = 0;
  const auto consider = [&](Routine routine, const Run<T>& run, int multiplies) {
    for (const bool conjugate_result : {false, true}) {
      const Plan<T> plan = make_plan(routine, run, conjugate_result, limits);
      double cost = kCopyCost * plan.cost() + 1.0 * multiplies * run.m * run.n * run.k;
      // gemm packs its operands, which gemv has no need to.
      if (routine != Routine::kGemv) cost += 0.6 * kCopyCost * (run.m + run.n) * run.k;
      if (!best || cost < least) best = plan, least = cost;
    }
  };
  for (const Run<T>& run : {given.transposed(), given}) {
    const bool one_by_one = run.count == 1 || run.m * run.k >= limits.one_by_one;
    consider(run.n == 1 && one_by_one ? Routine::kGemv : Routine::kGemm, run, 4);
    if (run.b.real) consider(Routine::kRealRight, run, 2);
    if (run.out.real) consider(Routine::kRealPart, run, 2);
  }
  return *best;
}

// For a run whose matrices all fit the routine.
template <class T, class Backend>
void call_blas(Backend& backend, Routine routine, const Run<T>& run) {
  const Limits& limits = backend.limits;
  const auto narrow = [](int64_t size) { return static_cast<int>(size); };
  const int m = narrow(run.m), n = narrow(run.n), k = narrow(run.k), count = narrow(run.count);
  if (routine == Routine::kGemv) {
    for (int item = 0; item < count; ++item) {
      const BlasMatrix<T> a = *as_input(run.a.from(0, 0, item), m, k, limits);
      backend(Gemv<T>{a.op == 'N' ? m : k, a.op == 'N' ? k : m, a, run.b.at(0, 0, item),
                      narrow(run.b.row_stride / 2), run.out.at(0, 0, item),
                      narrow(run.out.row_stride / 2), run.alpha, run.accumulate});
    }
    return;
  }
  const BlasMatrix<T> b = *as_input(run.b, k, n, limits);
  const BlasMatrix<T> out = *by_columns(run.out, m, n, 'N', limits);
  if (routine == Routine::kGemm) {
    const BlasMatrix<T> a = *as_input(run.a, m, k, limits);
    backend(Gemm<T>{false, m, n, k, count, a, b, out, run.alpha, run.accumulate});
  } else if (routine == Routine::kRealRight) {
    const BlasMatrix<T> a = as_reals(*by_columns(run.a, m, k, 'N', limits));
    backend(Gemm<T>{true, 2 * m, n, k, count, a, b, as_reals(out), nullptr, run.accumulate});
  } else {
    const BlasMatrix<T> a = as_reals(*by_columns(run.a.transposed(), k, m, 'T', limits));
    backend(Gemm<T>{true, m, n, 2 * k, count, a, as_reals(b), out, nullptr, run.accumulate});
  }
}

// The sizes of the part of a run that passes through scratch memory at once.
struct Tile {
  int64_t m, n, k, count;
};

template <class T>
Tile largest_tile(const Plan<T>& plan, const Limits& limits) {
  const Run<T>& run = plan.run;
  Tile tile{std::min(run.m, limits.integer), std::min(run.n, limits.integer),
            std::min(run.k, limits.integer), std::min(run.count, limits.integer)};
  const auto fit = [&](bool in_scratch, int64_t& rows, int64_t& columns) {
    if (!in_scratch) return;
    while (rows * columns > limits.tile) {
      int64_t& longer = rows > columns ? rows : columns;
      longer = (longer + 1) / 2;
    }
    tile.count = std::min(tile.count, limits.tile / (rows * columns));
  };
  // a is packed again for each tile along n. So shrink m first and keep n long, as far as gemm
  // stays efficient.
  while (plan.pack_a && plan.stage_out && tile.m * tile.n > limits.tile && tile.m >= 128) {
    tile.m = (tile.m + 1) / 2;
  }
  fit(plan.stage_out, tile.m, tile.n);
  fit(plan.pack_a, tile.m, tile.k);
  fit(plan.pack_b, tile.k, tile.n);
  return tile;
}

template <class T>
Matrices<T> dense_columns(T* data, int64_t rows, int64_t columns, bool real) {
  const int64_t unit = real ? 1 : 2;
  return {data, unit, unit * rows, unit * rows * columns, real, false};
}

// Copies `from` into scratch, by columns or by rows, with its conjugation applied.
template <class T, class Backend>
Matrices<T> pack(Backend& backend, const Matrices<T>& from, int64_t rows, int64_t columns,
                 int64_t count, T* scratch, bool real, bool by_rows) {
  Matrices<T> to = by_rows ? dense_columns(scratch, columns, rows, real).transposed()
                           : dense_columns(scratch, rows, columns, real);
  if (from.batch_stride == 0) count = 1, to.batch_stride = 0;
  backend(Copy<T>{rows, columns, count, from, to, nullptr, false});
  return to;
}

// One tile of the result, which `whole` describes with its full k.
template <class T, class Backend>
void multiply_tile(Backend& backend, const Plan<T>& plan, const Run<T>& whole, int64_t depth,
                   T* a_scratch, T* b_scratch, T* out_scratch) {
  const Routine routine = plan.routine;
  const bool any_order = routine == Routine::kGemm || routine == Routine::kGemv;
  const auto has_contiguous_rows = [](const Matrices<T>& x) {
    return x.column_stride < x.row_stride;
  };
  const bool a_by_rows = any_order ? has_contiguous_rows(whole.a) : routine == Routine::kRealPart;
  const bool b_by_rows = any_order && has_contiguous_rows(whole.b);

  Run<T> part = whole;
  if (plan.stage_out) {
    part.out = dense_columns(out_scratch, whole.m, whole.n, routine == Routine::kRealPart);
    part.alpha = nullptr, part.accumulate = false;
  }
  for (int64_t l = 0; l < whole.k; l += depth, part.accumulate = true) {
    part.k = std::min(depth, whole.k - l);
    part.a = whole.a.from(0, l), part.b = whole.b.from(l, 0);
    if (plan.pack_a) {
      part.a = pack(backend, part.a, part.m, part.k, part.count, a_scratch, false, a_by_rows);
    }
    if (plan.pack_b) {
      const bool real = routine == Routine::kRealRight;
      part.b = pack(backend, part.b, part.k, part.n, part.count, b_scratch, real, b_by_rows);
    }
    call_blas(backend, routine, part);
  }
  if (plan.stage_out || plan.conjugate_result) {
    part.out.conj = plan.conjugate_result;
    backend(
        Copy<T>{whole.m, whole.n, whole.count, part.out, whole.out, whole.alpha, whole.accumulate});
  }
}

// For a run that does not sum its items. This and the functions below return false if there is no
// scratch memory.
template <class T, class Backend>
[[nodiscard]] bool multiply_items(Backend& backend, const Run<T>& given) {
  const Plan<T> plan = cheapest_plan(given, backend.limits);
  const Run<T>& run = plan.run;
  const Tile tile = largest_tile(plan, backend.limits);
  const int64_t a_size = plan.pack_a ? 2 * tile.count * tile.m * tile.k : 0;
  const int64_t b_size = plan.pack_b ? 2 * tile.count * tile.k * tile.n : 0;
  const int64_t size = a_size + b_size + (plan.stage_out ? 2 * tile.count * tile.m * tile.n : 0);
  T* scratch = size ? backend.scratch(0, size) : nullptr;
  if (size && !scratch) return false;

  for (int64_t item = 0; item < run.count; item += tile.count) {
    for (int64_t j = 0; j < run.n; j += tile.n) {
      for (int64_t i = 0; i < run.m; i += tile.m) {
        Run<T> part = run.items(item, std::min(item + tile.count, run.count));
        part.m = std::min(tile.m, run.m - i), part.n = std::min(tile.n, run.n - j);
        part.a = part.a.from(i, 0), part.b = part.b.from(0, j), part.out = part.out.from(i, j);
        multiply_tile(backend, plan, part, tile.k, scratch, scratch + a_size,
                      scratch + a_size + b_size);
      }
    }
  }
  return true;
}

template <class T, class Backend>
[[nodiscard]] bool multiply(Backend& backend, const Run<T>& run) {
  if (!run.sums_items()) return multiply_items(backend, run);

  // Small items are laid end to end along k, so that one call sums many.
  const int64_t entries = std::max(run.m, run.n) * run.k;
  const bool join = entries < std::min(backend.limits.one_by_one, backend.limits.tile);
  const int64_t group = join ? std::min(run.count, backend.limits.tile / entries) : 1;
  T* scratch = join ? backend.scratch(1, 2 * (run.m + run.n) * run.k * group) : nullptr;
  if (join && !scratch) return false;
  for (int64_t item = 0; item < run.count; item += group) {
    Run<T> part = run.items(item, std::min(item + group, run.count));
    part.accumulate |= item > 0;
    if (join) {
      T* second = scratch + 2 * run.m * run.k * group;
      part.a = pack(backend, part.a, run.m, run.k, part.count, scratch, run.a.real, false);
      part.b = pack(backend, part.b, run.k, run.n, part.count, second, run.b.real, true);
      part.k *= part.count, part.count = 1;
    }
    if (!multiply_items(backend, part)) return false;
  }
  return true;
}

// For a run whose a is the adjoint of its b.
template <class T, class Backend>
[[nodiscard]] bool gram(Backend& backend, const Run<T>& given) {
  const Limits& limits = backend.limits;
  Run<T> run = given.transposed();
  const auto direct = as_input(run.a, run.n, run.k, limits);
  const bool conjugate_result = !direct || direct->op == 'T';
  Matrices<T> a = run.a;
  a.conj ^= conjugate_result;
  const auto input = as_input(a, run.n, run.k, limits);
  const bool use_herk = input && input->op != 'T' && run.n <= limits.integer && run.n > 1 &&
                        (run.count == 1 || run.n * run.k >= limits.one_by_one);
  if (use_herk) {
    for (int64_t item = 0; item < run.count; ++item) {
      const BlasMatrix<T> out = *by_columns(run.out.from(0, 0, item), run.n, run.n, 'N', limits);
      for (int64_t l = 0; l < run.k; l += limits.integer) {
        const int depth = static_cast<int>(std::min(limits.integer, run.k - l));
        const BlasMatrix<T> part{a.at(0, l, item), input->op, input->leading, 0};
        backend(Herk<T>{static_cast<int>(run.n), depth, part, out, l > 0});
      }
    }
    run.out.conj = conjugate_result;
  } else if (!multiply(backend, given)) {
    return false;
  }
  backend(Mirror<T>{run.n, run.count, run.out});
  return true;
}

}  // namespace jaxcomplex::products
