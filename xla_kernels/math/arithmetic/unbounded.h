// Unbounded: doubles with the same 53-bit rounding, and an exponent that never runs out.
//
// The last tier is the hot path's own code, run on this type. Nothing overflows or underflows on
// the way, and the result is brought into range once at the end. It is some 40 times slower.
// An infinity enters as 2^(2^20), so that the limits in C's Annex G fall out of the formulas.
#pragma once

#include "xla_kernels/math/arithmetic/quotients.h"

namespace jaxcomplex::JC_TARGET {

constexpr double kLargest = std::numeric_limits<double>::max();

struct Unbounded {
  using Element = double;
  using D = Lanes<double>;
  using Mask = D::Mask;
  static constexpr int kBias = D::kBias;
  static constexpr double kInfinitePower = 0x1p20;
  static constexpr double kZeroPower = -0x1p40;
  // Finite inputs stay far below this power, and what comes of infinite ones far above it.
  static constexpr double kFinitePower = 0x1p18;

  D fraction;  // 1 <= |fraction| < 2, or zero, or NaN
  D power;

  Unbounded() = default;
  JC_INLINE Unbounded(D fraction, D power) : fraction(fraction), power(power) {}
  // For constants, which are never subnormal: it folds at compile time.
  JC_INLINE Unbounded(double x) {
    const auto bits = bit_cast<uint64_t>(x);
    const int biased = static_cast<int>(bits >> 52 & 0x7ff);
    const uint64_t one = uint64_t{0x3ff} << 52;
    fraction = biased == 0 ? x : bit_cast<double>((bits & (D::kSignBit | D::kFraction)) | one);
    power = biased == 0 ? kZeroPower : biased == 0x7ff ? kInfinitePower : biased - 1023;
  }

  static JC_INLINE Unbounded of(D x) {
    const Mask tiny = abs(x) < 0x1p-900;
    const D power = select(abs(x) == kInfinity, D(kInfinitePower - 1024), D(0));
    return split(select(tiny, x * 0x1p200, x), select(tiny, D(-200), power));
  }
  JC_INLINE D to_double() const { return scale(fraction, min(max(power, -2000), 2000)); }
  JC_INLINE Mask infinite() const { return power > kFinitePower; }

  // x * 2^power.
  static JC_INLINE Unbounded split(D x, D power) {
    const Mask regular = abs(x) > 0;
    const D fraction = D::of_bits((x.bits() & (D::kSignBit | D::kFraction)) | D(1).bits());
    const D biased = D::of_bits((abs(x).bits() >> 52) | D(0x1p52).bits());
    return {select(regular, fraction, x),
            select(regular, power + (biased - (0x1p52 + 1023)), D(kZeroPower))};
  }
  // x 2^places, for the smaller term of a sum. From 200 places down it only decides the rounding,
  // so the shift stops there and cannot underflow.
  static JC_INLINE D shifted(D x, D places) { return x * power_of_two(max(places, -200)); }

  // Out of line, and with plain registers for arguments: a kernel has hundreds of these.
  static JC_OUTLINE Unbounded fused(D a, D b, D product_power, D c, D c_power) {
    const D power = max(product_power, c_power);
    return split(fma(shifted(a, product_power - power), b, shifted(c, c_power - power)), power);
  }
  static JC_OUTLINE Unbounded multiplied(D a, D b, D power) { return split(a * b, power); }

  using U = Unbounded;
  friend JC_INLINE U operator-(U a) { return {-a.fraction, a.power}; }
  friend JC_INLINE U fma(U a, U b, U c) {
    return fused(a.fraction, b.fraction, a.power + b.power, c.fraction, c.power);
  }
  friend JC_INLINE U operator+(U a, U b) {
    return fused(a.fraction, 1, a.power, b.fraction, b.power);
  }
  friend JC_INLINE U operator-(U a, U b) { return a + -b; }
  friend JC_INLINE U operator*(U a, U b) {
    return multiplied(a.fraction, b.fraction, a.power + b.power);
  }
  friend JC_INLINE U fnma(U a, U b, U c) { return fma(-a, b, c); }
  friend JC_INLINE U reciprocal_guess(U a) { return split(reciprocal_guess(a.fraction), -a.power); }
  friend JC_INLINE U rsqrt_guess(U a) {
    const D half = round(a.power * 0.5);
    return split(rsqrt_guess(a.fraction * power_of_two(fma(half, -2, a.power))), -half);
  }
  friend JC_INLINE U round(U a) { return select(a.power > 52, a, of(round(a.to_double()))); }

  friend JC_INLINE Mask operator<(U a, U b) { return (a - b).fraction < 0; }
  friend JC_INLINE Mask operator>(U a, U b) { return b < a; }
  friend JC_INLINE Mask operator==(U a, U b) {
    return (a.fraction == b.fraction) & (a.power == b.power);
  }
  friend JC_INLINE U select(Mask m, U a, U b) {
    return {select(m, a.fraction, b.fraction), select(m, a.power, b.power)};
  }
  friend JC_INLINE U min(U a, U b) { return select(a < b, a, b); }
  friend JC_INLINE U max(U a, U b) { return select(a > b, a, b); }

  friend JC_INLINE U abs(U a) { return {abs(a.fraction), a.power}; }
  friend JC_INLINE Mask sign_bit(U a) { return sign_bit(a.fraction); }
  friend JC_INLINE U negate_if(Mask m, U a) { return {negate_if(m, a.fraction), a.power}; }
  friend JC_INLINE U times_sign(U a, U b) { return {times_sign(a.fraction, b.fraction), a.power}; }
  friend JC_INLINE Mask fraction_bit(U a, int bit) { return fraction_bit(a.fraction, bit); }

  template <int kSize>
  friend JC_INLINE U look_up(const double (&table)[kSize], U index) {
    return of(look_up(table, index.to_double()));
  }

  friend JC_INLINE U nearest_power_of_two(U a) {
    return split(nearest_power_of_two(a.fraction), a.power);
  }
  // The logarithm of infinity is infinite.
  friend JC_INLINE U exponent(U a) { return select(a.infinite(), U(kInfinity), of(a.power)); }
  friend JC_INLINE U power_of_two(U k) { return {1, k.to_double()}; }
  friend JC_INLINE U scale(U a, U k) { return split(a.fraction, a.power + k.to_double()); }
  friend JC_INLINE U scale_far(U a, U k) { return scale(a, k); }
};

// For nvcc, which is slow on long functions, the commonest steps in double words are out of line
// too. Overload resolution prefers these to the templates that they call.
#if defined(__CUDACC__)
#define JC_STEP(name, parameters, ...) \
  JC_OUTLINE inline auto name parameters { return name<Unbounded>(__VA_ARGS__); }
JC_STEP(exact_sum, (Unbounded a, Unbounded b), a, b)
JC_STEP(ordered_sum, (Unbounded a, Unbounded b), a, b)
JC_STEP(product, (Unbounded a, Unbounded b), a, b)
JC_STEP(product, (Dw<Unbounded> a, Dw<Unbounded> b), a, b)
JC_STEP(nudged, (Unbounded c, Unbounded a, Unbounded b), c, a, b)
JC_STEP(rough_reciprocal, (Unbounded a), a)
#undef JC_STEP
#endif

template <class V>
constexpr bool kIsUnbounded = std::is_same_v<V, Unbounded>;

}  // namespace jaxcomplex::JC_TARGET
