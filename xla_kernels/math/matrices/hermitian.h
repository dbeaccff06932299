// Eigenvalues and eigenvectors of a Hermitian matrix: Householder's reduction to a real tridiagonal
// matrix, then the implicit QL iteration with Wilkinson's shift (Martin and Wilkinson, 1968).
#pragma once

#include "xla_kernels/math/matrices/matrix.h"

namespace jaxcomplex::JC_TARGET {

// Which entries stand for the matrix. The numbers are a stored format.
enum class HermitianPart { kMean = 0, kLower = 1, kUpper = 2 };

// A vector's *anchor* is its first entry whose squared modulus is over this share of the largest.
constexpr double kAnchorShare = 0.3;

template <class V>
class Hermitian {
 public:
  V values[kLargestMatrix];  // the diagonal, and in the end the eigenvalues in rising order

  // `a` is used up. `rotations` is space for n^2 numbers if `vectors` will be called, or else null.
  JC_INLINE Hermitian(Matrix<V> a, HermitianPart part, V* rotations)
      : a_(a), n_(a.rows), z_(rotations) {
    const V exponent = prepare(part);
    reduce();
    put_large_end_last();
    for (int l = 0; l + 1 < n_; ++l) {
      for (int sweeps = 0; sweep(l, sweeps == kMostSweeps);) ++sweeps;
    }
    sort();
    for (int i = 0; i < n_; ++i) {
      values[i] = select(has_failed_, V(kNaN), scale_far(values[i], exponent) + 0);
    }
  }

  // As columns.
  JC_OUTLINE void vectors(const Matrix<V> x) const {
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j < n_; ++j) x[i][j] = {z_[j * n_ + i], 0};
    }
    for (int k = n_ - 1; k-- > 0;) {
      Complex<V> along[kLargestMatrix];
      for (int j = 0; j < n_; ++j) along[j] = x[k + 1][j];
      for (int i = k + 2; i < n_; ++i) add_multiple(along, conj(a_[i][k]), x[i], n_);
      for (int j = 0; j < n_; ++j) {
        along[j] = along[j] * -weights_[k], x[k + 1][j] = x[k + 1][j] + along[j];
      }
      for (int i = k + 2; i < n_; ++i) add_multiple(x[i], a_[i][k], along, n_);
    }
    for (int j = 0; j < n_; ++j) fix_phase(x, j);
  }

 private:
  // The largest entry is scaled to 2^kTop, the most at which a sum of squares cannot overflow. An
  // entry under kFloor counts as zero: the square of one above it, over 2^kTop, is still normal.
  static constexpr int kTop = V::kBias / 2 - 8;
  static constexpr double kFloor = kTwoTo<1 - V::kBias / 4>;
  static constexpr int kMostSweeps = 40;  // for one eigenvalue, which takes two or three

  const Matrix<V> a_;  // its lower triangle; later the reflections, a column each
  const int n_;
  V* const z_;                          // the tridiagonal matrix's eigenvectors, a row each
  V beside_[kLargestMatrix];            // the entries beside the diagonal
  Complex<V> weights_[kLargestMatrix];  // of the reflections
  MaskOf<V> has_failed_;

  // Returns the exponent that it takes out.
  JC_OUTLINE V prepare(HermitianPart part) {
    for (int i = 0; i < n_; ++i) {
      a_[i][i].im = 0;
      for (int j = 0; part != HermitianPart::kMean && j < i; ++j) {
        part == HermitianPart::kLower ? a_[j][i] = conj(a_[i][j]) : a_[i][j] = conj(a_[j][i]);
      }
    }
    const V top = largest_order(a_), exponent = top - kTop;
    has_failed_ = top == kInfiniteOrder;
    // As two factors, since one may be out of range.
    const V first = max(min(-exponent, V::kBias - 1), 1 - V::kBias);
    const V rest = min(max(-exponent - first, 0), V::kBias - 1);
    const V factors[] = {power_of_two(first), power_of_two(rest) * 0.5};
    for (int i = 0; i < n_; ++i) {
      for (int j = 0; j <= i; ++j) {
        const Complex<V> sum = a_[i][j] * factors[0] + conj(a_[j][i]) * factors[0];
        a_[i][j] = select(has_failed_, Complex<V>{0, 0}, sum * factors[1]);
      }
    }
    return exponent;
  }

  // Reflection k is 1 - weight v v^H, where v starts with a 1 in row k + 1.
  JC_OUTLINE void reduce() {
    for (int k = 0; k + 1 < n_; ++k) {
      V squares = 0;
      for (int i = n_ - 1; i > k; --i) squares = squares + norm(a_[i][k]);
      const MaskOf<V> is_done = squares < kFloor * kFloor;
      // The sign makes `gap` a sum, which cannot cancel.
      const Complex<V> first = a_[k + 1][k];
      const V length = times_sign(square_root(select(is_done, V(1), squares)), first.re);
      const Complex<V> gap = first + length;
      const Complex<V> weight =
          select(is_done, Complex<V>{0, 0}, {divided(gap.re, length), divided(gap.im, length)});
      values[k] = a_[k][k].re, beside_[k] = select(is_done, V(0), -length), weights_[k] = weight;
      if (k + 2 == n_) break;  // the last one only turns a phase

      Complex<V> v[kLargestMatrix], w[kLargestMatrix];
      const V gap_norm = norm(gap);
      const Complex<V> over{divided(gap.re, gap_norm), divided(-gap.im, gap_norm)};
      v[k + 1] = {1, 0};
      for (int i = k + 2; i < n_; ++i) v[i] = a_[i][k] = a_[i][k] * over;
      for (int i = k + 1; i < n_; ++i) {
        Complex<V> sum{0, 0};
        for (int j = k + 1; j < i; ++j) {
          sum = plus_product(sum, a_[i][j], v[j]), w[j] = plus_product(w[j], conj(a_[i][j]), v[i]);
        }
        w[i] = {fma(a_[i][i].re, v[i].re, sum.re), fma(a_[i][i].re, v[i].im, sum.im)};
      }
      V form = 0;  // v^H a v
      for (int i = k + 1; i < n_; ++i) form = fma(v[i].re, w[i].re, fma(v[i].im, w[i].im, form));
      form = form * norm(weight) * 0.5;
      for (int i = k + 1; i < n_; ++i) {
        w[i] = plus_product(v[i] * form, -weight, w[i]);
        for (int j = k + 1; j <= i; ++j) {
          a_[i][j] = a_[i][j] + plus_product(v[i] * conj(w[j]), w[i], conj(v[j]));
        }
      }
    }
    values[n_ - 1] = a_[n_ - 1][n_ - 1].re;
  }

  // QL finds the first eigenvalue first, and a small one keeps its digits only if it is found
  // before the large ones.
  JC_INLINE void put_large_end_last() {
    const MaskOf<V> reverses = abs(values[0]) > abs(values[n_ - 1]);
    for (int i = 0, j = n_ - 1; i < j; ++i, --j) {
      swap_where(reverses, values + i, values + j, 1);
      swap_where(reverses, beside_ + i, beside_ + j - 1, 1);
    }
    if (!z_) return;
    for (int i = 0; i < n_ * n_; ++i) z_[i] = 0;
    for (int i = 0; i < n_; ++i) {
      z_[i * n_ + i] = select(reverses, V(0), V(1));
      V& opposite = z_[i * n_ + n_ - 1 - i];
      opposite = select(reverses, V(1), opposite);
    }
  }

  // One QL step, in the lanes where eigenvalue l is not yet apart. Returns whether there are any.
  JC_OUTLINE bool sweep(int l, bool gives_up) {
    V *const d = values, *const e = beside_;
    // Each lane's step runs from its first negligible entry back up to l.
    MaskOf<V> coupled[kLargestMatrix], so_far = V(0) == 0;
    V last = d[l];
    int end = l;
    for (; end + 1 < n_; ++end) {
      const V negligible =
          fma(abs(d[end] * d[end + 1]), kTwoTo<-2 * kPrecision<V>>, kFloor * kFloor);
      coupled[end] = so_far = so_far & (e[end] * e[end] > negligible);
      if (!any(so_far)) break;
      last = select(so_far, d[end + 1], last);
    }
    if (end == l) return false;
    if (gives_up) return has_failed_ = has_failed_ | coupled[l], false;
    coupled[end] = V(0) < 0;

    const V half_gap = (d[l + 1] - d[l]) * 0.5, squared = e[l] * e[l];
    const V root = times_sign(square_root(fma(half_gap, half_gap, squared)), half_gap);
    V g = (last - d[l]) + divided(squared, half_gap + root), sine = 1, cosine = 1, moved = 0;
    for (int i = end; i-- > l;) {
      const MaskOf<V> in = coupled[i];
      const V bulge = sine * e[i], b = cosine * e[i], squares = fma(g, g, bulge * bulge);
      // Squares that have underflowed would give a rotation of the wrong length.
      const MaskOf<V> turns = in & (squares > kTwoTo<kPrecision<V> - V::kBias>);
      const V length = square_root(squares);
      const V s = select(turns, divided(bulge, length), V(0));
      cosine = select(turns, divided(g, length), V(1)), sine = select(in, s, V(1));
      e[i + 1] = select(coupled[i + 1], select(turns, length, g), select(in, V(0), e[i + 1]));
      const V below = d[i + 1] - moved, r = fma(d[i] - below, s, twice(b) * cosine);
      moved = s * r, d[i + 1] = below + moved;
      g = select(in, fma(cosine, r, -b), g);
      if (!z_) continue;
      for (V *upper = z_ + i * n_, *lower = upper + n_, *stop = lower; upper < stop;) {
        const V x = *upper, y = *lower;
        *upper++ = fnma(s, y, cosine * x), *lower++ = fma(s, x, cosine * y);
      }
    }
    d[l] = d[l] - moved, e[l] = select(coupled[l], g, e[l]);
    return true;
  }

  JC_OUTLINE void sort() {
    for (int last = 1; last < n_; ++last) {
      for (int i = last; i > 0; --i) {
        const MaskOf<V> swaps = values[i] < values[i - 1];
        if (!any(swaps)) break;
        swap_where(swaps, values + i, values + i - 1, 1);
        if (z_) swap_where(swaps, z_ + i * n_, z_ + (i - 1) * n_, n_);
      }
    }
  }

  // Gives a column length 1, and makes its anchor real and positive. The largest entry
  // would not do: a symmetric problem has several, and rounding would choose among them.
  JC_CALLED_ON_CUDA void fix_phase(const Matrix<V>& x, int j) const {
    V largest = 0, squares = 0;
    for (int i = 0; i < n_; ++i) {
      const V size = norm(x[i][j]);
      largest = max(size, largest), squares = squares + size;
    }
    Complex<V> anchor{1, 0};
    V anchor_row = 0;
    for (int i = n_; i-- > 0;) {
      const MaskOf<V> is_large = norm(x[i][j]) > largest * kAnchorShare;
      anchor = select(is_large, x[i][j], anchor);
      anchor_row = select(is_large, V(0), anchor_row + 1);
    }
    const V size = select(has_failed_, V(kNaN), square_root(norm(anchor) * squares));
    const Complex<V> turn{divided(anchor.re, size), divided(-anchor.im, size)};
    for (int i = 0; i < n_; ++i, anchor_row = anchor_row - 1) {
      const Complex<V> z = x[i][j] * turn;
      x[i][j] = without_negative_zeros<V>({z.re, select(anchor_row == 0, z.re * 0, z.im)});
    }
  }
};

}  // namespace jaxcomplex::JC_TARGET
