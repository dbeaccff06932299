// Runs an elementwise op on registers. It calls the op's own compiled loops, so the bits are the
// op's.
#pragma once

#include "xla_kernels/elementwise/cpu/run.h"
#include "xla_kernels/elementwise/op_table.h"
#include "xla_kernels/lanes/hot_lanes.h"
#include "xla_kernels/regions/cpu/transfers.h"

namespace jaxcomplex::JC_TARGET::interpreter {

// An op's operands and results, in the layout that it takes.
template <class T>
class Call {
 public:
  JC_INLINE Call(const Frame& frame, int points)
      : frame_(frame), points_(points), padded_((points + kWidth - 1) / kWidth * kWidth) {
    call_.count = padded_, call_.is_double = sizeof(T) == 8;
  }

  // `slopes` has a bit for each that is wanted.
  JC_OUTLINE void run(int op, const Slot* inputs, int slopes) {
    const Signature& signature = signature_of(op);
    for (int k = 0; k < signature.operands; ++k) {
      const Kind kind = signature.operand_kinds[k];
      if (kind == kComplex) {
        pass_pairs(k, inputs[0], inputs[1]);
      } else if (kind == kReal) {
        pass_unpaired(k, inputs[0], T{0.5});
      } else {
        pass_unpaired(k, inputs[0], int32_t{1});
      }
      inputs += kind == kComplex ? 2 : 1;
    }
    call_.with_slopes = slopes != 0;
    for (int k = 0; k < signature.values + signature.slopes; ++k) {
      if (k < signature.values || slopes >> (k - signature.values) & 1)
        call_.results[k] = results_[k];
    }
    frame_.given.set_mode(frame_.given.gradual);
    JC_TARGET::run_elementwise(op, call_, 0, padded_);
    frame_.given.set_mode(frame_.given.flushing);
  }

  JC_INLINE T* result(int k) { return results_[k]; }

 private:
  // The count is padded to whole HotLanes, on which the loops are quickest. The padding's value is
  // ordinary for every op.
  static constexpr int kWidth = HotLanes<T>::kWidth, kRoom = 2 * (kTilePoints<T> + 64);

  JC_INLINE void pass_pairs(int k, Slot re, Slot im) {
    using V = Lanes<T>;
    const T *x = frame_.at<T>(re), *y = frame_.at<T>(im);
    const int x_mask = -re.varies, y_mask = -im.varies, count = x_mask | y_mask ? points_ : 1;
    T* const pairs = operands_[k];
    for (int i = 0; i < count; i += V::kWidth) {
      V::store_pairs(pairs + 2 * i, V::load(x + (i & x_mask)), V::load(y + (i & y_mask)));
    }
    fill(pairs + 2 * points_, 2 * (padded_ - points_), bit_cast<BitsOf<T>>(T{0.5}));
    call_.operands[k] = pairs, call_.is_scalar[k] = !(x_mask | y_mask);
  }

  template <class U>
  JC_INLINE void pass_unpaired(int k, Slot x, U padding) {
    call_.operands[k] = frame_.at<U>(x), call_.is_scalar[k] = !x.varies;
    if (!x.varies || padded_ == points_) return;
    call_.operands[k] = memcpy(operands_[k], frame_.at<U>(x), points_ * sizeof(U));
    for (int i = points_; i < padded_; ++i) put(operands_[k], i, padding);
  }

  const Frame& frame_;
  const int points_, padded_;
  ElementwiseCall call_{};
  alignas(64) T operands_[kMaxOperands][kRoom], results_[kMaxResults][kRoom];
};

// Whether none of these bits is set anywhere. A comparison would take subnormals for zero.
template <class T>
JC_OUTLINE bool lacks_bits(const Frame& frame, Slot place, BitsOf<T> bits) {
  using V = Lanes<T>;
  const T* x = frame.at<T>(place);
  if (get<BitsOf<T>>(x) & bits) return false;
  const int count = frame.length<T>(place);
  typename V::Bits any{};
  int i = 0;
  for (; i + V::kWidth <= count; i += V::kWidth) any |= V::load(x + i).bits();
  for (; i < count; ++i) any |= get<BitsOf<T>>(x, i);
  return all(V::of_bits((any & bits) + V(1).bits()) == V(1));
}

template <class T>
JC_OUTLINE void call(const Command& command, const Frame& frame) {
  int op = static_cast<int>(command.argument);
  const Slot* inputs = command.inputs;
  // exp(iy) is the commonest call of all, and cis gives its bits in half the time.
  if (op == kExp && lacks_bits<T>(frame, inputs[0], ~Lanes<T>::kSignBit)) op = kCis, ++inputs;

  const Signature& signature = signature_of(op);
  int slopes = 0;
  for (int i = 0; i < 2 * signature.slopes; ++i) {
    slopes |= (command.outputs[command.output_count - 2 * signature.slopes + i].offset >= 0)
              << i / 2;
  }
  Call<T> call(frame, frame.points());
  call.run(op, inputs, slopes);

  alignas(64) T unread[kTilePoints<T>];
  const Slot* output = command.outputs;
  for (int k = 0; k < signature.values + signature.slopes; ++k) {
    const int parts = signature.value_kinds[k] == kComplex ? 2 : 1;
    T* targets[2] = {};
    bool is_read = false;
    for (int i = 0; i < parts; ++i, ++output) {
      is_read |= output->offset >= 0;
      targets[i] = output->offset >= 0 ? frame.at<T>(*output) : unread;
    }
    const int64_t stride = parts * sizeof(T);
    char* const result = reinterpret_cast<char*>(call.result(k));
    if (is_read) read_block<T>({result, 1, frame.points(), 0, stride}, targets[0], targets[1]);
  }
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
