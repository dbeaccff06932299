// Chooses the quickest kernel for a run, and the way round to give it the operands.
#include "xla_kernels/products/cpu/kernels.h"

#include <cstdint>
#include <cstring>

#include "xla_kernels/products/cpu/per_isa/across_items.h"
#include "xla_kernels/products/cpu/per_isa/along_depth.h"
#include "xla_kernels/products/cpu/per_isa/along_rows.h"
#include "xla_kernels/products/cpu/per_isa/row_by_row.h"

namespace jaxcomplex::JC_TARGET {
namespace {

enum class Method {
  kAcrossItems,
  kAlongRows,
  kRealPart,  // two real products along rows: half the work of a complex one
  kAlongDepth,
  kRowByRow,
};

// The stride along a length of 1 means nothing, so it may as well be the convenient one.
template <class T>
Run<T> with_unit_strides(Run<T> run) {
  if (run.m == 1) run.out.row_stride = run.out.unit();
  if (run.n == 1) run.b.column_stride = run.b.unit(), run.out.column_stride = run.out.unit();
  return run;
}

// The product of the operands' real parts (0) or imaginary parts (1).
template <class T>
Run<T> of_parts(Run<T> run, int part) {
  run.a.data += part, run.a.real = true, run.a.conj = false;
  run.b.data += part, run.b.real = true, run.b.conj = false;
  run.accumulate |= part == 1;
  return run;
}

// Whether AlongRows cannot write the result where it belongs.
template <class T>
bool needs_staging(const Run<T>& run) {
  return run.out.column_stride != run.out.unit() || run.out.real != (run.a.real && run.b.real);
}

// Costs are for one item, in vector multiply-adds, which take about a cycle.
constexpr double kUnsuitable = 1e300, kMoveEntry = 1.5, kWriteEntry = 3;

template <class T>
double vectors(int64_t reals) {
  return divide_up(reals, Vector<T>::kWidth);
}

template <class T>
double cost_across_items(const Run<T>& run) {
  using Kernel = AcrossItems<T>;
  if (larger(run.m, run.n) > Kernel::kNarrow) return kUnsuitable;
  const double m = run.m, n = run.n, k = run.k;
  const double lanes_per_item = larger(1, Kernel::kItems / run.count);
  return lanes_per_item * (kMoveEntry * (m * k + k * n + m * n) + 4 * m * n * k / Lanes<T>::kWidth);
}

template <class T>
double cost_along_rows(const Run<T>& run) {
  const double m = run.m, n = run.n, k = run.k;
  const double rows = 2 * divide_up(run.m * run.a.unit(), 2);
  const double columns = vectors<T>(run.n * run.b.unit());
  double cost = 80 + rows * columns * (k + 3);
  if (AlongRows<T>::packs_a(run)) {
    cost += k * (run.a.row_stride == run.a.unit() ? rows / 2 : kMoveEntry * m);
  }
  if (AlongRows<T>::packs_b(run)) {
    cost += k * (run.b.column_stride == run.b.unit() ? 2 * columns : kMoveEntry * n);
  }
  return needs_staging(run) ? cost + 50 + kWriteEntry * m * n : cost;
}

template <class T>
double cost_along_depth(const Run<T>& run) {
  if (run.a.column_stride != run.a.unit() || run.n > AlongDepth<T>::kMostColumns)
    return kUnsuitable;
  const double m = run.m, n = run.n, k = run.k;
  if (AlongDepth<T>::items_are_rows(run)) return 3 * vectors<T>(2 * run.k) + 3;
  const double packing = AlongDepth<T>::packs_b(run) ? 30 + kMoveEntry * k * n : 0;
  return 10 + packing + m * n * (2.5 * vectors<T>(run.k * run.a.unit()) + 12);
}

// RowByRow wins where memory is the limit. The costs above count only arithmetic, so it is chosen
// by shape.
template <class T>
bool suits_row_by_row(const Run<T>& run) {
  const double width = vectors<T>(run.n * run.b.unit());
  return (run.m == 1 ? width > 4 : run.k == 1 && width > 64) && !run.out.real &&
         run.b.column_stride == run.b.unit() && run.out.column_stride == 2;
}

// Computes a block at a time in scratch, and copies it to its place.
template <class T>
void multiply_staged(const Run<T>& run, T sign, T* scratch) {
  constexpr int64_t kReals = (kKernelScratchBytes - AlongRows<T>::kScratchBytes) / sizeof(T);
  const bool real = run.a.real && run.b.real;
  const int64_t height = smaller(run.m, 96), width = kReals / 2 / height / 48 * 48;
  T* const block = scratch + AlongRows<T>::kScratchBytes / sizeof(T);
  const int64_t most_items = larger(1, kReals / 8 / (run.m * run.n));
  const int64_t group = run.sums_items() ? run.count : most_items;
  for (int64_t item = 0; item < run.count; item += group) {
    for (int64_t i = 0; i < run.m; i += height) {
      for (int64_t j = 0; j < run.n; j += width) {
        Run<T> part = run.items(item, smaller(item + group, run.count));
        const Matrices<T> out = part.out.from(i, j);
        part.m = smaller(height, run.m - i), part.n = smaller(width, run.n - j);
        part.a = part.a.from(i, 0), part.b = part.b.from(0, j);
        const int64_t unit = real ? 1 : 2, size = run.sums_items() ? 0 : unit * part.m * part.n;
        part.out = {block, unit * part.n, unit, size, real, false};
        part.alpha = nullptr, part.accumulate = false;
        AlongRows<T>::multiply(part, false, scratch, sign);
        carry_out(products::Copy<T>{part.m, part.n, size ? part.count : 1, part.out, out, run.alpha,
                                    run.accumulate});
      }
    }
  }
}

template <class T>
void multiply_along_rows(const Run<T>& run, bool lower_only, T sign, T* scratch) {
  needs_staging(run) ? multiply_staged(run, sign, scratch)
                     : AlongRows<T>::multiply(run, lower_only, scratch, sign);
}

}  // namespace

template <class T>
void multiply_run(const void* bytes, bool lower_only, T* scratch) {
  static_assert(AlongDepth<T>::kScratchBytes <= kKernelScratchBytes);
  Run<T> given;
  std::memcpy(&given, bytes, sizeof given);

  const Run<T> ways[] = {with_unit_strides(given), with_unit_strides(given.transposed())};
  const Run<T>* run = ways;
  Method method = Method::kAcrossItems;
  double least = cost_across_items(given);
  for (const Run<T>& way : ways) {
    const auto consider = [&](Method candidate, double cost) {
      if (cost < least) run = &way, method = candidate, least = cost;
    };
    consider(Method::kAlongRows, cost_along_rows(way));
    consider(Method::kAlongDepth, cost_along_depth(way));
    if (way.out.real) consider(Method::kRealPart, 2 * cost_along_rows(of_parts(way, 0)));
    if (suits_row_by_row(way)) consider(Method::kRowByRow, 0);
  }

  switch (method) {
    case Method::kAcrossItems:
      return AcrossItems<T>::multiply(given);
    case Method::kAlongRows:
      return multiply_along_rows<T>(*run, lower_only && run == ways, 1, scratch);
    case Method::kRealPart:
      multiply_along_rows<T>(of_parts(*run, 0), false, 1, scratch);
      return multiply_along_rows<T>(of_parts(*run, 1), false, run->a.conj == run->b.conj ? -1 : 1,
                                    scratch);
    case Method::kAlongDepth:
      return AlongDepth<T>::multiply(*run, scratch);
    case Method::kRowByRow:
      return RowByRow<T>::multiply(*run, scratch);
  }
}

template void multiply_run(const void*, bool, float*);
template void multiply_run(const void*, bool, double*);

}  // namespace jaxcomplex::JC_TARGET
