// The jobs on small square matrices.
#pragma once

#include "xla_kernels/math/batched/sizes.h"
#include "xla_kernels/math/matrices/exponential.h"
#include "xla_kernels/math/matrices/hermitian_pullback.h"
#include "xla_kernels/math/matrices/lu.h"

namespace jaxcomplex::JC_TARGET {

// kWork is a job's time for a large matrix, as a multiple of an elimination's.
template <int kWork>
struct MatrixJob {
  template <class T>
  using Element = T;

  static bool accepts(const JobSizes& sizes) {
    return sizes.of[kLetter<'n'>] >= 1 && sizes.of[kLetter<'n'>] <= kLargestMatrix;
  }
  static int64_t steps(const JobSizes& sizes) {
    const int64_t n = sizes.of[kLetter<'n'>], k = sizes.of[kLetter<'k'>];
    return kWork * (n + 3) * n * (n + 3 * (k > 0 ? k : 0)) / 10;
  }

  // Two registers of larger matrices would not stay in the first cache.
  static bool is_short(const JobSizes& sizes) { return sizes.of[kLetter<'n'>] <= 9; }

  // The option 1 transposes the first operand.
  template <class Items, class V>
  static JC_INLINE void load(const Items& items, const Matrix<V>& a) {
    items.operand(0).load_all(a.entries, a.size());
    if (items.options() & 1) transpose(a);
  }
};

struct Elimination : MatrixJob<1> {
  enum Variant { kSolve, kInverse, kDeterminant, kLogDeterminant, kAdjugate };

  static bool interleaves(const JobSizes& sizes) {
    return is_short(sizes) && sizes.of[kLetter<'k'>] <= kLargestMatrix;
  }

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using V = typename Items::Lane;
    const int n = static_cast<int>(items.size('n')), variant = items.variant();
    Complex<V> space[3 * kMostEntries];
    Lu<V> lu(space, n);
    load(items, lu.a);
    lu.factor(variant == kAdjugate);
    if (variant == kDeterminant) {
      const Complex<V> value = lu.determinant().value();
      return items.result(0).store_all(&value, 1);
    }
    if (variant == kLogDeterminant) {
      const Determinant<V> determinant = lu.determinant();
      const Complex<V> sign = determinant.sign();
      const V log_size = determinant.log_size();
      items.result(0).store_all(&sign, 1);
      return items.result(1).store_all(&log_size, 1);
    }
    Matrix<V> x = lu.a.next();
    if (variant == kSolve) {
      if constexpr (std::is_same_v<V, Lanes<T>>) {
        if (items.size('k') > kLargestMatrix) return solve_wide<T>(items, lu);
      }
      x.columns = static_cast<int>(items.size('k'));
      items.operand(1).load_all(x.entries, x.size());
    } else if (variant == kInverse) {
      fill(x, V(1));
    }
    variant == kAdjugate ? lu.adjugate(x) : lu.solve(x, variant == kInverse);
    items.result(0).store_all(x.entries, x.size());
  }

  // For many right-hand sides: one item at a time, with a column in each lane.
  template <class T, class Items, class V>
  static JC_OUTLINE void solve_wide(const Items& items, const Lu<V>& every) {
    constexpr int kWidth = V::kWidth;
    const int n = every.a.rows;
    const int64_t k = items.size('k');
    const auto given = items.operand(1);
    const auto result = items.result(0);
    Lu<V> lu(every.a.next().entries, n);
    for (int item = 0; item < items.count; ++item) {
      lu.spread_from(every, item);
      for (int64_t first = 0; first < k; first += kLargestMatrix * kWidth) {
        const int count = k - first < kLargestMatrix * kWidth ? k - first : kLargestMatrix * kWidth;
        const Matrix<V> x{lu.a.next().entries, n, (count + kWidth - 1) / kWidth};
        load_columns(x, given.starts[item] + 2 * first, 2 * k, count);
        lu.solve(x);
        store_columns(x, result.starts[item] + 2 * first, 2 * k, count);
      }
    }
  }
};

// The options are a HermitianPart.
struct Eigensystem : MatrixJob<4> {
  enum Variant { kValues, kWithVectors };

  static bool interleaves(const JobSizes& sizes) { return is_short(sizes); }

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using V = typename Items::Lane;
    const int n = static_cast<int>(items.size('n'));
    Complex<V> space[2 * kMostEntries];
    V rotations[kMostEntries];
    const Matrix<V> a{space, n, n};
    items.operand(0).load_all(a.entries, a.size());
    const bool has_vectors = items.variant() == kWithVectors;
    const Hermitian<V> found(a, HermitianPart(items.options()), has_vectors ? rotations : nullptr);
    items.result(0).store_all(found.values, n);
    if (!has_vectors) return;
    found.vectors(a.next());
    items.result(1).store_all(a.next().entries, a.size());
  }
};

// The matrix's cotangent, from the eigenvectors and the eigenvalues' cotangent; with kWithVectors,
// also from the eigenvalues and the eigenvectors' cotangent. The options are a HermitianPart.
struct EigenPullback : MatrixJob<2> {
  enum Variant { kValues, kWithVectors };

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using V = Lanes<T>;
    const int n = static_cast<int>(items.size('n'));
    const bool has_vectors = items.variant() == kWithVectors;
    Complex<V> space[4 * kMostEntries];
    V of_values[kLargestMatrix], values[kLargestMatrix];
    const Matrix<V> v{space, n, n}, of_vectors = v.next();
    items.operand(0).load_all(v.entries, v.size());
    items.operand(1).load_all(of_values, n);
    if (has_vectors) items.operand(2).load_all(values, n);
    if (has_vectors) items.operand(3).load_all(of_vectors.entries, v.size());
    pull_back(v, of_values, has_vectors ? values : nullptr, HermitianPart(items.options()));
    items.result(0).store_all(of_vectors.entries, v.size());
  }
};

struct Expm : MatrixJob<6> {
  enum Variant { kValue, kSlope };

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using V = Lanes<T>;
    const int n = static_cast<int>(items.size('n'));
    Complex<V> space[2 * MatrixExponential<V>::kMatrices * kMostEntries];
    const Matrix<V> a{space, n, n};
    load(items, a);
    if (items.variant() == kSlope) items.operand(1).load_all(a.next().entries, a.size());
    const Matrix<V> result =
        MatrixExponential<V>::of(a, items.variant() == kSlope, items.count == 1);
    items.result(0).store_all(result.entries, a.size());
  }
};

}  // namespace jaxcomplex::JC_TARGET
