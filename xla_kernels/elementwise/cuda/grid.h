// How many threads a call gets.
#pragma once

#include <cstdint>

#include "xla_kernels/lanes/target.h"

namespace jaxcomplex::JC_TARGET {

constexpr int kThreadsPerBlock = 256;

// One thread for each element until the device is full, and then up to 32 elements a thread. The
// cold launch reads one value for each thread, so fewer threads make it quicker.
JC_INLINE int64_t block_count(int64_t elements) {
  constexpr int64_t kFull = 2048, kLimit = 0x7fffffff;
  const int64_t singly = (elements + kThreadsPerBlock - 1) / kThreadsPerBlock;
  if (singly <= kFull) return singly;
  return singly / 32 < kFull ? kFull : singly / 32 < kLimit ? singly / 32 : kLimit;
}

}  // namespace jaxcomplex::JC_TARGET
