// The instruction sets that this build has kernels for, and the one in use.
#pragma once

// The build lists them, from flags.bzl, as JAXCOMPLEX_ISA_0 and on. The kernels are compiled
// once for each, into a namespace of its name.
#if defined(JAXCOMPLEX_ISA_3)
#error "add a line for another instruction set"
#elif defined(JAXCOMPLEX_ISA_2)
#define JAXCOMPLEX_FOR_EACH_ISA(X) X(JAXCOMPLEX_ISA_0) X(JAXCOMPLEX_ISA_1) X(JAXCOMPLEX_ISA_2)
#elif defined(JAXCOMPLEX_ISA_1)
#define JAXCOMPLEX_FOR_EACH_ISA(X) X(JAXCOMPLEX_ISA_0) X(JAXCOMPLEX_ISA_1)
#else
#define JAXCOMPLEX_FOR_EACH_ISA(X) X(scalar)
#endif

namespace jaxcomplex {

// Positions in JAXCOMPLEX_FOR_EACH_ISA. The machine runs the first `supported_isa_count()`.
int supported_isa_count();
int active_isa();
void set_active_isa(int isa);
const char* isa_name(int isa);

}  // namespace jaxcomplex
