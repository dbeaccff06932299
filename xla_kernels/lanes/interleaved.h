// Several registers as one lane type. A kernel is one long chain of dependent steps, longer than a
// processor looks ahead, so it keeps the arithmetic units busy only if chains alternate.
#pragma once

#include <utility>

#include "xla_kernels/lanes/divider.h"

namespace jaxcomplex::JC_TARGET {

template <class V, int... i>
struct InterleavedMask {
  using M = InterleavedMask;
  mutable typename V::Mask part[sizeof...(i)];

  friend JC_INLINE M operator&(const M& a, const M& b) { return {{(a.part[i] & b.part[i])...}}; }
  friend JC_INLINE M operator|(const M& a, const M& b) { return {{(a.part[i] | b.part[i])...}}; }
  friend JC_INLINE M operator^(const M& a, const M& b) { return {{(a.part[i] ^ b.part[i])...}}; }
  friend JC_INLINE M operator!(const M& a) { return {{!a.part[i]...}}; }
  friend JC_INLINE uint64_t lane_bits(const M& a) {
    return ((uint64_t{lane_bits(a.part[i])} << i * V::kWidth) | ...);
  }
  friend JC_INLINE bool any(const M& a) { return any((a.part[i] | ...)); }
  friend JC_INLINE bool all(const M& a) { return all((a.part[i] & ...)); }
};

template <class V, int... i>
struct Interleaved {
  using Element = typename V::Element;
  using Mask = InterleavedMask<V, i...>;
  using I = Interleaved;
  static constexpr int kWidth = sizeof...(i) * V::kWidth, kBias = V::kBias;

  // GCC keeps a constant struct in memory, unless some part of it is mutable.
  mutable V part[sizeof...(i)];

  Interleaved() = default;
  JC_INLINE Interleaved(double x) : part{((void)i, V(x))...} {}
  JC_INLINE Interleaved(std::in_place_t, decltype((void)i, V())... parts) : part{parts...} {}

  static JC_INLINE I load(const Element* from) {
    return {std::in_place, V::load(from + i * V::kWidth)...};
  }
  JC_INLINE void store(Element* to) const { (part[i].store(to + i * V::kWidth), ...); }
  template <bool kInOrder = true>
  static JC_INLINE void load_pairs(const Element* from, I& re, I& im) {
    (V::template load_pairs<kInOrder>(from + 2 * i * V::kWidth, re.part[i], im.part[i]), ...);
  }
  template <bool kInOrder = true>
  static JC_INLINE void store_pairs(Element* to, I re, I im) {
    (V::template store_pairs<kInOrder>(to + 2 * i * V::kWidth, re.part[i], im.part[i]), ...);
  }

  JC_INLINE I reordered() const { return {std::in_place, part[i].reordered()...}; }

#define JC_EACH(expression) \
  { std::in_place, (expression)... }
#define JC_UNARY(f) \
  friend JC_INLINE I f(I a) { return JC_EACH(f(a.part[i])); }
#define JC_BINARY(f) \
  friend JC_INLINE I f(I a, I b) { return JC_EACH(f(a.part[i], b.part[i])); }
#define JC_OPERATOR(o) \
  friend JC_INLINE I operator o(I a, I b) { return JC_EACH(a.part[i] o b.part[i]); }
  // clang-format off
  JC_OPERATOR(+) JC_OPERATOR(-) JC_OPERATOR(*)
  JC_UNARY(round) JC_UNARY(abs) JC_UNARY(exponent) JC_UNARY(order) JC_UNARY(power_of_two)
  JC_UNARY(nearest_power_of_two) JC_UNARY(reciprocal_guess) JC_UNARY(rsqrt_guess)
  JC_BINARY(min) JC_BINARY(max) JC_BINARY(times_sign) JC_BINARY(scale)
  JC_BINARY(divided) JC_UNARY(square_root)
  friend JC_INLINE I operator-(I a) { return JC_EACH(-a.part[i]); }
  // clang-format on
  friend JC_INLINE I fma(I a, I b, I c) { return JC_EACH(fma(a.part[i], b.part[i], c.part[i])); }
  friend JC_INLINE I fnma(I a, I b, I c) { return JC_EACH(fnma(a.part[i], b.part[i], c.part[i])); }
  friend JC_INLINE I select(Mask m, I a, I b) {
    return JC_EACH(select(m.part[i], a.part[i], b.part[i]));
  }
  friend JC_INLINE I negate_if(Mask m, I a) { return JC_EACH(negate_if(m.part[i], a.part[i])); }
  template <int kSize>
  friend JC_INLINE I look_up(const Element (&table)[kSize], I index) {
    return JC_EACH(look_up(table, index.part[i]));
  }
#undef JC_OPERATOR
#undef JC_BINARY
#undef JC_UNARY
#undef JC_EACH

  friend JC_INLINE Mask operator<(I a, I b) { return {{(a.part[i] < b.part[i])...}}; }
  friend JC_INLINE Mask operator>(I a, I b) { return b < a; }
  friend JC_INLINE Mask operator==(I a, I b) { return {{(a.part[i] == b.part[i])...}}; }
  friend JC_INLINE Mask sign_bit(I a) { return {{sign_bit(a.part[i])...}}; }
  friend JC_INLINE Mask fraction_bit(I a, int bit) { return {{fraction_bit(a.part[i], bit)...}}; }
  friend JC_INLINE Mask zero_or_above(I a, I bound) {
    return {{zero_or_above(a.part[i], bound.part[i])...}};
  }
};

}  // namespace jaxcomplex::JC_TARGET
