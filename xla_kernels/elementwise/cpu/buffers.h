// Pointers to a range of an op's elements, in each of its operands and results.
#pragma once

#include <cstdint>
#include <cstring>

#include "xla_kernels/elementwise/call.h"
#include "xla_kernels/lanes/hot_lanes.h"
#include "xla_kernels/math/op.h"

namespace jaxcomplex::JC_TARGET {

template <class T>
struct Buffers {
  const void* operands[kMaxOperands];
  int64_t index_masks[kMaxOperands];  // all ones, or zero for a scalar spread over one HotLanes
  T* results[kMaxResults];            // null for slopes that are not wanted
};

template <class T>
JC_INLINE constexpr int size_of(Kind kind) {
  return static_cast<int>(is_integer(kind) ? sizeof(int32_t) : parts_of(kind) * sizeof(T));
}

// The same scratch array may hold integers or reals, so only memcpy avoids breaking the aliasing
// rules.
template <class T>
JC_INLINE T read(const void* array, int64_t index) {
  T x;
  memcpy(&x, static_cast<const T*>(JC_ALIGNED(array, sizeof(T))) + index, sizeof(T));
  return x;
}

template <class T>
JC_INLINE void write(void* array, int64_t index, T x) {
  memcpy(static_cast<T*>(JC_ALIGNED(array, sizeof(T))) + index, &x, sizeof(T));
}

// Offsets, gathers and scatters an op's Buffers, with the element sizes that its signature gives.
struct BufferLayout {
  Signature signature;

  JC_INLINE int results() const { return signature.values + signature.slopes; }

  // How many slopes there are, as far as the last that is wanted.
  template <class T>
  JC_INLINE int slopes_of(const Buffers<T>& buffers) const {
    int count = signature.slopes;
    while (count > 0 && !buffers.results[signature.values + count - 1]) --count;
    return count;
  }

  template <class T>
  JC_INLINE Buffers<T> advanced(Buffers<T> buffers, int64_t index) const {
    for (int k = 0; k < signature.operands; ++k) {
      buffers.operands[k] =
          static_cast<const char*>(buffers.operands[k]) +
          (index & buffers.index_masks[k]) * size_of<T>(signature.operand_kinds[k]);
    }
    for (int k = 0; k < results(); ++k) {
      if (buffers.results[k]) buffers.results[k] += index * parts_of(signature.value_kinds[k]);
    }
    return buffers;
  }

  // Copies the listed elements of one operand to `to`, converting reals to type Wider.
  template <class Wider, class T>
  JC_INLINE void gather(const Buffers<T>& buffers, int k, const int* indices, int count,
                        Wider* to) const {
    const Kind kind = signature.operand_kinds[k];
    const void* from = buffers.operands[k];
    for (int i = 0; i < count; ++i) {
      const int64_t index = indices[i] & buffers.index_masks[k];
      if (kind == kComplex) {
        to[2 * i] = read<T>(from, 2 * index), to[2 * i + 1] = read<T>(from, 2 * index + 1);
      } else if (kind == kReal) {
        to[i] = read<T>(from, index);
      } else {
        write(to, i, read<int32_t>(from, index));
      }
    }
  }

  // Copies the listed elements aside as type Wider, padded to whole lane types, calls
  // compute(copies, padded count), and copies the results back.
  template <class Wider, int kCapacity, class T, class Compute>
  JC_OUTLINE void aside(const Buffers<T>& buffers, const int* indices, int count,
                        Compute compute) const {
    constexpr int kWidth = HotLanes<Wider>::kWidth;
    static_assert(kCapacity % kWidth == 0, "the padding must fit");
    const int padded = (count + kWidth - 1) / kWidth * kWidth;
    Wider operands[kMaxOperands][2 * kCapacity], outputs[kMaxResults][2 * kCapacity];
    Buffers<Wider> copies{};
    for (int k = 0; k < signature.operands; ++k) {
      const Kind kind = signature.operand_kinds[k];
      gather(buffers, k, indices, count, operands[k]);
      for (int i = count * parts_of(kind); i < padded * parts_of(kind); ++i) {
        is_integer(kind) ? write(operands[k], i, static_cast<int32_t>(kFiller))
                         : write<Wider>(operands[k], i, kFiller);
      }
      copies.operands[k] = operands[k], copies.index_masks[k] = -1;
    }
    for (int k = 0; k < results(); ++k)
      copies.results[k] = buffers.results[k] ? outputs[k] : nullptr;
    compute(copies, padded);
    for (int k = 0; k < results(); ++k) {
      if (!buffers.results[k]) continue;
      for (int i = 0, parts = parts_of(signature.value_kinds[k]); i < count; ++i) {
        T* to = buffers.results[k] + indices[i] * parts;
        to[0] = static_cast<T>(outputs[k][i * parts]);
        if (parts == 2) to[1] = static_cast<T>(outputs[k][2 * i + 1]);
      }
    }
  }
};

}  // namespace jaxcomplex::JC_TARGET
