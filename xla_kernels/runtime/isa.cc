#include "xla_kernels/runtime/isa.h"

#include <atomic>
#include <iterator>

#include "xla_kernels/runtime/target_table.h"

namespace jaxcomplex {
namespace {

#define JC_QUOTED(text) #text
#define JC_ISA_NAME(isa) JC_QUOTED(isa),
constexpr const char* kNames[] = {JAXCOMPLEX_FOR_EACH_ISA(JC_ISA_NAME)};

std::atomic<int> active{supported_isa_count() - 1};

}  // namespace

int supported_isa_count() {
#if defined(__GNUC__) && defined(__x86_64__)
  __builtin_cpu_init();
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) return 1;
  if (!__builtin_cpu_supports("avx512f") || !__builtin_cpu_supports("avx512dq")) return 2;
#endif
  return static_cast<int>(std::size(kNames));
}

int active_isa() { return active.load(std::memory_order_relaxed); }
void set_active_isa(int isa) { active.store(isa, std::memory_order_relaxed); }
const char* isa_name(int isa) { return isa < supported_isa_count() ? kNames[isa] : nullptr; }

}  // namespace jaxcomplex

// The name is null past the last instruction set that this machine runs.
JAXCOMPLEX_EXPORT const char* jaxcomplex_isa_name(int isa) { return jaxcomplex::isa_name(isa); }
JAXCOMPLEX_EXPORT int jaxcomplex_active_isa() { return jaxcomplex::active_isa(); }
JAXCOMPLEX_EXPORT void jaxcomplex_set_active_isa(int isa) { jaxcomplex::set_active_isa(isa); }
