// Lanes<T>: one register of floats or doubles, with the operations that kernels may use. Each is
// exact or rounded as IEEE 754 prescribes, so every target gives the same bits.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#if defined(JAXCOMPLEX_LANES_AVX512)
#include "xla_kernels/lanes/avx512.h"
#elif defined(JAXCOMPLEX_LANES_AVX2)
#include "xla_kernels/lanes/avx2.h"
#elif defined(JAXCOMPLEX_LANES_NEON)
#include "xla_kernels/lanes/neon.h"
#else
#include "xla_kernels/lanes/scalar.h"
#endif

namespace jaxcomplex::JC_TARGET {

template <class To, class From>
JC_INLINE To bit_cast(From from) {
#if defined(__GNUC__) && !defined(__CUDACC__)
  return __builtin_bit_cast(To, from);  // far quicker to compile than memcpy
#else
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
#endif
}

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// The exponents that `order` gives for infinity and zero. No sum of a few finite exponents comes
// near them. Zero's is the larger in size, so that zero times infinity comes out as zero.
constexpr double kInfiniteOrder = 0x1p15, kZeroOrder = -0x1p17;

template <class T>
struct LaneMask {
  using R = Register<T>;
  typename R::Mask m;

  friend JC_INLINE LaneMask operator&(LaneMask a, LaneMask b) { return of(a.m & b.m); }
  friend JC_INLINE LaneMask operator|(LaneMask a, LaneMask b) { return of(a.m | b.m); }
  friend JC_INLINE LaneMask operator^(LaneMask a, LaneMask b) { return of(a.m ^ b.m); }
  friend JC_INLINE LaneMask operator!(LaneMask a) { return {R::invert(a.m)}; }
  // Bit i is lane i.
  friend JC_INLINE uint32_t lane_bits(LaneMask a) { return R::lane_bits(a.m); }
  friend JC_INLINE bool any(LaneMask a) { return lane_bits(a) != 0; }
  friend JC_INLINE bool all(LaneMask a) { return lane_bits(a) == (1u << R::kWidth) - 1; }

  template <class Promoted>
  static JC_INLINE LaneMask of(Promoted m) {
    return {static_cast<typename R::Mask>(m)};
  }
};

template <class T>
struct Lanes {
  using Element = T;
  using Mask = LaneMask<T>;
  using R = Register<T>;
  using Real = typename R::Real;
  using Bits = typename R::Bits;
  using Unsigned = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr int kWidth = R::kWidth;
  static constexpr int kFractionBits = std::numeric_limits<T>::digits - 1;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr Unsigned kSignBit = Unsigned{1} << (8 * sizeof(T) - 1);
  static constexpr Unsigned kFraction = (Unsigned{1} << kFractionBits) - 1;

  Real v;

  Lanes() = default;
  JC_INLINE Lanes(double x) : v(R::splat(static_cast<T>(x))) {}
  static JC_INLINE Lanes of(Real v) {
    Lanes lanes;
    lanes.v = v;
    return lanes;
  }
  static JC_INLINE Lanes of_bits(Bits bits) { return of(bit_cast<Real>(bits)); }
  JC_INLINE Bits bits() const { return bit_cast<Bits>(v); }

  static JC_INLINE Lanes load(const T* from) {
    Real v;
    memcpy(&v, from, sizeof v);
    return of(v);
  }
  JC_INLINE void store(T* to) const { memcpy(to, &v, sizeof v); }
  // kWidth complex numbers, stored with their parts side by side. Unless kInOrder, the lanes may
  // hold them in another order, which storing undoes.
  template <bool kInOrder = true>
  static JC_INLINE void load_pairs(const T* from, Lanes& re, Lanes& im) {
    re = load(from), im = load(from + kWidth);
#if defined(JAXCOMPLEX_LANES_AVX2)
    if (!kInOrder) return R::unzip_halves(re.v, im.v);
#endif
    R::unzip(re.v, im.v);
  }
  template <bool kInOrder = true>
  static JC_INLINE void store_pairs(T* to, Lanes re, Lanes im) {
#if defined(JAXCOMPLEX_LANES_AVX2)
    kInOrder ? R::zip(re.v, im.v) : R::zip_halves(re.v, im.v);
#else
    R::zip(re.v, im.v);
#endif
    re.store(to), im.store(to + kWidth);
  }

  // From either order to the other.
  JC_INLINE Lanes reordered() const {
#if defined(JAXCOMPLEX_LANES_AVX2)
    return of(R::swap_middle_quarters(v));
#else
    return *this;
#endif
  }

  friend JC_INLINE Lanes operator-(Lanes a) { return of(-a.v); }
  friend JC_INLINE Lanes operator+(Lanes a, Lanes b) { return of(a.v + b.v); }
  friend JC_INLINE Lanes operator-(Lanes a, Lanes b) { return of(a.v - b.v); }
  friend JC_INLINE Lanes operator*(Lanes a, Lanes b) { return of(a.v * b.v); }
  friend JC_INLINE Lanes fma(Lanes a, Lanes b, Lanes c) { return of(R::fma(a.v, b.v, c.v)); }
  // c - a * b. Compilers do not reliably fold a negation into fma.
  friend JC_INLINE Lanes fnma(Lanes a, Lanes b, Lanes c) { return of(R::fnma(a.v, b.v, c.v)); }
  friend JC_INLINE Lanes round(Lanes a) { return of(R::round(a.v)); }
  // Both give b where either operand is NaN.
  friend JC_INLINE Lanes min(Lanes a, Lanes b) { return of(R::min(a.v, b.v)); }
  friend JC_INLINE Lanes max(Lanes a, Lanes b) { return of(R::max(a.v, b.v)); }

  friend JC_INLINE Mask operator<(Lanes a, Lanes b) { return {R::less(a.v, b.v)}; }
  friend JC_INLINE Mask operator>(Lanes a, Lanes b) { return b < a; }
  friend JC_INLINE Mask operator==(Lanes a, Lanes b) { return {R::equal(a.v, b.v)}; }
  friend JC_INLINE Lanes select(Mask m, Lanes a, Lanes b) { return of(R::select(m.m, a.v, b.v)); }

  friend JC_INLINE Lanes abs(Lanes a) { return of_bits(a.bits() & ~kSignBit); }
  friend JC_INLINE Mask sign_bit(Lanes a) { return {R::top_bit(a.bits())}; }
  friend JC_INLINE Lanes negate_if(Mask m, Lanes a) { return of(R::negate_if(m.m, a.v)); }
  // a, negated where b's sign bit is set.
  friend JC_INLINE Lanes times_sign(Lanes a, Lanes b) {
    return of_bits(a.bits() ^ (b.bits() & kSignBit));
  }
  // Whether the fraction's bit number `bit`, counted from the last, is set.
  friend JC_INLINE Mask fraction_bit(Lanes a, int bit) {
    return {R::top_bit(a.bits() << (8 * sizeof(T) - 1 - bit))};
  }

  // a == 0 or a > bound, for a >= 0, in one comparison. Subtracting 1 from the bits turns zero into
  // a NaN, which is not less than anything.
  friend JC_INLINE Mask zero_or_above(Lanes a, Lanes bound) {
    return {R::not_less(of_bits(a.bits() - Unsigned{1}).v, bound.v)};
  }

  // Entry `index` of a table whose size is a power of two. The index is a whole number, and counts
  // modulo the size, so that no lane can read outside the table.
  template <int kSize>
  friend JC_INLINE Lanes look_up(const T (&table)[kSize], Lanes index) {
    static_assert((kSize & (kSize - 1)) == 0, "pad the table to a power of two");
    // Adding this leaves the integer in the fraction's last bits.
    const Lanes shifted = index + 1.5 * static_cast<double>(kFraction + 1);
    return of(R::look_up(table, shifted.bits() & Unsigned{kSize - 1}));
  }

  // floor(log2 |a|) for any a, subnormals included. A NaN counts as infinite.
  friend JC_INLINE Lanes order(Lanes a) {
#if defined(JAXCOMPLEX_LANES_AVX512)
    return max(min(of(R::exponent(a.v)), kInfiniteOrder), kZeroOrder);
#else
    const Lanes size = abs(a), unit_spacing = static_cast<double>(kFraction + 1);
    const Mask subnormal = size < of_bits(Bits{} + (kFraction + 1));
    if (kWidth > 1 && all((size < kInfinity) ^ subnormal)) return exponent(size);
    // A subnormal's bits, read as an integer, are a normal number.
    const Lanes integer = of_bits(size.bits() | unit_spacing.bits()) - unit_spacing;
    const Lanes finite = exponent(select(subnormal, integer, size)) +
                         select(subnormal, Lanes(1 - kBias - kFractionBits), Lanes(0));
    return select(size < kInfinity, select(size == 0, Lanes(kZeroOrder), finite),
                  Lanes(kInfiniteOrder));
#endif
  }

  // The rest are for normal a > 0.

  // The power of two c with 3/4 <= a/c < 3/2.
  friend JC_INLINE Lanes nearest_power_of_two(Lanes a) {
    return of_bits((a.bits() + (Unsigned{1} << (kFractionBits - 1))) & ~kFraction);
  }
  // A number's bits are nearly linear in its logarithm. So these are 1/a within 5.1%, and
  // 1/sqrt(a) within 3.5%.
  friend JC_INLINE Lanes reciprocal_guess(Lanes a) {
    return of_bits(static_cast<Unsigned>(sizeof(T) == 4 ? 0x7ef311c7 : 0x7fde6238e0000000) -
                   a.bits());
  }
  friend JC_INLINE Lanes rsqrt_guess(Lanes a) {
    return of_bits(static_cast<Unsigned>(sizeof(T) == 4 ? 0x5f37642f : 0x5fe6ec85e0000000) -
                   (a.bits() >> 1));
  }
  // floor(log2(a)).
  friend JC_INLINE Lanes exponent(Lanes a) {
#if defined(JAXCOMPLEX_LANES_AVX512)
    return of(R::exponent(a.v));
#else
    const Lanes unit_spacing = static_cast<double>(kFraction + 1);
    return of_bits((a.bits() >> kFractionBits) | unit_spacing.bits()) - (unit_spacing + kBias);
#endif
  }

  // 2^k, for an integer k that makes it normal.
  friend JC_INLINE Lanes power_of_two(Lanes k) {
    return of_bits((k + static_cast<double>(kFraction + 1 + kBias)).bits() << kFractionBits);
  }
  // a * 2^k rounded once, for any a and an integer |k| <= 2 * (kBias - 1).
  friend JC_INLINE Lanes scale(Lanes a, Lanes k) {
#if defined(JAXCOMPLEX_LANES_AVX512)
    return of(R::scale(a.v, k.v));
#else
    // The excess goes first: if that step underflows, the result is zero anyway.
    const Lanes normal = min(max(k, 1 - kBias), kBias);
    // Some processors take longer over a plain product that underflows.
    return fma(a * power_of_two(k - normal), power_of_two(normal), -0.0);
#endif
  }
};

}  // namespace jaxcomplex::JC_TARGET
