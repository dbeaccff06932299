// The product kernels, which run on one thread. There is a copy for each instruction set.
#pragma once

#include <cstddef>

#include "xla_kernels/runtime/isa.h"

namespace jaxcomplex {

constexpr size_t kKernelScratchBytes = 1 << 20;

// `run` points to a products::Run<T>. It is passed as bytes, because each instruction set's
// namespace has its own type of that name. With `lower_only`, entries above the diagonal are left
// with any values. `scratch` starts at a cache line.
#define JC_DECLARE(isa)                                            \
  namespace isa {                                                  \
  template <class T>                                               \
  void multiply_run(const void* run, bool lower_only, T* scratch); \
  }
JAXCOMPLEX_FOR_EACH_ISA(JC_DECLARE)
#undef JC_DECLARE

}  // namespace jaxcomplex
