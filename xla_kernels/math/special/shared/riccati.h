// The Riccati-Bessel functions psi = z j and xi = z h1, and psi' / psi, at every order from 0 to n.
//
//   f[k - 1] + f[k + 1] = (2k + 1) f[k] / z,   for f = psi and f = xi
//   psi[-1] = cos z,   psi[0] = sin z,   xi[-1] = exp(iz),   xi[0] = -i exp(iz)
//   psi'[k] / psi[k] = psi[k - 1] / psi[k] - k / z = (k + 1) / z - psi[k + 1] / psi[k]
//
// In the upper half-plane xi recurs upward. So does psi where that is stable, and otherwise
// downward by Miller's method, as I does in bessel_recurrence.h. It is then scaled to satisfy
// psi[-1] - i psi[0] = exp(-iz), which unlike sin z has no zeros. In the lower half-plane xi falls
// at first, which makes its recurrence unstable, so it is 2 psi(z) - conj(xi(conj z)).
//
// Budget, in norm: 0.71 for rounding both parts, and as much again for xi below the axis.
#pragma once

#include "xla_kernels/math/special/shared/bessel_recurrence.h"

namespace jaxcomplex::JC_TARGET {

// The call's n is in brackets, and each input is the order k and then z.
// Worst of riccati_psi[16] in complex64: 0.62 at 1.0, 3.452555e-20-4.4964863e-20j
// Worst of riccati_psi[16] in complex128: 0.74 at 10.0, -8.975228818171497e-28j
// Worst of riccati_xi[16] in complex64: 0.98 at 0.0, -0.5764645-1.9694227j
// Worst of riccati_xi[16] in complex128: 1.24 at 0.0, -1.643099699649603-0.37513377367865736j
// Worst of riccati_log_derivative[16] in complex64: 0.65 at 1.0, -0.208031+0.18996172j
// Worst of riccati_log_derivative[1000] in complex128: 0.61 at 281.0,
//     -1.767729596520664+1.5517574425928085j
template <class A, class V = LanesOf<A>>
class Riccati {
 public:
  JC_INLINE Riccati(Complex<V> z, int n) : n_(n), finite_(is_finite(z)), y_(z.im) {
    z = select(finite_, Complex<V>{z.re, abs(z.im)}, Complex<V>{1, 0});
    const WithExponent<V> parts = split(z);
    stride_ = Stride<A>::of(reciprocal(WithExponent<A>{as<A>(parts.fraction), parts.k}));
    shrunk_ = select(stride_.shrink < -200, V(0), power_of_two(max(stride_.shrink, -200)));
    exp_ = polar_exp<A>(Complex<V>{z.im, -z.re});
    const V size = rough_modulus(z), order = n + 1.5;
    // Errors may grow by exp(12) on the way up, for which an A has digits to spare.
    upward_ = can_come_upward(order, size, z.im, 6);
    above_n_ = select(upward_, V(0), round(starting_order<A>(order, size, z.im) - n));
  }

  // `rows` has store(k, value, lanes) and load(k), for order k of each lane's element.
  template <class Rows>
  JC_INLINE void psi(bool log_derivative, const Rows& rows) const {
    if (any(upward_)) {
      const Complex<A> up = exp_.turn * exp_.size;
      const Complex<A> down = times_power_of_two(decay(), power_of_two(max(exp_.k * -2, -400)));
      Pair pair{times_i(up - down), up + down, exp_.k - 1};
      for (int k = 0; k <= n_; pair = stepped(pair, k, k), ++k) {
        rows.store(k, unfolded(log_derivative ? log_slope(pair, -k) : value(pair)), upward_);
      }
    }
    if (all(upward_)) return;
    Pair pair = at_order_n();
    if (!log_derivative) {
      Pair last = pair;
      for (int k = n_; k >= 0; --k) last = stepped(last, k, k);
      const Complex<A> factor =
          exp_.turn * exp_.size * reciprocal(normalised(last.now - times_i(last.before)));
      pair = {pair.now * factor, pair.before * factor, pair.k + exp_.k - last.k};
    }
    for (int k = n_; k >= 0; pair = stepped(pair, k, k), --k) {
      rows.store(k, unfolded(log_derivative ? -log_slope(pair, -k - 1) : value(pair)), !upward_);
    }
  }

  // Below the real axis xi is made from psi. On it, Re xi is psi, which xi's own recurrence would
  // lose beside a far larger imaginary part.
  JC_INLINE bool xi_needs_psi() const { return !all(y_ > 0); }

  // If xi_needs_psi(), the rows must hold psi, which this overwrites.
  template <class Rows>
  JC_INLINE void xi(const Rows& rows) const {
    const bool needs_psi = xi_needs_psi();
    Pair pair{-times_i(decay()), decay(), -exp_.k};
    for (int k = 0; k <= n_; pair = stepped(pair, k, k), ++k) {
      Complex<V> xi = value(pair);
      if (needs_psi) {
        const Complex<V> psi = rows.load(k);
        xi = select(y_ < 0, psi * V(2) - conj(xi),
                    Complex<V>{select(y_ == 0, psi.re, xi.re), xi.im});
      }
      rows.store(k, declined_where(!finite_, xi), V(0) == 0);
    }
  }

 private:
  // The function at the current order and at the previous one of the recurrence, both over 2^k.
  struct Pair {
    Complex<A> now, before;
    V k;
  };

  JC_INLINE Complex<A> decay() const { return conj(exp_.turn) * exp_.over_size; }
  static JC_INLINE Complex<V> value(const Pair& pair) {
    return scale_far(rounded(pair.now), pair.k);
  }

  JC_INLINE Complex<V> unfolded(const Complex<V>& f) const {
    return declined_where(!finite_, Complex<V>{f.re, times_sign(select(y_ == 0, V(0), f.im), y_)});
  }

  // before / now + multiple / z
  JC_INLINE Complex<V> log_slope(const Pair& pair, int multiple) const {
    const Complex<A> ratio = pair.before * reciprocal(normalised(pair.now));
    const Complex<A> sum = times_power_of_two(ratio, shrunk_) + stride_.over * V(multiple);
    return scale_far(rounded(sum), -stride_.shrink);
  }

  // One step of the recurrence, in either direction. Every eighth `tick` moves the numbers'
  // exponent into k, so that they cannot overflow.
  JC_INLINE Pair stepped(const Pair& pair, V order_now, int tick) const {
    const Complex<A> more = inline_product(pair.now, stride_.over) * fma(order_now, 2, 1);
    const Pair next{more - times_power_of_two(pair.before, shrunk_),
                    times_power_of_two(pair.now, shrunk_), pair.k - stride_.shrink};
    if (tick % 8 != 0) return next;
    const V k = max(order(top_word(next.now)), order(top_word(next.before)));
    const V power = power_of_two(-k);
    return {normalised(times_power_of_two(next.now, power)),
            normalised(times_power_of_two(next.before, power)), next.k + k};
  }

  // Miller's method down to order n, which gives psi there up to an unknown factor.
  JC_INLINE Pair at_order_n() const {
    Pair pair{as<A>(Complex<V>{1, 0}), as<A>(Complex<V>{0, 0}), 0};
    for (int i = 0; any(above_n_ > i); ++i) {
      const MaskOf<V> active = above_n_ > i;
      const Pair next = stepped(pair, above_n_ + (n_ - i), i);
      pair = {select(active, next.now, pair.now), select(active, next.before, pair.before), 0};
    }
    // The caller may take eight more steps before it rescales, and then a square could overflow.
    const V power = power_of_two(-max(order(top_word(pair.now)), order(top_word(pair.before))));
    return {times_power_of_two(pair.now, power), times_power_of_two(pair.before, power), 0};
  }

  int n_;
  MaskOf<V> finite_, upward_;
  V y_, shrunk_, above_n_;
  Stride<A> stride_;
  PolarExp<A> exp_;  // of -iz
};

}  // namespace jaxcomplex::JC_TARGET
