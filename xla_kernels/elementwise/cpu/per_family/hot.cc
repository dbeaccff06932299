// One family's loops on plain lanes, on one instruction set.
#include "xla_kernels/elementwise/cpu/family.h"
#include "xla_kernels/elementwise/cpu/total_loops.h"

namespace jaxcomplex::JC_TARGET {

// Constants, so that loading the library runs none of this instruction set's code.
#define JC_DEFINE(name, F) extern constexpr HotLoops kHot##F = loops_of<F>();
JC_FOR_EACH_OP_OF_THE_FAMILY(JC_DEFINE)

}  // namespace jaxcomplex::JC_TARGET
