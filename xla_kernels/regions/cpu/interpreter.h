// Runs one task of a plan, on each instruction set.
#pragma once

#include "xla_kernels/regions/cpu/plan.h"
#include "xla_kernels/runtime/isa.h"

namespace jaxcomplex {
namespace regions {

// What a task needs from its plan, as plain pointers. If the interpreter used std::vector, the
// linker could give all callers a copy of its code that needs AVX-512.
struct Task {
  const Geometry* geometry;
  const Command *first_command, *last_command;
  const View* views;
  const Sum* sums;
  char* const* arrays;
  int64_t number;
  char* workspace;             // aligned to 64 bytes
  uint64_t gradual, flushing;  // the floating-point modes
  void (*set_mode)(uint64_t);
};

}  // namespace regions

#define JC_DECLARE(isa)                     \
  namespace isa {                           \
  void run_task(const regions::Task& task); \
  }
JAXCOMPLEX_FOR_EACH_ISA(JC_DECLARE)
#undef JC_DECLARE

}  // namespace jaxcomplex
