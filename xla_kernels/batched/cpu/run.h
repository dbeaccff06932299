// The batched jobs of each instruction set.
#pragma once

#include "xla_kernels/batched/call.h"
#include "xla_kernels/runtime/isa.h"

namespace jaxcomplex {

// By dtype, complex64 first.
struct CpuJob {
  JobRow row;
  void (*run[2])(const BatchedCall& call, int64_t begin, int64_t end);  // with subnormals on
  int element_bytes[2];
};

#define JC_DECLARE(isa)           \
  namespace isa {                 \
  extern const CpuJob kCpuJobs[]; \
  }
JAXCOMPLEX_FOR_EACH_ISA(JC_DECLARE)
#undef JC_DECLARE

}  // namespace jaxcomplex
