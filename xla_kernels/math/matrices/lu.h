// Gaussian elimination with partial pivoting, and the solutions, determinants and adjugates that
// come from it.
#pragma once

#include "xla_kernels/lanes/transpose.h"
#include "xla_kernels/math/matrices/matrix.h"
#include "xla_kernels/math/real/log.h"

namespace jaxcomplex::JC_TARGET {

// With entries between 2^-this and 2^this, what underflows in an elimination is negligible.
template <class V>
constexpr int kModerateOrder = (V::kBias + 1) / 4;

// Whether every entry is zero or moderate.
template <class V>
JC_INLINE MaskOf<V> is_moderate(const Matrix<V>& a) {
  MaskOf<V> moderate = V(0) == 0;
  for (int i = 0; i < a.size(); ++i) {
    const V size = taxicab(a.entries[i]);
    moderate = moderate & (size < kTwoTo<kModerateOrder<V>>)&zero_or_above(
                              size, V(kTwoTo<-kModerateOrder<V>>));
  }
  return moderate;
}

// 1 / z by Smith's method, which squares nothing. NaN at 0.
template <class V>
JC_INLINE Complex<V> pivot_reciprocal(const Complex<V>& z) {
  const MaskOf<V> steep = abs(z.im) > abs(z.re);
  const V large = select(steep, z.im, z.re), small = select(steep, z.re, z.im);
  const V ratio = divided(small, large), over = divided(V(1), fma(small, ratio, large));
  return {select(steep, ratio * over, over), -select(steep, over, ratio * over)};
}

// fraction 2^k.
template <class V>
struct Determinant {
  Complex<V> fraction;
  V k;

  JC_INLINE Complex<V> value() const { return times_two_to(fraction, k); }
  JC_INLINE Complex<V> sign() const {
    const V size = select(is_zero(fraction), V(1), square_root(norm(fraction)));
    return {divided(fraction.re, size), divided(fraction.im, size)};
  }
  JC_INLINE V log_size() const {
    const V x = abs(fraction.re), y = abs(fraction.im);
    const LogArgument<V> squared = reduce_log(V(0), sum_of_squares(x, y));
    const V logarithm = rounded(half_log(squared, exponent(squared.power) + twice(k)));
    return select(x + y > 0, logarithm, select(x + y == 0, V(-kInfinity), V(kNaN)));
  }
};

template <class V>
class Lu {
 public:
  // Fill this, then call `factor`. It then holds U, and the multipliers below it.
  const Matrix<V> a;

  JC_INLINE Lu(Complex<V>* space, int n) : a{space, n, n} {}

  JC_OUTLINE void factor(bool always_scales = false) {
    const int n = a.rows;
    const MaskOf<V> to_scale = always_scales ? V(0) == 0 : !is_moderate(a);
    if ((is_scaled_ = any(to_scale))) equilibrate(to_scale);
    for (int k = 0; k < n; ++k) {
      // In Crout's order, each entry is finished by one sum.
      for (int i = k; i < n && k > 0; ++i) {
        multiply_rows<1, 1>(a[i] + k, Sum::kSubtracts, a[i], k, a[0] + k, n, 1);
      }
      V largest = taxicab(a[k][k]), row = k, candidate = k;
      for (int i = k + 1; i < n; ++i) {
        const V size = taxicab(a[i][k]);
        candidate = candidate + 1;
        row = select(size > largest, candidate, row), largest = max(size, largest);
      }
      steps_[k].pivot_row = row;
      if (k + 1 < n) bring_up_pivot(a, k);
      steps_[k].reciprocal = pivot_reciprocal(a[k][k]);
      // Below a zero pivot all is zero already, and the determinant needs no NaNs.
      const Complex<V> over = select(largest == 0, Complex<V>{0, 0}, steps_[k].reciprocal);
      for (int i = k + 1; i < n; ++i) a[i][k] = a[i][k] * over;
      if (k > 0 && k + 1 < n) subtract_rows(a[k] + k + 1, a[k], k, a[0] + k + 1, n, n - k - 1);
    }
  }

  // Gives every lane the factors of one lane of `other`.
  JC_OUTLINE void spread_from(const Lu& other, int lane) {
    const auto copy = [=](const Complex<V>& z) JC_INLINE_LAMBDA {
      return Complex<V>{lane_of(z.re, lane), lane_of(z.im, lane)};
    };
    for (int i = 0; i < a.size(); ++i) a.entries[i] = copy(other.a.entries[i]);
    is_scaled_ = other.is_scaled_;
    for (int k = 0; k < a.rows; ++k) {
      const Step& step = other.steps_[k];
      steps_[k].pivot_row = lane_of(step.pivot_row, lane);
      steps_[k].reciprocal = copy(step.reciprocal);
      steps_[k].row_order = lane_of(other.row_order(k), lane);
      steps_[k].column_order = lane_of(other.column_order(k), lane);
    }
  }

  // Replaces x by the solution that has it as the right-hand side.
  JC_OUTLINE void solve(const Matrix<V> x, bool is_known_moderate = false) const {
    V orders[kLargestMatrix];
    const bool scales = is_scaled_ || !(is_known_moderate || all(is_moderate(x)));
    if (scales) scale_columns(x, orders);
    eliminate(x);
    for (int k = a.rows; k-- > 0;) {
      subtract_later_rows(x, k);
      for (int j = 0; j < x.columns; ++j) x[k][j] = x[k][j] * steps_[k].reciprocal;
    }
    for (int i = 0; scales && i < x.rows; ++i) {
      for (int j = 0; j < x.columns; ++j)
        x[i][j] = times_two_to(x[i][j], orders[j] - column_order(i));
    }
  }

  JC_OUTLINE Determinant<V> determinant() const {
    Complex<V> fraction{sign(), 0};
    V exponent = total_order();
    for (int k = 0; k < a.rows; ++k) {
      fraction = fraction * a[k][k];
      // A zero has no exponent, and a NaN needs none.
      const V own = max(min(order(taxicab(fraction)), V::kBias - 1), 1 - V::kBias);
      fraction = times_power_of_two(fraction, power_of_two(-own)), exponent = exponent + own;
    }
    return {without_negative_zeros(fraction), exponent};
  }

  // The determinant times the inverse, with no division, so that it holds for a singular matrix
  // too. Where `solve` divides a row by its pivot, this multiplies the other rows by it. It uses up
  // the factors, which must have been scaled.
  JC_OUTLINE void adjugate(const Matrix<V> x) {
    const int n = a.rows;
    fill(x, sign());
    eliminate(x);
    // Rows of size 1 keep a product of many small pivots from underflowing.
    V exponent = total_order();
    for (int i = 0; i < n; ++i) {
      V largest = 0;
      for (int j = i; j < n; ++j) largest = max(taxicab(a[i][j]), largest);
      const V own = select(largest == 0, V(0), max(order(largest), -2 * kModerateOrder<V>));
      const V power = power_of_two(-own);
      for (int j = i; j < n; ++j) a[i][j] = times_power_of_two(a[i][j], power);
      for (int j = 0; j < n; ++j) x[i][j] = times_power_of_two(x[i][j], power);
      exponent = exponent + own;
    }
    Complex<V> pivots{1, 0};  // the product of those below the row, and later of those above it
    for (int i = n; i-- > 0; pivots = pivots * a[i][i]) {
      for (int j = 0; j < n; ++j) x[i][j] = x[i][j] * pivots;
      Complex<V> between{1, 0};
      for (int k = i + 1; k < n; between = between * a[k][k], ++k) a[i][k] = a[i][k] * between;
      subtract_later_rows(x, i);
    }
    pivots = {fma(a[0][0].re, 0, 1), 0};  // NaN for a matrix that is not finite, even of size 1
    for (int i = 0; i < n; pivots = pivots * a[i][i], ++i) {
      for (int j = 0; j < n; ++j) {
        x[i][j] = times_two_to(x[i][j] * pivots, exponent - column_order(i) - row_order(j));
      }
    }
  }

 private:
  struct Step {
    V pivot_row;
    Complex<V> reciprocal;
    V row_order, column_order;  // entry (i, j) was divided by 2^(row i's + column j's)
  };
  Step steps_[kLargestMatrix];
  bool is_scaled_;  // in any lane

  JC_INLINE V row_order(int i) const { return is_scaled_ ? steps_[i].row_order : V(0); }
  JC_INLINE V column_order(int j) const { return is_scaled_ ? steps_[j].column_order : V(0); }
  JC_INLINE V total_order() const {
    V total = 0;
    for (int k = 0; is_scaled_ && k < a.rows; ++k) total = total + row_order(k) + column_order(k);
    return total;
  }
  // That of the rows' permutation.
  JC_INLINE V sign() const {
    V sign = 1;
    for (int k = 0; k + 1 < a.rows; ++k) sign = negate_if(steps_[k].pivot_row > k, sign);
    return sign;
  }

  JC_CALLED_ON_CUDA void bring_up_pivot(const Matrix<V>& x, int k) const {
    const V chosen = steps_[k].pivot_row;
    Complex<V>*const top = x[k], *other = top;
    V row = k;
    for (int i = k + 1; i < x.rows; ++i) {
      row = row + 1, other += x.columns;
      // Among few rows nearly all are some lane's choice, and a test would only be mispredicted.
      if (x.rows - k <= V::kWidth || any(chosen == row))
        swap_where(chosen == row, top, other, x.columns);
    }
  }

  JC_INLINE void subtract_later_rows(const Matrix<V>& x, int k) const {
    if (k + 1 == a.rows) return;
    subtract_rows(x[k], a[k] + k + 1, a.rows - k - 1, x[k + 1], x.columns, x.columns);
  }

  // Does to x what `factor` did to the matrix.
  JC_OUTLINE void eliminate(const Matrix<V> x) const {
    for (int k = 0; k + 1 < a.rows; ++k) bring_up_pivot(x, k);
    for (int k = 1; k < a.rows; ++k) subtract_rows(x[k], a[k], k, x[0], x.columns, x.columns);
  }

  // Scales by powers of two, so that the largest entry of each row and column is about 1. Both
  // powers are applied at once, since the row's alone could make an entry underflow.
  JC_OUTLINE void equilibrate(MaskOf<V> lanes) {
    const int n = a.rows;
    const auto usable = [=](V order) JC_INLINE_LAMBDA {
      return select(lanes & (abs(order) < kInfiniteOrder / 2), order, V(0));
    };
    V highest = 0;
    for (int j = 0; j < n; ++j) steps_[j].column_order = kZeroOrder;
    for (int i = 0; i < n; ++i) {
      V orders[kLargestMatrix], own = kZeroOrder;
      for (int j = 0; j < n; ++j) orders[j] = larger_order(a[i][j]), own = max(own, orders[j]);
      highest = max(highest, own), steps_[i].row_order = own = usable(own);
      for (int j = 0; j < n; ++j) {
        steps_[j].column_order = max(steps_[j].column_order, orders[j] - own);
      }
    }
    for (int j = 0; j < n; ++j) {
      steps_[j].column_order = usable(steps_[j].column_order);
      for (int i = 0; i < n; ++i) a[i][j] = times_two_to(a[i][j], -row_order(i) - column_order(j));
    }
    // Dividing by an infinite pivot would give zeros. A NaN there is kept, and reaches everything.
    a[0][0] = select(highest < kInfiniteOrder, a[0][0], Complex<V>{kNaN, kNaN});
  }

  // Scales x's rows as the matrix's were. Each column also moves away from the ends of the range,
  // but no further than it must, so that its small entries survive.
  JC_OUTLINE void scale_columns(const Matrix<V> x, V* orders) const {
    constexpr int kHighest = V::kBias - kPrecision<V> - kModerateOrder<V> / 8;
    for (int j = 0; j < x.columns; ++j) {
      V top = kZeroOrder;
      for (int i = 0; i < x.rows; ++i) top = max(top, larger_order(x[i][j]) - row_order(i));
      orders[j] = top - max(min(top, kHighest), -kModerateOrder<V> - 1);
      for (int i = 0; i < x.rows; ++i) x[i][j] = times_two_to(x[i][j], -row_order(i) - orders[j]);
    }
  }
};

}  // namespace jaxcomplex::JC_TARGET
