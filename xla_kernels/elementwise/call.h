// One call of an elementwise op, as the CPU and CUDA kernels see it.
#pragma once

#include <cstdint>

#include "xla_kernels/lanes/target.h"
#include "xla_kernels/math/signature.h"

namespace jaxcomplex {

// The buffers may lie anywhere. A result may replace an operand in place, element for element, but
// must not otherwise overlap one.
struct ElementwiseCall {
  int64_t count;
  bool is_double;
  bool with_slopes;
  const void* operands[kMaxOperands];
  bool is_scalar[kMaxOperands];  // one element stands for all
  void* results[kMaxResults];    // the values, then the slopes; null where there is none
};

namespace JC_TARGET {

JC_INLINE constexpr bool is_integer(Kind kind) { return kind == kInteger || kind == kBranch; }
JC_INLINE constexpr int parts_of(Kind kind) { return kind == kComplex ? 2 : 1; }

JC_INLINE bool is_in_place(const ElementwiseCall& call) {
  bool shared = false;
  for (const void* operand : call.operands) {
    for (const void* result : call.results) shared |= operand && operand == result;
  }
  return shared;
}

}  // namespace JC_TARGET
}  // namespace jaxcomplex
