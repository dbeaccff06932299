// The Bessel functions of orders 0 and 1 on the positive real axis: power series near 0 (DLMF 10.8
// and 10.31), and beyond that a fitted amplitude times the exponential and 1 / sqrt(x).
//
// Budget: 0.5 for the last rounding, and 1 for the series, against the envelope.
#pragma once

#include "xla_kernels/math/special/shared/elementary.h"

namespace jaxcomplex::JC_TARGET {

// Between these, no step but the last can overflow or underflow.
constexpr double kRealBesselStart = 0x1p-100, kRealBesselEnd = 0x1p40;

template <class A, class V = LanesOf<A>>
struct RealArgument {
  V x;
  A over, over_root;
  bool wants[2];  // orders 0 and 1. The result at the other holds anything.
};

template <class A, class V>
JC_INLINE RealArgument<A> real_argument(V x, bool wants_zero, bool wants_one) {
  const A over_root = as<A>(reciprocal(root(Dw<V>{x, 0})));
  return {x, over_root * over_root, over_root, {wants_zero, wants_one}};
}

// J or I, and log(x) times that less a second series. From that comes Y or K.
template <class First, class Rest, class A, class V>
JC_INLINE Complex<A> by_two_series(V x, bool with_log, const A& log, int order) {
  const A xx = as<A>(square(x)), first = series_at<First>(xx);
  const Complex<A> sums{first, with_log ? log * first - series_at<Rest>(xx) : first};
  return order ? Complex<A>{sums.re * x, normalised(sums.im) * x} : sums;
}

// J + iY at both orders.
template <class A, class V = LanesOf<A>>
JC_SHARED_BY_OPS void real_hankel(const RealArgument<A>& at, bool with_y, Complex<A> (&h)[2]) {
  const MaskOf<V> is_near = at.x < 4;
  h[0] = h[1] = as<A>(Complex<V>{0, 0});
  if (!all(is_near)) {
    const A t = normalised(times_power_of_two(select(is_near, h[0].re, at.over), V(8)) + V(-1));
    const Complex<A> wave = phasor(as<A>(at.x)) * at.over_root;
    if (at.wants[0]) h[0] = Complex<A>{fit_at<Hankel0ReFit>(t), fit_at<Hankel0ImFit>(t)} * wave;
    if (at.wants[1]) h[1] = Complex<A>{fit_at<Hankel1ReFit>(t), fit_at<Hankel1ImFit>(t)} * wave;
  }
  if (!any(is_near)) return;
  const V x = min(at.x, 4);
  const A log = with_y ? real_log(as<A>(x)) : at.over;
  const A weight = twice(constant<OneOverPi, A>());
  if (at.wants[0]) {
    const Complex<A> sums = by_two_series<J0Series, Y0RestSeries>(x, with_y, log, 0);
    h[0] = select(is_near, Complex<A>{sums.re, normalised(sums.im) * weight}, h[0]);
  }
  if (at.wants[1]) {
    const Complex<A> sums = by_two_series<J1Series, Y1RestSeries>(x, with_y, log, 1);
    h[1] = select(is_near, Complex<A>{sums.re, normalised(sums.im - at.over) * weight}, h[1]);
  }
}

// I or K over `growth`, at order 0, and what order 1 adds to that. The two nearly agree far out, so
// a scaled function's slope would cancel if it came from their difference.
template <class A>
struct RealModified {
  A first, second, gap;
  RealWithExponent<A> growth;
};

template <class A, class V = LanesOf<A>>
JC_SHARED_BY_OPS RealModified<A> real_modified(const RealArgument<A>& at, bool is_k,
                                               MaskOf<V> scaled) {
  const MaskOf<V> is_near = at.x < (is_k ? 1 : 8);
  const A zero = as<A>(V(0));
  // The series have the exponential in them, and the amplitudes lack it.
  const V power = select(is_near ^ scaled, V(0), negate_if(scaled, is_k ? -at.x : at.x));
  RealModified<A> f{zero, zero, zero, {as<A>(V(1)), 0}};
  if (!all(power == 0)) f.growth = growth_by(as<A>(power));
  if (!all(is_near)) {
    const A own = is_k ? twice(at.over_root) : times_power_of_two(at.over, V(16));
    const A t = normalised(select(is_near, zero, own) + V(-1));
    f.first = (is_k ? fit_at<K0Fit>(t) : fit_at<I0Fit>(t)) * at.over_root;
    if (at.wants[1])
      f.gap = (is_k ? fit_at<KGapFit>(t) : fit_at<IGapFit>(t)) * at.over_root * at.over;
    f.second = f.first + f.gap;
  }
  if (!any(is_near)) return f;
  const V x = min(at.x, 8);
  const A log = is_k ? real_log(as<A>(x)) : zero;
  if (at.wants[0]) {
    const Complex<A> sums = by_two_series<I0Series, K0RestSeries>(x, is_k, log, 0);
    f.first = select(is_near, is_k ? -normalised(sums.im) : sums.re, f.first);
  }
  if (at.wants[1]) {
    const Complex<A> sums = by_two_series<I1Series, K1RestSeries>(x, is_k, log, 1);
    f.second = select(is_near, is_k ? normalised(sums.im + at.over) : sums.re, f.second);
  }
  f.gap = select(is_near, normalised(f.second - f.first), f.gap);
  return f;
}

}  // namespace jaxcomplex::JC_TARGET
