// For the sources that are compiled once for each family, with -DJC_FAMILY=<its name>.
#pragma once

#include "xla_kernels/elementwise/op_table.h"

#define JC_QUOTED(text) #text
#define JC_HEADER_OF(path) JC_QUOTED(path)
#define JC_JOINED(a, b) a##b
#define JC_OPS_OF(family) JC_JOINED(JC_OPS_, family)

#define JC_FOR_EACH_OP_OF_THE_FAMILY JC_OPS_OF(JC_FAMILY)

// clang-format off
#if __has_include(JC_HEADER_OF(xla_kernels/math/special/JC_FAMILY.h))
#include JC_HEADER_OF(xla_kernels/math/special/JC_FAMILY.h)
#else
#include JC_HEADER_OF(xla_kernels/math/complex/JC_FAMILY.h)
#endif
// clang-format on
