// The backward pass of an eigensystem: the transpose of `_changes` in
// jaxcomplex/_linalg/hermitian.py, which has the formulas and their reasons. As in JAX, a cotangent
// is not conjugated.
#pragma once

#include "xla_kernels/math/matrices/hermitian.h"

namespace jaxcomplex::JC_TARGET {

// Moves onto each vector's anchor what its cotangent makes of a turn of the phase.
template <class V>
JC_INLINE void pull_back_phases(const Matrix<V>& v, const Matrix<V>& of_vectors) {
  for (int j = 0; j < v.rows; ++j) {
    V largest = 0, turn = 0;
    for (int i = 0; i < v.rows; ++i) {
      largest = max(norm(v[i][j]), largest);
      turn = fma(of_vectors[i][j].re, v[i][j].im, fma(of_vectors[i][j].im, v[i][j].re, turn));
    }
    const V least = largest * (kAnchorShare * (1 - kTwoTo<5 - kPrecision<V>>));
    MaskOf<V> seeks = V(0) == 0;
    for (int i = 0; i < v.rows && any(seeks); ++i) {
      const Complex<V> z = v[i][j];
      const MaskOf<V> is_anchor = seeks & (z.im == 0) & (z.re > 0) & (z.re * z.re > least);
      V& part = of_vectors[i][j].im;
      part = select(is_anchor, part - divided(turn, z.re), part), seeks = seeks & !is_anchor;
    }
  }
}

// Three matrices of space follow v. The first has the vectors' cotangent unless `values` is null,
// and gets the result.
template <class V>
JC_OUTLINE void pull_back(const Matrix<V> v, const V* of_values, const V* values,
                          HermitianPart part) {
  const int n = v.rows;
  const Matrix<V> result = v.next(), turned = result.next(), inner = turned.next();
  if (values) pull_back_phases(v, result);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < n; ++j) turned[j][i] = v[i][j], v[i][j] = conj(v[i][j]);
  }
  if (values) {
    multiply(inner, turned, result, false);
    const V noise =
        max(abs(values[0]), abs(values[n - 1])) * square_root(V(n)) * kTwoTo<3 - kPrecision<V>>;
    for (int i = 0; i < n; ++i) {
      inner[i][i] = {of_values[i], 0};
      for (int j = 0; j < i; ++j) {
        const V gap = values[i] - values[j],
                over = divided(V(1), select(abs(gap) > noise, gap, V(kNaN)));
        inner[i][j] = inner[i][j] * -over, inner[j][i] = inner[j][i] * over;
      }
    }
    multiply(result, v, inner, false);
  } else {
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < n; ++j) result[i][j] = v[i][j] * of_values[j];
    }
  }
  multiply(inner, result, turned, false);
  const V below = part == HermitianPart::kMean ? 0.5 : part == HermitianPart::kLower,
          above = 1 - below;
  for (int i = 0; i < n; ++i) {
    result[i][i] = {inner[i][i].re, 0};
    for (int j = 0; j < i; ++j) {
      const Complex<V> sum = inner[i][j] + conj(inner[j][i]);
      result[i][j] = sum * below, result[j][i] = conj(sum) * above;
    }
  }
}

}  // namespace jaxcomplex::JC_TARGET
