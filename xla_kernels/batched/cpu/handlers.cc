// The XLA custom calls of the batched jobs, on CPU.
#include "xla_kernels/batched/cpu/run.h"
#include "xla_kernels/batched/custom_calls.h"
#include "xla_kernels/runtime/huge_pages.h"
#include "xla_kernels/runtime/parallel.h"

namespace jaxcomplex::batched {

const JobRow& row_of(int job) { return scalar::kCpuJobs[job].row; }

static ffi::Future run_on_cpu(int job, ffi::ThreadPool pool, const Buffers& buffers,
                              const BatchedCall& call) {
#define JC_JOBS_OF(isa) isa::kCpuJobs,
  static const CpuJob* const kTables[] = {JAXCOMPLEX_FOR_EACH_ISA(JC_JOBS_OF)};
#undef JC_JOBS_OF
  const CpuJob& chosen = kTables[active_isa()][job];
  for (size_t k = call.operands; k < buffers.size(); ++k) {
    prefer_huge_pages(buffers[k].untyped_data(), buffers[k].size_bytes());
  }
  // A thread takes whole registers of the widest kind, and enough of them to outlast its start.
  const int64_t lanes = 64 / chosen.element_bytes[call.is_double];
  const int64_t steps = chosen.row.steps(call.sizes) * call.length;
  int64_t registers = 1 + 1024 / std::max<int64_t>(steps, 1);
  // Where items lie side by side at each step, a thread's share must be wide for memory to stream.
  const auto lies_side_by_side = [](const BatchedArray& x) {
    return x.strides[0] && x.step > x.strides[0];
  };
  if (std::any_of(call.arrays, call.arrays + buffers.size(), lies_side_by_side)) {
    const int64_t share = call.count / (lanes * std::max<int64_t>(pool.num_threads(), 1));
    registers =
        std::max(registers, std::min(share, 128 / std::max<int64_t>(call.arrays[0].item_reals, 1)));
  }
  const int64_t grain = lanes * (registers + (registers > 1 && registers % 2));  // in pairs
  const auto run = chosen.run[call.is_double];
  return parallel_for(pool, call.count, grain,
                      [=](int64_t begin, int64_t end) { run(call, begin, end); });
}

const ffi::Ffi* bind(int job) {
  return ffi::Ffi::Bind()
      .Ctx<ffi::ThreadPool>()
      .RemainingArgs()
      .RemainingRets()
      .Attrs()
      .To([job](ffi::ThreadPool pool, ffi::RemainingArgs operands, ffi::RemainingRets results,
                ffi::Dictionary attributes) {
        const Buffers buffers = buffers_of(operands, results);
        const auto call = read_call(row_of(job), buffers, operands.size(), attributes);
        return call.has_error() ? finished(call.error()) : run_on_cpu(job, pool, buffers, *call);
      })
      .release();
}

}  // namespace jaxcomplex::batched

JAXCOMPLEX_EXPORT const jaxcomplex::Target* jaxcomplex_batched_targets() {
  return jaxcomplex::batched::targets();
}

JAXCOMPLEX_EXPORT const char* jaxcomplex_batched_signature(int job) {
  return jaxcomplex::batched::row_of(job).signature;
}
