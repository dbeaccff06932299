// Joins the families' loops for one instruction set.
#include "xla_kernels/elementwise/cpu/run.h"

#include "xla_kernels/elementwise/cpu/tiers.h"
#include "xla_kernels/elementwise/op_table.h"

namespace jaxcomplex::JC_TARGET {

#define JC_DECLARE(name, F) extern const HotLoops kHot##F;
JAXCOMPLEX_FOR_EACH_OP(JC_DECLARE)

#define JC_ROW(name, F) &kHot##F,
constexpr const HotLoops* kHotLoops[] = {JAXCOMPLEX_FOR_EACH_OP(JC_ROW)};
extern const ColdLoop kColdLoops[];

const Signature& signature_of(int op) { return kHotLoops[op]->signature; }

void run_elementwise(int op, const ElementwiseCall& call, int64_t begin, int64_t end) {
  Tiers(*kHotLoops[op], kColdLoops[op]).run(call, begin, end);
}

}  // namespace jaxcomplex::JC_TARGET
