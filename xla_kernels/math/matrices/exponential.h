// exp(A) as a Taylor polynomial in A / 2^s, squared s times. The Frechet derivative follows each
// step by the product rule (Al-Mohy and Higham, 2009).
//
// Adding the identity to the polynomial would round away the low digits of its small terms, and
// each squaring would double that error. So the diagonal's ones are kept apart, each until its
// entry has moved well away from 1.
#pragma once

#include "xla_kernels/math/matrices/matrix.h"
#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/trig.h"

namespace jaxcomplex::JC_TARGET {

template <class V>
class MatrixExponential {
 public:
  static constexpr int kMatrices = 5;  // of work space; twice as many for the derivative

  // `a` is the start of the work space, and is followed by the direction if `has_slope`. Returns
  // the exponential, or else its derivative in that direction. `is_alone` says that every lane has
  // the same matrix.
  static JC_OUTLINE Matrix<V> of(Matrix<V> a, bool has_slope, bool is_alone) {
    MatrixExponential work(a, has_slope, is_alone);
    const V squarings = work.scale_down();
    work.sum_series();
    work.square(squarings);
    return work.finished();
  }

 private:
  // For a norm of 1, a series of 3 kBlocks terms is exact to rounding, and so is its derivative.
  static constexpr int kBlocks = kIsDouble<V> ? 6 : 4;

  const int n_, parts_;  // each matrix below is followed by its derivative if there are two parts
  const bool is_alone_;
  Matrix<V> powers_[3], sum_, spare_;
  V ones_[kLargestMatrix];               // the result is sum_ plus this diagonal
  Complex<V> diagonal_[kLargestMatrix];  // of A
  MaskOf<V> is_finite_, is_triangular_;
  V cube_;  // bounds the norm of each power k > 1 of the scaled A, as cube_^(k/3)

  JC_INLINE MatrixExponential(Matrix<V> a, bool has_slope, bool is_alone)
      : n_(a.rows), parts_(1 + has_slope), is_alone_(is_alone) {
    const auto place = [&](int k) JC_INLINE_LAMBDA {
      return Matrix<V>{a.entries + k * parts_ * a.size(), n_, n_};
    };
    for (int k = 0; k < 3; ++k) powers_[k] = place(k);
    sum_ = place(3), spare_ = place(4);
    MaskOf<V> is_upper = V(0) == 0, is_lower = is_upper;
    for (int i = 0; i < n_; ++i) {
      diagonal_[i] = a[i][i], ones_[i] = 1;
      for (int j = 0; j < i && any(is_upper | is_lower); ++j) {
        is_upper = is_upper & is_zero(a[i][j]), is_lower = is_lower & is_zero(a[j][i]);
      }
    }
    is_triangular_ = is_upper | is_lower;
  }

  static JC_INLINE void scale_by(const Matrix<V>& a, V power) {
    if (all(power == 1)) return;
    for (int i = 0; i < a.size(); ++i) a.entries[i] = times_power_of_two(a.entries[i], power);
  }

  static JC_INLINE V frobenius_norm(const Matrix<V>& a) {
    Complex<V> squares{0, 0};
    for (int i = 0; i < a.size(); ++i) {
      const Complex<V> z = a.entries[i];
      squares = {fma(z.re, z.re, squares.re), fma(z.im, z.im, squares.im)};
    }
    return square_root(squares.re + squares.im);
  }

  JC_INLINE void product(Matrix<V> c, Matrix<V> a, Matrix<V> b, bool adds) const {
    if constexpr (V::kWidth > 2) {
      if (is_alone_ && n_ > 6) return multiply_alike(c, a, b, adds);
    }
    multiply(c, a, b, adds);
  }

  JC_INLINE void product_slope(Matrix<V> c, Matrix<V> a, Matrix<V> b, bool adds) const {
    if (parts_ == 1) return;
    product(c.next(), a.next(), b, adds);
    product(c.next(), a, b.next(), true);
  }

  // Makes the first three powers of A / 2^s, and returns s. The norms of A^2 and A^3 choose it,
  // since A's own can be far larger than any higher power feels. The direction is not scaled here,
  // but halved in each squaring, so that a small one cannot underflow.
  JC_OUTLINE V scale_down() {
    const Matrix<V> a = powers_[0], square = powers_[1], cube = powers_[2];
    const V top = largest_order(a);
    is_finite_ = top < kInfiniteOrder;
    // This much keeps the squares of A^3's entries from overflowing.
    const V early = select(is_finite_, max(top - (V::kBias / 6 - 6), 0), V(0));
    scale_by(a, power_of_two(-early));
    product(square, a, a, false);
    product(cube, square, a, false);
    const V second = frobenius_norm(square);
    cube_ = select(is_finite_, max(second * square_root(second), frobenius_norm(cube)), V(0));
    const V late = max(round((order(cube_) + 2) * (1.0 / 3)), 0), power = power_of_two(-late);
    scale_by(a, power), scale_by(square, power * power), scale_by(cube, power * power * power);
    cube_ = cube_ * (power * power * power);
    product_slope(square, a, a, false);
    product_slope(cube, square, a, false);
    return early + late;
  }

  // Horner's rule in A^3, with three terms at a time (Paterson and Stockmeyer, 1973). A lane whose
  // series is short has zeros as the coefficients that it does not need.
  JC_OUTLINE void sum_series() {
    double over_factorial[3 * kBlocks + 1] = {1}, factorial = 1;  // 18! is exact in a double
    for (int k = 1; k <= 3 * kBlocks; ++k) over_factorial[k] = 1 / (factorial *= k);
    MaskOf<V> needs[kBlocks];
    needs[0] = needs[1] = V(0) == 0;
    int block = 1;
    for (V power = cube_ * cube_; block + 1 < kBlocks; ++block, power = power * cube_) {
      needs[block + 1] = power * over_factorial[3 * block + 3] > kTwoTo<-1 - kPrecision<V>>;
      if (!any(needs[block + 1])) break;
    }
    for (const int last = block; block >= 0; --block) {
      V c[3];
      for (int k = 0; k < 3; ++k) {
        c[k] = select(needs[block], V(over_factorial[3 * block + 1 + k]), V(0));
      }
      if (block < last) {
        product(spare_, sum_, powers_[2], false);
        product_slope(spare_, sum_, powers_[2], false);
      }
      const V *first = reals(powers_[0]), *second = reals(powers_[1]), *third = reals(powers_[2]);
      V *const sum = reals(sum_), *const higher = reals(spare_);
      for (int i = 0, count = 2 * parts_ * n_ * n_; i < count; ++i) {
        const V rest = fma(c[2], third[i], block < last ? higher[i] : V(0));
        sum[i] = fma(c[0], first[i], fma(c[1], second[i], rest));
      }
    }
  }

  static JC_INLINE V* reals(const Matrix<V>& a) { return reinterpret_cast<V*>(a.entries); }

  // With D the diagonal of ones and zeros, (D + X)^2 = D + (D X + X D + X^2).
  JC_OUTLINE void square(V remaining) {
    for (MaskOf<V> active; any(active = remaining > 0);) {
      remaining = remaining - 1;
      for (int i = 0; i < n_; ++i) {
        // From here on the entry is smaller than its distance from 1.
        const V joins = select(active & (sum_[i][i].re < -0.5), ones_[i], V(0));
        sum_[i][i].re = sum_[i][i].re + joins, ones_[i] = ones_[i] - joins;
      }
      product(spare_, sum_, sum_, false);
      product_slope(spare_, sum_, sum_, false);
      for (int row = 0; row < parts_ * n_; ++row) {
        const V own = ones_[row < n_ ? row : row - n_], share = row < n_ ? 1 : 0.5;
        Complex<V>*x = sum_[row], *squared = spare_[row];
        for (int j = 0; j < n_; ++j) {
          const V ones = own + ones_[j];
          const Complex<V> next{fma(ones, x[j].re, squared[j].re),
                                fma(ones, x[j].im, squared[j].im)};
          x[j] = select(active, next * share, x[j]);
        }
      }
      if (any(active & is_triangular_)) renew_diagonal(active & is_triangular_, remaining);
    }
  }

  // A triangular matrix's exponential has the exponentials of its diagonal, so no error need grow
  // there, nor spread from there.
  JC_OUTLINE void renew_diagonal(MaskOf<V> lanes, V remaining) {
    for (int i = 0; i < n_; ++i) {
      const Complex<V> z = scale_far(diagonal_[i], -remaining);
      const MaskOf<V> renews = lanes & (taxicab(z) > 0.5) & (abs(z.im) < kAngleLimit<V>);
      if (!any(renews)) continue;
      const Exponential<V> size = exponential(z.re);
      const auto turn = sin_cos(reduce_angle(select(renews, z.im, V(0)))).phasor();
      sum_[i][i] = select(renews, scale(rounded(turn * size.fraction()), size.k), sum_[i][i]);
      ones_[i] = select(renews, V(0), ones_[i]);
    }
  }

  JC_INLINE Matrix<V> finished() const {
    const Matrix<V> result = parts_ == 1 ? sum_ : sum_.next();
    for (int i = 0; parts_ == 1 && i < n_; ++i) result[i][i].re = result[i][i].re + ones_[i];
    const V zero = select(is_finite_, V(0), V(kNaN));  // which also removes negative zeros
    for (int i = 0; i < 2 * n_ * n_; ++i) reals(result)[i] = reals(result)[i] + zero;
    return result;
  }
};

}  // namespace jaxcomplex::JC_TARGET
