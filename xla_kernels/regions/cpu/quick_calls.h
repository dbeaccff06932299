// Runs a formula of math/quick.h on registers, and the op itself where that is not ordinary.
#pragma once

#include <utility>

#include "xla_kernels/math/quick.h"
#include "xla_kernels/regions/cpu/calls.h"

namespace jaxcomplex::JC_TARGET::interpreter {

// Computes the points from `start` to `end`. Without the op's `exact` results for those, it stops
// at the first that needs them, and returns where.
template <class F, class T, size_t... k>
JC_OUTLINE int quick_sweep(const Command& command, const Frame& frame, int start, int end,
                           const T* exact, std::index_sequence<k...>) {
  using V = ChunkLanes<T>;
  const T* const inputs[] = {frame.at<T>(command.inputs[k])...};
  // An input that does not vary is one chunk. Each place is read before a result replaces it.
  const int masks[] = {(-command.inputs[k].varies | (kChunk<T> - 1))...};
  T *const re = frame.at<T>(command.outputs[0]), *const im = frame.at<T>(command.outputs[1]);
  for (int i = start; i < end; i += V::kWidth) {
    const V x[] = {V::load(inputs[k] + (i & masks[k]))...};
    const MaskOf<V> ordinary = F::ordinary(x[k]...);
    auto result = F::evaluate(x[k]...);
    constexpr bool kIsReal = std::is_same_v<decltype(result), V>;
    if (JC_UNLIKELY(!all(ordinary))) {
      if (!exact) return i;
      decltype(result) own;
      if constexpr (kIsReal) {
        own = V::load(exact + i - start);
      } else {
        V::load_pairs(exact + 2 * (i - start), own.re, own.im);
      }
      result = select(ordinary, result, own);
    }
    if constexpr (kIsReal) {
      result.store(re + i);
    } else {
      result.re.store(re + i), result.im.store(im + i);
    }
  }
  return end;
}

template <class F, class T, size_t kInputs>
JC_INLINE void quick_call(const Command& command, const Frame& frame, int op) {
  // The op runs on one chunk for a lone point, such as a pole on the diagonal. If the next chunk
  // needs it too, it runs on enough points to repay the call.
  constexpr int kStretch = 192;
  constexpr auto kEach = std::make_index_sequence<kInputs>{};
  const int length = frame.length<T>(command.outputs[0]);
  for (int i = 0, mended_to = -1;
       (i = quick_sweep<F, T>(command, frame, i, length, nullptr, kEach)) < length; mended_to = i) {
    const int most = i == mended_to ? kStretch : kChunk<T>;
    const int count = length - i < most ? length - i : most;
    Slot rest[kInputs];
    for (size_t k = 0; k < kInputs; ++k) {
      rest[k] = command.inputs[k];
      rest[k].offset += rest[k].varies * i * static_cast<int64_t>(sizeof(T));
    }
    Call<T> call(frame, count);
    call.run(op, rest, 0);
    i = quick_sweep<F, T>(command, frame, i, i + count, call.result(0), kEach);
  }
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
