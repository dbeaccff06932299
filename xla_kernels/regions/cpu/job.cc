#include "xla_kernels/regions/cpu/job.h"

#include <algorithm>
#include <cstring>
#include <new>

#include "xla_kernels/regions/cpu/interpreter.h"
#include "xla_kernels/regions/cpu/larger.h"
#include "xla_kernels/runtime/gradual_underflow.h"

namespace jaxcomplex::regions {
namespace {

// Adds the tasks' shares pairwise, and moves the total to the result.
template <class T>
void complete(const Sum& sum, const Geometry& geometry, char* const* arrays) {
  T* const shares = reinterpret_cast<T*>(arrays[sum.share.array] + sum.share.offset);
  const int64_t length = sum.share_bytes / static_cast<int64_t>(sizeof(T));
  for (int64_t gap = 1; gap < sum.share_count; gap *= 2) {
    for (int64_t first = 0; first + gap < sum.share_count; first += 2 * gap) {
      T *to = shares + first * length, *from = to + gap * length;
      if (sum.result.is_maximum) {
        for (int64_t i = 0; i < length; ++i) to[i] = larger(to[i], from[i]);
      } else {
        for (int64_t i = 0; i < length; ++i) to[i] += from[i];
      }
    }
  }
  int64_t index[kMaxRank] = {}, offset = sum.result.offset;
  const int parts = sum.result.element.parts;
  for (int64_t i = 0; i < length; i += parts) {
    std::copy_n(shares + i, parts, reinterpret_cast<T*>(arrays[sum.result.array] + offset));
    for (int axis = geometry.rank; axis-- > 0;) {
      const int64_t stride = sum.result.strides[axis];
      offset += stride;
      if (stride != 0 && ++index[axis] < geometry.sizes[axis]) break;
      offset -= stride * index[axis], index[axis] = 0;
    }
  }
}

}  // namespace

std::shared_ptr<Job> Job::create(std::shared_ptr<const Plan> plan,
                                 const std::vector<Buffer>& operands,
                                 const std::vector<Buffer>& results, int64_t workers) {
  auto job = std::make_shared<Job>();
  job->plan_ = std::move(plan);
  job->arrays_.reserve(operands.size() + results.size() + 1);
  for (const Buffer& operand : operands) job->arrays_.push_back(operand.data);
  for (const Buffer& result : results) {
    job->arrays_.push_back(result.data);
    if (job->plan_->is_empty && result.bytes > 0) std::memset(result.data, 0, result.bytes);
  }
  return job->plan_->is_empty || job->allocate(workers) ? job : nullptr;
}

bool Job::allocate(int64_t workers) {
  workspace_count_ = std::clamp<int64_t>(workers, 1, plan_->task_count);
  const int64_t bytes = workspace_count_ * plan_->workspace_bytes;
  memory_.reset(new (std::nothrow) char[bytes + plan_->share_bytes + 63]);
  if (!memory_) return false;

  workspaces_ = memory_.get() + (0 - reinterpret_cast<uintptr_t>(memory_.get())) % 64;
  // A malformed program could store a register that a guard has skipped. Clear them, so that it
  // cannot expose old memory.
  if (plan_->has_guards) std::memset(workspaces_, 0, bytes);
  arrays_.push_back(workspaces_ + bytes);
  return true;
}

void Job::run(int64_t task) {
#define JC_RUNNER(isa) isa::run_task,
  static constexpr void (*kRunners[])(const Task&) = {JAXCOMPLEX_FOR_EACH_ISA(JC_RUNNER)};
  // Arithmetic takes subnormals for zero, as XLA's does. Only the ops of the table do not.
  const GradualUnderflow restores_the_mode;
  const uint64_t gradual = GradualUnderflow::read(),
                 flushing = gradual | GradualUnderflow::kFlushBits;
  GradualUnderflow::write(flushing);

  int64_t own = 0;
  while (is_taken_[own].exchange(true)) own = (own + 1) % workspace_count_;
  const Command* commands = plan_->commands.data();
  kRunners[active_isa()]({&plan_->geometry, commands, commands + plan_->commands.size(),
                          plan_->views.data(), plan_->sums.data(), arrays_.data(), task,
                          workspaces_ + own * plan_->workspace_bytes, gradual, flushing,
                          GradualUnderflow::write});
  is_taken_[own] = false;

  if (++tasks_done_ < plan_->task_count) return;
  for (const Sum& sum : plan_->sums) {
    if (sum.share_count == 1) continue;
    (sum.result.element.part_bytes == 8 ? complete<double> : complete<float>)(sum, plan_->geometry,
                                                                              arrays_.data());
  }
}

}  // namespace jaxcomplex::regions
