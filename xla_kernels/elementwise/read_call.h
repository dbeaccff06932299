// Reads and checks the buffers and attributes of an elementwise custom call. A serialised program
// gets here without passing through Python, so all that a kernel relies on is checked.
#pragma once

#include <string>
#include <string_view>

#include "xla/ffi/api/ffi.h"
#include "xla_kernels/elementwise/broadcast.h"
#include "xla_kernels/elementwise/op_table.h"
#include "xla_kernels/runtime/overlap.h"

namespace jaxcomplex {

// The index for `jaxcomplex_elementwise`, the custom call that takes its op's name as an attribute
// and broadcasts its operands.
constexpr int kAnyOp = kOpCount;

struct CheckedCall {
  int op;
  ElementwiseCall call;
  Broadcast broadcast;
  // Not zero for an operand that overlaps a result other than in place. The handler copies it.
  size_t bytes_to_copy[kMaxOperands];
};

class CallReader {
 public:
  CallReader(xla::ffi::RemainingArgs args, xla::ffi::RemainingRets rets)
      : args_(args), rets_(rets) {}

  template <class SignatureOf>
  xla::ffi::ErrorOr<CheckedCall> read(int op, xla::ffi::Dictionary attributes,
                                      SignatureOf signature_of) && {
    checked_.op = op;
    Fault fault = op == kAnyOp             ? read_attributes(attributes)
                  : attributes.size() == 0 ? nullptr
                                           : "this call takes no attributes";
    if (!fault) {
      const Signature& signature = signature_of(checked_.op);
      if (op != kAnyOp && rets_.size() > static_cast<size_t>(signature.values)) {
        slopes_ = (1 << signature.slopes) - 1;
      }
      fault = read_buffers(signature);
    }
    if (!fault) fault = op == kAnyOp ? read_shapes() : check_counts();
    if (!fault) return std::move(checked_);
    return xla::ffi::Unexpected(
        xla::ffi::Error::InvalidArgument(std::string("jaxcomplex: ") + fault));
  }

 private:
  using Fault = const char*;  // null if there is none
  using Buffer = xla::ffi::AnyBuffer;

  Fault read_attributes(xla::ffi::Dictionary attributes) {
    const auto name = attributes.get<std::string_view>("op");
    const auto slopes = attributes.get<int64_t>("slopes");
    const auto copies = attributes.get<int64_t>("copies");
    if (attributes.size() != 3 || name.has_error() || slopes.has_error() || copies.has_error()) {
      return "the attributes must be the string op, and the 64-bit integers slopes and copies";
    }
#define JC_NAME(name, F) #name,
    static constexpr std::string_view kNames[] = {JAXCOMPLEX_FOR_EACH_OP(JC_NAME)};
#undef JC_NAME
    for (checked_.op = 0; kNames[checked_.op] != *name;) {
      if (++checked_.op == kOpCount) return "no op has this name; it may need a later jaxcomplex";
    }
    slopes_ = *slopes, copies_ = *copies;
    return copies_ < 1 ? "copies must be at least 1" : nullptr;
  }

  Fault read_buffers(const Signature& signature) {
    namespace ffi = xla::ffi;
    if (slopes_ < 0 || slopes_ >> signature.slopes) return "the op has no such slopes";
    int places[kMaxResults];  // in `call.results`
    size_t results = 0;
    for (int k = 0; k < signature.values + signature.slopes; ++k) {
      if (k < signature.values || (slopes_ >> (k - signature.values) & 1)) places[results++] = k;
    }
    if (args_.size() != static_cast<size_t>(signature.operands) || rets_.size() != results) {
      return "wrong number of operands or results for this op";
    }

    ElementwiseCall& call = checked_.call;
    call.with_slopes = slopes_ != 0;
    for (size_t i = 0; i < results; ++i) {
      if (rets_.get<Buffer>(i).has_error()) return "a result is not an array";
      const Buffer buffer = result(i);
      const ffi::DataType type = buffer.element_type();
      if (i == 0) {
        call.count = count_of(buffer);
        call.is_double = type == ffi::F64 || type == ffi::C128;
      }
      if (type != data_type(signature.value_kinds[places[i]]))
        return "a result has the wrong dtype";
      if (count_of(buffer) != call.count) return "the results differ in size";
      call.results[places[i]] = buffer.untyped_data();
      checked_.broadcast.result_bytes[places[i]] = static_cast<int>(ffi::ByteWidth(type));
    }
    for (int k = 0; k < signature.operands; ++k) {
      if (args_.get<Buffer>(k).has_error()) return "an operand is not an array";
      const Buffer buffer = operand(k);
      const ffi::DataType type = buffer.element_type();
      if (type != data_type(signature.operand_kinds[k])) return "an operand has the wrong dtype";
      const bool is_full = count_of(buffer) == call.count;
      call.operands[k] = buffer.untyped_data();
      call.is_scalar[k] = !is_full;  // unless the call turns out not to be flat
      checked_.broadcast.operand_bytes[k] = static_cast<int>(ffi::ByteWidth(type));
      for (size_t i = 0; i < results; ++i) {
        const bool in_place = is_full && call.operands[k] == call.results[places[i]] &&
                              buffer.size_bytes() == result(i).size_bytes();
        if (!in_place && overlap(buffer, result(i)))
          checked_.bytes_to_copy[k] = buffer.size_bytes();
      }
    }
    return nullptr;
  }

  Fault check_counts() const {
    for (size_t k = 0; k < args_.size(); ++k) {
      if (checked_.call.is_scalar[k] && count_of(operand(k)) != 1)
        return "an operand is neither a scalar nor the result's size";
    }
    return nullptr;
  }

  Fault read_shapes() {
    const auto shape = result(0).dimensions();
    for (size_t i = 1; i < rets_.size(); ++i) {
      if (!(result(i).dimensions() == shape)) return "the results differ in shape";
    }
    Broadcast& broadcast = checked_.broadcast;
    int64_t strides[kMaxOperands];
    for (size_t k = 0; k < args_.size(); ++k) {
      const size_t rank = operand(k).dimensions().size();
      if (rank != 0 && rank != shape.size())
        return "an operand is neither a scalar nor of the result's rank";
      strides[k] = broadcast.operand_bytes[k];
    }
    for (size_t a = shape.size(); a-- > 0;) {
      Broadcast::Axis axis{shape[a], {}};
      bool is_spanned = false;
      for (size_t k = 0; k < args_.size(); ++k) {
        const auto own = operand(k).dimensions();
        const int64_t length = own.size() == 0 ? 1 : own[a];
        if (length == axis.length) {
          axis.strides[k] = strides[k], is_spanned = true;
        } else if (length != 1 && (length == 0 || length > copies_ || length > axis.length)) {
          return "an operand's shape does not broadcast to the result's";
        }
        strides[k] *= length;
      }
      if (!is_spanned) return "an axis of the result is not that of any operand";
      broadcast.add_outer(axis);
    }
    if (checked_.call.count == 0 || broadcast.axes.size() == 1) broadcast.axes.clear();
    return broadcast.axes.size() > kMaxAxes ? "the operands repeat along too many axes" : nullptr;
  }

  xla::ffi::DataType data_type(Kind kind) const {
    namespace ffi = xla::ffi;
    const bool is_double = checked_.call.is_double;
    if (kind == kComplex) return is_double ? ffi::C128 : ffi::C64;
    return kind != kReal ? ffi::S32 : is_double ? ffi::F64 : ffi::F32;
  }

  static int64_t count_of(const Buffer& buffer) {
    return static_cast<int64_t>(buffer.element_count());
  }
  Buffer operand(size_t k) const { return *args_.get<Buffer>(k); }
  Buffer result(size_t i) const { return **rets_.get<Buffer>(i); }

  const xla::ffi::RemainingArgs args_;
  const xla::ffi::RemainingRets rets_;
  int64_t slopes_ = 0;  // a bit for each that is wanted
  int64_t copies_ = 1;  // the greatest length of an axis along which an operand repeats
  CheckedCall checked_{};
};

}  // namespace jaxcomplex
