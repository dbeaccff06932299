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

struct Layout {
  size_t rank;        // of the batch
  uint32_t stepping;  // a bit for each array that runs along the stepped axis
};

// Matches each buffer's type and last axes to the signature.
inline std::optional<Layout> read_items(std::string_view signature, const Buffers& buffers,
                                        BatchedCall& call) {
  std::fill(std::begin(call.sizes.of), std::end(call.sizes.of), -1);
  std::optional<size_t> batch_rank;
  size_t k = 0;
  uint32_t stepping = 0;
  bool has_complex = false;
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
    const bool is_free = array[0] == 'x', is_operand = static_cast<int>(k) < call.operands;
    const bool is_complex = !is_free     ? array[0] == 'c'
                            : is_operand ? type == ffi::C64 || type == ffi::C128
                                         : has_complex;
    has_complex |= is_complex, stepping |= (array[1] == '~') << k;
    const ffi::DataType types[2][2] = {{ffi::F32, ffi::F64}, {ffi::C64, ffi::C128}};
    const auto shape = buffers[k].dimensions();
    const std::string_view axes = array.substr(2);
    if (type != types[is_complex][call.is_double] || shape.size() < axes.size()) return {};
    const size_t rank = shape.size() - axes.size();
    if (rank != batch_rank.value_or(rank)) return {};
    batch_rank = rank;
    call.arrays[k] = {buffers[k].untyped_data(), is_complex ? 2 : 1, {}, 0};
    for (size_t axis = 0; axis < axes.size(); ++axis) {
      int64_t one = 1, &size = axes[axis] == '1' ? one : call.sizes.of[axes[axis] - 'a'];
      if (size < 0) size = shape[rank + axis];
      if (size != shape[rank + axis]) return {};
      call.arrays[k].item_reals *= size;
    }
    ++k;
  }
  if (k != buffers.size()) return {};
  return Layout{*batch_rank, stepping};
}

// The length that the arrays broadcast to along an axis, or -1. A result has all of it, and so does
// some operand. Only the arrays in `running` may have more than one item there.
inline int64_t common_length(const Buffers& buffers, size_t operands, size_t axis,
                             uint32_t running) {
  int64_t length = 1;
  for (size_t k = 0; k < operands && length == 1; ++k) length = buffers[k].dimensions()[axis];
  for (size_t k = 0; k < buffers.size(); ++k) {
    const int64_t own = buffers[k].dimensions()[axis];
    if (own != (running >> k & 1 ? length : 1) && (own != 1 || k >= operands)) return -1;
  }
  return length;
}

// Finds each array's strides. Neighbouring axes become one where those allow.
inline bool read_batch(const Layout& layout, size_t stepped_axis, const Buffers& buffers,
                       BatchedCall& call) {
  int64_t spans[kMaxJobArrays];  // of the axes so far
  for (size_t k = 0; k < buffers.size(); ++k) spans[k] = call.arrays[k].item_reals;
  call.count = call.length = 1;
  for (size_t axis = layout.rank; axis-- > 0;) {
    const bool is_stepped = axis == stepped_axis;
    const int64_t length =
        common_length(buffers, call.operands, axis, is_stepped ? layout.stepping : ~0u);
    if (length < 0) return false;
    if (length == 1) continue;
    int64_t strides[kMaxJobArrays];
    bool merges = call.axes > 0;
    for (size_t k = 0; k < buffers.size(); ++k) {
      const int64_t own = buffers[k].dimensions()[axis];
      strides[k] = own == 1 ? 0 : spans[k], spans[k] *= own;
      merges = merges &&
               strides[k] == call.arrays[k].strides[call.axes - 1] * call.lengths[call.axes - 1];
    }
    if (is_stepped) {
      for (size_t k = 0; k < buffers.size(); ++k) call.arrays[k].step = strides[k];
      call.length = length;
      continue;
    }
    if (!merges) {
      if (call.axes == kMaxBatchAxes) return false;
      for (size_t k = 0; k < buffers.size(); ++k) call.arrays[k].strides[call.axes] = strides[k];
      call.lengths[call.axes++] = 1;
    }
    call.lengths[call.axes - 1] *= length, call.count *= length;
  }
  if (call.axes == 0) call.lengths[call.axes++] = 1;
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
  const auto layout = read_items(row.signature, buffers, call);
  if (!layout) {
    return refusal(std::string(" needs arrays of one precision, whose items fit the signature ") +
                   row.signature);
  }
  if (!row.accepts(call.sizes)) return refusal(" cannot take items of this size");
  size_t stepped_axis = layout->rank;  // none
  if (layout->stepping) {
    const auto axis = attributes.get<int64_t>("axis");
    if (axis.has_error() || *axis >= 0 || *axis < -static_cast<int64_t>(layout->rank)) {
      return refusal(" needs an axis of the batch, counted back from its end");
    }
    stepped_axis += *axis;
  }
  if (!read_batch(*layout, stepped_axis, buffers, call)) {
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
