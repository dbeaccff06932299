// Finds an element's operands from its index alone, as a CUDA thread must.
#pragma once

#include "xla_kernels/elementwise/broadcast.h"

namespace jaxcomplex::JC_TARGET {

// Division by a number known before the launch, as a product and a shift (Granlund and Montgomery,
// 1994). A GPU has no integer divider. The dividend is below 2^63.
struct IndexDivisor {
  uint64_t value, multiplier;
  int shift;

  static IndexDivisor of(uint64_t value) {
    int shift = 0;
    while ((uint64_t{1} << shift) < value) ++shift;
    // 2^64 (2^shift - value) / value, by long division.
    uint64_t quotient = 0, rest = (uint64_t{1} << shift) - value;
    for (int bit = 0; bit < 64; ++bit) {
      quotient *= 2, rest *= 2;
      if (rest >= value) ++quotient, rest -= value;
    }
    return {value, quotient + 1, shift};
  }

  JC_INLINE uint64_t quotient(uint64_t n) const {
    constexpr uint64_t kLow = 0xffffffff;
    const uint64_t a = n >> 32, b = n & kLow, c = multiplier >> 32, d = multiplier & kLow;
    const uint64_t middle = a * d + (b * d >> 32);
    const uint64_t high = a * c + (middle >> 32) + ((b * c + (middle & kLow)) >> 32);
    return (high + n) >> shift;
  }
};

// A `Broadcast` as a kernel's parameter. A lone operand never repeats, and so costs nothing.
template <int kOperands>
struct Locator {
  struct Axis {
    IndexDivisor length;
    int64_t strides[kOperands];
  };
  int rank;
  Axis axes[kOperands > 1 ? kMaxAxes : 1];

  static Locator of(const Broadcast& broadcast) {
    Locator locator{};
    for (const Broadcast::Axis& given : broadcast.axes) {
      Axis& axis = locator.axes[locator.rank++];
      axis.length = IndexDivisor::of(given.length);
      for (int k = 0; k < kOperands; ++k) axis.strides[k] = given.strides[k];
    }
    return locator;
  }

  // The call with its operands pointing at this element's, as scalars. A flat call is returned as
  // it is.
  JC_INLINE ElementwiseCall at(ElementwiseCall call, int64_t element) const {
    if (kOperands == 1) return call;
    uint64_t index = element;
#if defined(__CUDA_ARCH__)
#pragma unroll 1  // there are few axes, and unrolling costs registers
#endif
    for (int a = 0; a < rank; ++a) {
      const uint64_t outer = a + 1 < rank ? axes[a].length.quotient(index) : 0;
      const int64_t position = index - outer * axes[a].length.value;
      for (int k = 0; k < kOperands; ++k) {
        call.operands[k] =
            static_cast<const char*>(call.operands[k]) + position * axes[a].strides[k];
      }
      index = outer;
    }
    for (int k = 0; k < kOperands; ++k) call.is_scalar[k] |= rank > 0;
    return call;
  }
};

}  // namespace jaxcomplex::JC_TARGET
