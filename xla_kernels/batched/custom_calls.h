// The batched jobs' custom calls, for both platforms: checking a call against its job's signature,
// and the table of handlers. See docs/formats.md.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "xla/ffi/api/ffi.h"
#include "xla_kernels/batched/call.h"
#include "xla_kernels/runtime/target_table.h"

namespace jaxcomplex::batched {

namespace ffi = xla::ffi;

// Each library defines these for its platform.
const JobRow& row_of(int job);
const ffi::Ffi* bind(int job);

using Buffers = std::vector<ffi::AnyBuffer>;

// How an error message begins.
inline std::string subject(const JobRow& row) { return std::string("jaxcomplex: ") + row.name; }

// The operands, then the results.
inline Buffers buffers_of(const ffi::RemainingArgs& operands, const ffi::RemainingRets& results) {
  Buffers buffers;
  for (size_t k = 0; k < operands.size(); ++k) buffers.push_back(*operands.get<ffi::AnyBuffer>(k));
  for (size_t k = 0; k < results.size(); ++k) buffers.push_back(**results.get<ffi::AnyBuffer>(k));
  return buffers;
}

// Matches each buffer's type and last axes to the signature, and returns the batch's rank.
inline std::optional<size_t> read_items(std::string_view signature, const Buffers& buffers,
                                        BatchedCall& call) {
  std::fill(std::begin(call.sizes.of), std::end(call.sizes.of), -1);
  std::optional<size_t> batch_rank;
  size_t k = 0;
  while (!signature.empty()) {
    const std::string_view array = signature.substr(0, signature.find(' '));
    signature.remove_prefix(std::min(array.size() + 1, signature.size()));
    if (array == "->") {
      if (static_cast<int>(k) != call.operands) return {};
      continue;
    }
    if (k == buffers.size()) return {};
    const ffi::DataType type = buffers[k].element_type();
    if (k == 0) call.is_double = type == ffi::C128 || type == ffi::F64;
    const bool is_complex = array[0] == 'c';
    const ffi::DataType types[2][2] = {{ffi::F32, ffi::F64}, {ffi::C64, ffi::C128}};
    const auto shape = buffers[k].dimensions();
    const std::string_view axes = array.substr(2);
    if (type != types[is_complex][call.is_double] || shape.size() < axes.size()) return {};
    const size_t rank = shape.size() - axes.size();
    if (rank != batch_rank.value_or(rank)) return {};
    batch_rank = rank;
    call.arrays[k] = {buffers[k].untyped_data(), is_complex ? 2 : 1, 0};
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      int64_t one = 1, &size = axes[axis] == '1' ? one : call.sizes.of[axes[axis] - 'a'];
      if (size < 0) size = shape[rank + axis];
      if (size != shape[rank + axis]) return {};
      call.arrays[k].item_reals *= size;
    }
    ++k;
  }
  return k == buffers.size() ? batch_rank : std::nullopt;
}

// Notes along which axes each operand repeats. Neighbouring axes that are alike in that become one.
inline bool read_batch(size_t rank, const Buffers& buffers, BatchedCall& call) {
  const uint32_t every_operand = (1u << call.operands) - 1;
  uint32_t repeating_before = 0;
  call.count = 1;
  for (size_t axis = rank; axis-- > 0;) {
    const int64_t length = buffers.back().dimensions()[axis];
    uint32_t repeating = 0;  // a bit for each array
    for (size_t k = 0; k < buffers.size(); ++k) {
      const int64_t own = buffers[k].dimensions()[axis];
      if (own != length && own != 1) return false;
      repeating |= (own != length) << k;
    }
    // A result has every item, and so does some operand.
    if (repeating >= every_operand) return false;
    if (length == 1) continue;
    if (call.axes == 0 || repeating != repeating_before) {
      if (call.axes == kMaxBatchAxes) return false;
      for (int k = 0; k < call.operands; ++k) {
        call.arrays[k].repeats |= (repeating >> k & 1) << call.axes;
      }
      call.lengths[call.axes++] = 1;
    }
    call.lengths[call.axes - 1] *= length, call.count *= length, repeating_before = repeating;
  }
  return true;
}

inline ffi::ErrorOr<BatchedCall> read_call(const JobRow& row, const Buffers& buffers,
                                           size_t operands, const ffi::Dictionary& attributes) {
  BatchedCall call{};
  call.variant = row.variant, call.operands = static_cast<int>(operands);
  if (attributes.contains("options")) {
    const auto options = attributes.get<int64_t>("options");
    if (options.has_error()) return ffi::Unexpected(options.error());
    call.options = *options;
  }
  const auto refusal = [&](const std::string& cause) {
    return ffi::Unexpected(ffi::Error::InvalidArgument(subject(row) + cause));
  };
  const auto rank = read_items(row.signature, buffers, call);
  if (!rank) {
    return refusal(std::string(" needs arrays of one precision, whose items fit the signature ") +
                   row.signature);
  }
  if (!row.accepts(call.sizes)) return refusal(" cannot take items of this size");
  if (!read_batch(*rank, buffers, call)) {
    return refusal(" needs operands whose batches broadcast to that of its results");
  }
  return call;
}

template <int kJob>
XLA_FFI_Error* handler(XLA_FFI_CallFrame* frame) {
  static const ffi::Ffi* bound = bind(kJob);
  return bound->Call(frame);
}

template <int... kJob>
std::vector<Target> targets_among(std::integer_sequence<int, kJob...>) {
  XLA_FFI_Handler* const handlers[] = {handler<kJob>...};
  std::vector<Target> targets;
  for (int job = 0; row_of(job).name; ++job) targets.push_back({row_of(job).name, handlers[job]});
  targets.push_back({nullptr, nullptr});
  return targets;
}

inline const Target* targets() {
  static const auto table = targets_among(std::make_integer_sequence<int, kMaxJobs>{});
  return table.data();
}

}  // namespace jaxcomplex::batched
