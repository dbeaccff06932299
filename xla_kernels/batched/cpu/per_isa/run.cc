// The batched jobs on one instruction set.
#include "xla_kernels/batched/cpu/run.h"

#include "xla_kernels/batched/items.h"
#include "xla_kernels/batched/job_table.h"

namespace jaxcomplex::JC_TARGET {

#define JC_CPU_JOB(name, signature, Job, variant)   \
  {JC_JOB_ROW(name, signature, Job, variant),       \
   {run_items<Job, float>, run_items<Job, double>}, \
   {sizeof(Job::Element<float>), sizeof(Job::Element<double>)}},
constexpr CpuJob kCpuJobs[] = {JAXCOMPLEX_FOR_EACH_JOB(JC_CPU_JOB){}};
static_assert(sizeof kCpuJobs / sizeof(CpuJob) <= kMaxJobs + 1);

}  // namespace jaxcomplex::JC_TARGET
