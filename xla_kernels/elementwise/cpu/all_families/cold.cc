// Every op's loop on Unbounded, on one instruction set.
#define JAXCOMPLEX_COLD_CODE

#include "xla_kernels/elementwise/cpu/total_loops.h"
#include "xla_kernels/elementwise/every_family.h"

namespace jaxcomplex::JC_TARGET {

#define JC_ROW(name, F) cold_loop_of<F>(),
extern constexpr ColdLoop kColdLoops[] = {JAXCOMPLEX_FOR_EACH_OP(JC_ROW)};

}  // namespace jaxcomplex::JC_TARGET
