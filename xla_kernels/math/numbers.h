// The operands or results of an op, however many they are.
#pragma once

#include <utility>

#include "xla_kernels/math/arithmetic/complex.h"
#include "xla_kernels/math/signature.h"

namespace jaxcomplex::JC_TARGET {

template <int... i>
using Indices = std::integer_sequence<int, i...>;
template <int kCount>
using FirstIndices = std::make_integer_sequence<int, kCount>;

// A real or integer member uses `re` alone. The indices are part of the type, so that code can
// expand over them as a pack. A loop would keep the members out of registers.
template <class V, class I>
struct Numbers;

template <class V, int... i>
struct Numbers<V, Indices<i...>> {
  Complex<V> members[sizeof...(i)];

  JC_INLINE Numbers(decltype((void)i, Complex<V>())... given) : members{given...} {}
  static JC_INLINE Numbers filled(double x) { return {((void)i, Complex<V>{x, x})...}; }
  JC_INLINE const Complex<V>& operator[](int index) const { return members[index]; }
};

template <class V, int... i>
JC_INLINE auto select(MaskOf<V> m, const Numbers<V, Indices<i...>>& a,
                      const Numbers<V, Indices<i...>>& b) {
  return Numbers<V, Indices<i...>>{select(m, a[i], b[i])...};
}

template <class V, int kCount>
using Operands = Numbers<V, FirstIndices<kCount>>;

// The values, then the slopes. Work on a slope that is not stored is optimised away.
template <class V, int kCount>
using Results = Numbers<V, FirstIndices<kCount>>;

template <Kind... kEach>
struct Kinds {
  static constexpr int kCount = sizeof...(kEach);

  static JC_INLINE constexpr Kind at(int index) {
    const Kind each[] = {kEach...};
    return index < kCount ? each[index] : kComplex;
  }
  static JC_INLINE constexpr int first_complex() {
    int index = 0;
    while (at(index) != kComplex) ++index;
    return index;
  }
};

}  // namespace jaxcomplex::JC_TARGET
