// Turns the shapes and flags of a broadcast product into as few runs as possible.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "xla_kernels/products/run.h"

namespace jaxcomplex::products {

// A dense row-major array whose last two axes are its matrices.
template <class T>
struct Operand {
  T* data;
  std::vector<int64_t> shape;
  bool real, conj, transposed;

  int64_t rows() const { return shape[shape.size() - (transposed ? 1 : 2)]; }
  int64_t columns() const { return shape[shape.size() - (transposed ? 2 : 1)]; }
  int64_t stride(size_t axis) const {
    int64_t stride = real ? 1 : 2;
    for (size_t i = axis + 1; i < shape.size(); ++i) stride *= shape[i];
    return stride;
  }
  int64_t batch_stride(size_t axis) const { return shape[axis] == 1 ? 0 : stride(axis); }
  Matrices<T> matrices() const {
    const Matrices<T> stored{
        data, stride(shape.size() - 2), stride(shape.size() - 1), 0, real, conj && !real};
    return transposed ? stored.transposed() : stored;
  }
};

// A batch axis: its length, and each array's stride along it.
struct Axis {
  int64_t size, a, b, out;
};

inline int64_t positions(const std::vector<Axis>& axes) {
  int64_t count = 1;
  for (const Axis& axis : axes) count *= axis.size;
  return count;
}

template <class T>
struct Product {
  Run<T> run;                // along the longest batch axis
  std::vector<Axis> kept;    // other batch axes that the result has
  std::vector<Axis> summed;  // and that it is summed over

  void transpose() {
    run = run.transposed();
    for (Axis& axis : kept) std::swap(axis.a, axis.b);
    for (Axis& axis : summed) std::swap(axis.a, axis.b);
  }

  // Calls visit(run) for each term of the result at one position along the kept axes.
  template <class Visit>
  void for_each_term(int64_t position, Visit visit) const {
    const Run<T> first = moved(run, kept, position);
    for (int64_t term = 0, terms = positions(summed); term < terms; ++term) {
      Run<T> next = moved(first, summed, term);
      next.accumulate |= term > 0;
      visit(next);
    }
  }

  template <class Visit>
  void for_each_run(Visit visit) const {
    for (int64_t i = 0, count = positions(kept); i < count; ++i) for_each_term(i, visit);
  }

 private:
  static Run<T> moved(Run<T> run, const std::vector<Axis>& axes, int64_t position) {
    for (auto axis = axes.rbegin(); axis != axes.rend(); position /= axis++->size) {
      const int64_t i = position % axis->size;
      run.a.data += i * axis->a, run.b.data += i * axis->b, run.out.data += i * axis->out;
    }
    return run;
  }
};

// Merges a batch axis of length `times` into a matrix dimension, if both arrays that have it stay
// evenly spaced. `first` and `second` are their strides along the dimension, and the steps are
// along the axis.
inline bool extend(int64_t& length, int64_t times, int64_t& first, int64_t first_step,
                   int64_t& second, int64_t second_step) {
  if (length == 1) first = first_step, second = second_step;
  if (first_step != length * first || second_step != length * second) return false;
  length *= times;
  return true;
}

// An axis that one of the three arrays lacks acts just like m, n or k: a shared matrix times a
// batch of vectors is a single product.
template <class T>
bool absorb_axis(const Axis& x, Run<T>& r) {
  if (x.b == 0) return extend(r.m, x.size, r.a.row_stride, x.a, r.out.row_stride, x.out);
  if (x.a == 0) return extend(r.n, x.size, r.b.column_stride, x.b, r.out.column_stride, x.out);
  return x.out == 0 && extend(r.k, x.size, r.a.column_stride, x.a, r.b.row_stride, x.b);
}

// Along each batch axis, at most one of the arrays may have length 1 where the others do not.
// Gives nothing if the shapes do not fit. k is 0 if there is nothing to multiply.
template <class T>
std::optional<Product<T>> describe(const Operand<T>& a, const Operand<T>& b,
                                   const Operand<T>& out) {
  const size_t rank = out.shape.size();
  if (rank < 2 || a.shape.size() != rank || b.shape.size() != rank || a.rows() != out.rows() ||
      a.columns() != b.rows() || b.columns() != out.columns() || a.real + b.real + out.real > 1) {
    return std::nullopt;
  }
  Run<T> run{a.rows(),     b.columns(),    a.columns(), 1,    a.matrices(),
             b.matrices(), out.matrices(), nullptr,     false};
  bool empty = run.m == 0 || run.n == 0 || run.k == 0;

  std::vector<Axis> axes;
  for (size_t i = 0; i < rank - 2; ++i) {
    const int64_t size = a.shape[i] == 1 ? b.shape[i] : a.shape[i];
    const auto count = [&](int64_t length) {
      return (a.shape[i] == length) + (b.shape[i] == length) + (out.shape[i] == length);
    };
    if (count(size) < 3 && (size == 1 || count(size) != 2 || count(1) != 1)) return std::nullopt;
    empty |= size == 0;
    if (size == 1) continue;
    Axis axis{size, a.batch_stride(i), b.batch_stride(i), out.batch_stride(i)};
    if (!axes.empty() && axes.back().a == size * axis.a && axes.back().b == size * axis.b &&
        axes.back().out == size * axis.out) {
      axis.size *= axes.back().size;
      axes.pop_back();
    }
    axes.push_back(axis);
  }
  if (empty) {
    run.k = 0;
    return Product<T>{run, {}, {}};
  }

  while (!axes.empty() && absorb_axis(axes.back(), run)) axes.pop_back();
  Product<T> product{run, {}, {}};
  const auto longest = std::max_element(
      axes.begin(), axes.end(), [](const Axis& x, const Axis& y) { return x.size < y.size; });
  for (auto axis = axes.begin(); axis != axes.end(); ++axis) {
    if (axis == longest) {
      product.run.count = axis->size;
      product.run.a.batch_stride = axis->a;
      product.run.b.batch_stride = axis->b;
      product.run.out.batch_stride = axis->out;
    } else {
      (axis->out == 0 ? product.summed : product.kept).push_back(*axis);
    }
  }
  return product;
}

}  // namespace jaxcomplex::products
