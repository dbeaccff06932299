// The XLA custom call that runs a region's loop.
#include <string>
#include <unordered_map>

#include "xla_kernels/regions/cpu/job.h"
#include "xla_kernels/runtime/huge_pages.h"
#include "xla_kernels/runtime/overlap.h"
#include "xla_kernels/runtime/parallel.h"
#include "xla_kernels/runtime/target_table.h"

namespace jaxcomplex::regions {
namespace {

namespace ffi = xla::ffi;

// `parts` is 0 for a dtype that regions do not support.
Element element_of(ffi::DataType type) {
  if (type == ffi::PRED) return {1, 1};
  if (type == ffi::F32 || type == ffi::S32) return {4, 1};
  if (type == ffi::F64 || type == ffi::S64) return {8, 1};
  if (type == ffi::C64) return {4, 2};
  return {8, type == ffi::C128 ? 2 : 0};
}

ffi::Error malformed(const char* fault) {
  return ffi::Error::InvalidArgument(std::string("jaxcomplex: malformed region: ") + fault);
}

// Plans are cached for each thread: planning takes some microseconds, which a region in a loop
// would spend on every turn.
ffi::ErrorOr<std::shared_ptr<const Plan>> plan_for(const Encoding& encoding,
                                                   const std::vector<ffi::AnyBuffer>& buffers,
                                                   size_t operand_count) {
  constexpr size_t kMostPlans = 256;
  thread_local std::unordered_map<std::string, std::shared_ptr<const Plan>> plans;
  thread_local std::string key;
  const auto append = [](const auto* values, size_t count) {
    key.append(reinterpret_cast<const char*>(&count), sizeof count);
    if (count > 0) key.append(reinterpret_cast<const char*>(values), count * sizeof *values);
  };
  key.clear();
  append(&operand_count, 1);
  append(encoding.codes, encoding.length);
  append(encoding.op_names.data(), encoding.op_names.size());
  for (const ffi::AnyBuffer& buffer : buffers) {
    key.push_back(static_cast<char>(buffer.element_type()));
    append(buffer.dimensions().begin(), buffer.dimensions().size());
  }
  if (const auto known = plans.find(key); known != plans.end()) return known->second;

  std::vector<Array> operands, results;
  for (const ffi::AnyBuffer& buffer : buffers) {
    const Array array{element_of(buffer.element_type()),
                      {buffer.dimensions().begin(), buffer.dimensions().end()}};
    if (array.element.parts == 0) return ffi::Unexpected(malformed("an array has the wrong dtype"));
    (operands.size() < operand_count ? operands : results).push_back(array);
  }
  Program program{};
  if (const char* fault = decode(encoding, operands, results, program)) {
    return ffi::Unexpected(malformed(fault));
  }
  if (plans.size() == kMostPlans) plans.clear();
  return plans[key] = std::make_shared<const Plan>(make_plan(std::move(program)));
}

ffi::Future run(ffi::ThreadPool pool, ffi::RemainingArgs args, ffi::RemainingRets rets,
                ffi::Span<const int32_t> codes, std::string_view op_names) {
  thread_local std::vector<ffi::AnyBuffer> buffers;
  thread_local std::vector<Job::Buffer> operands, results;
  buffers.clear(), operands.clear(), results.clear();
  for (size_t i = 0; i < args.size(); ++i) {
    auto operand = args.get<ffi::AnyBuffer>(i);
    if (operand.has_error()) return finished(operand.error());
    buffers.push_back(*operand);
    operands.push_back({static_cast<char*>(operand->untyped_data()), operand->size_bytes()});
  }
  for (size_t i = 0; i < rets.size(); ++i) {
    auto result = rets.get<ffi::AnyBuffer>(i);
    if (result.has_error()) return finished(result.error());
    for (size_t j = 0; j < args.size(); ++j) {
      if (overlap(buffers[j], **result)) return finished(malformed("a result overlaps an operand"));
    }
    buffers.push_back(**result);
    results.push_back({static_cast<char*>((*result)->untyped_data()), (*result)->size_bytes()});
    prefer_huge_pages(results.back().data, results.back().bytes);
  }

  const auto plan = plan_for({codes.begin(), codes.size(), op_names}, buffers, args.size());
  if (plan.has_error()) return finished(plan.error());
  const std::shared_ptr<Job> job = Job::create(*plan, operands, results, pool.num_threads());
  if (!job)
    return finished({ffi::ErrorCode::kResourceExhausted, "jaxcomplex: no memory for a region"});
  return parallel_for(pool, job->task_count(), 1, [job](int64_t task, int64_t) { job->run(task); });
}

XLA_FFI_DEFINE_HANDLER(kHandler, run,
                       ffi::Ffi::Bind()
                           .Ctx<ffi::ThreadPool>()
                           .RemainingArgs()
                           .RemainingRets()
                           .Attr<ffi::Span<const int32_t>>("program")
                           .Attr<std::string_view>("ops"));

const Target kTargets[] = {{"jaxcomplex_region", kHandler}, {nullptr, nullptr}};

}  // namespace
}  // namespace jaxcomplex::regions

JAXCOMPLEX_EXPORT const jaxcomplex::Target* jaxcomplex_region_targets() {
  return jaxcomplex::regions::kTargets;
}
