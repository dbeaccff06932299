// Runs a call whose operands repeat, as a series of flat calls.
//
// Each flat call takes a whole number of *stretches* of kStretch elements, whatever the rows'
// length, so that only the last ends in a partly filled register. An operand that is dense or
// constant over a call is read where it lies. Any other is gathered into a buffer that stays in L1.
#pragma once

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "xla_kernels/elementwise/broadcast.h"
#include "xla_kernels/elementwise/cpu/run.h"

namespace jaxcomplex {

// Reads one operand, in the order of the results' elements.
class OperandReader {
 public:
  static constexpr int kStretch = 768;  // a multiple of every HotLanes' width

  void open(const ElementwiseCall& call, const Broadcast& broadcast, int k) {
    data_ = static_cast<const char*>(call.operands[k]), bytes_ = broadcast.operand_bytes[k];
    // Merge the axes again for this operand alone, which may join more of them.
    for (const Broadcast::Axis& axis : broadcast.axes) {
      own_.add_outer({axis.length, {axis.strides[k]}});
    }
    const auto& axes = own_.axes;
    while (swept_ + 1 < axes.size() && block_ * axes[swept_].length <= kMaxBlock) {
      block_ *= static_cast<int>(axes[swept_++].length);
    }
    if (block_ > 1) tabulate_offsets();
  }

  // How many elements from `first` on are dense or constant.
  int64_t plain_length(int64_t first) const { return block_ > 1 ? 0 : run_at(first).length; }

  struct Span {
    const void* data;
    bool is_scalar;
  };

  // `count` is at most a stretch, or else at most `plain_length(first)`.
  Span read(int64_t first, int64_t count) {
    const int skipped = static_cast<int>(first % block_);
    first -= skipped, count += skipped;
    const Run run = run_at(first);
    if (block_ == 1 && run.length >= count) return {run.start, own_.axes[0].strides[0] == 0};

    // A short row that repeats is gathered only once.
    const bool is_one_run = run.length >= count;
    if (!is_one_run || run.start != held_.start || count > held_.length) {
      bytes_ == 16  ? gather<16>(run, first, count)
      : bytes_ == 8 ? gather<8>(run, first, count)
                    : gather<4>(run, first, count);
      held_ = {run.start, is_one_run ? count : 0};
    }
    return {buffer_ + skipped * bytes_, false};
  }

 private:
  // Short inner axes form a *block*, whose offsets come from a table. A *run* is a series of blocks
  // along the next axis. Finding a run's start takes divisions, and blocks make it long enough to
  // repay them.
  static constexpr int kMaxBlock = 64, kCapacity = kStretch + kMaxBlock;

  struct Run {
    const char* start;
    int64_t length;
  };

  // `first` is the first element of a block.
  Run run_at(int64_t first) const {
    const auto& axes = own_.axes;
    int64_t index = first / block_;
    Run run{data_, (axes[swept_].length - index % axes[swept_].length) * block_};
    for (size_t a = swept_; a < axes.size(); index /= axes[a++].length) {
      run.start += index % axes[a].length * axes[a].strides[0];
    }
    return run;
  }

  void tabulate_offsets() {
    offsets_[0] = 0;
    int64_t filled = 1;
    for (size_t a = 0; a <= swept_; ++a) {
      const int64_t end = std::min<int64_t>(filled * own_.axes[a].length, kCapacity);
      // Each pass doubles the rows that are known.
      for (int64_t shift = own_.axes[a].strides[0]; filled < end; shift *= 2) {
        const int64_t added = std::min(filled, end - filled);
        for (int64_t i = 0; i < added; ++i) offsets_[filled + i] = offsets_[i] + shift;
        filled += added;
      }
    }
  }

  template <int kBytes>
  void gather(Run run, int64_t first, int64_t count) {
    const bool repeats = own_.axes[0].strides[0] == 0;
    const int row_bytes = block_ * kBytes;
    for (char* to = buffer_;; run = run_at(first)) {
      const int64_t length = std::min(run.length, count);
      if (swept_ == 1 && repeats && row_bytes <= kMaxSpread) {  // a column beside short rows
        row_bytes <= 16   ? spread_rows<kBytes, 16>(to, run.start, length)
        : row_bytes <= 32 ? spread_rows<kBytes, 32>(to, run.start, length)
                          : spread_rows<kBytes, kMaxSpread>(to, run.start, length);
      } else if (swept_ == 1 && repeats) {
        const char* element = run.start;
        for (int64_t i = 0; i < length; i += block_, element += own_.axes[1].strides[0]) {
          fill<kBytes>(to + i * kBytes, element, std::min<int64_t>(block_, length - i));
        }
      } else if (swept_ > 0) {
        JC_UNROLL
        for (int64_t i = 0; i < length; ++i) {
          std::memcpy(to + i * kBytes, run.start + offsets_[i], kBytes);
        }
      } else if (repeats) {
        fill<kBytes>(to, run.start, length);
      } else {
        std::memcpy(to, run.start, length * kBytes);
      }
      to += length * kBytes, first += length, count -= length;
      if (count == 0) return;
    }
  }

  // These three write whole registers, and so up to kMaxSpread bytes past the end.
  static constexpr int kMaxSpread = 64;

  template <int kBytes, int kSpread>
  static JC_INLINE void spread(char* to, const char* element) {
    using Unsigned = std::conditional_t<kBytes == 4, uint32_t, uint64_t>;
    constexpr int kCount = 16 / sizeof(Unsigned);
    Unsigned pattern[kCount];
    JC_UNROLL
    for (int i = 0; i < kCount; ++i) {
      std::memcpy(pattern + i, element + i * sizeof(Unsigned) % kBytes, sizeof(Unsigned));
    }
    JC_UNROLL
    for (int i = 0; i < kSpread; i += 16) std::memcpy(to + i, pattern, 16);
  }

  template <int kBytes, int kSpread>
  void spread_rows(char* to, const char* element, int64_t length) const {
    const int64_t row_bytes = block_ * kBytes, step = own_.axes[1].strides[0];
    const int64_t rows = (length + block_ - 1) / block_;
    JC_UNROLL
    for (int64_t i = 0; i < rows; ++i)
      spread<kBytes, kSpread>(to + i * row_bytes, element + i * step);
  }

  template <int kBytes>
  static void fill(char* to, const char* element, int64_t length) {
    char copy[kBytes];  // which the stores cannot alias
    std::memcpy(copy, element, kBytes);
    for (const char* end = to + length * kBytes; to < end; to += kMaxSpread) {
      spread<kBytes, kMaxSpread>(to, copy);
    }
  }

  const char* data_ = nullptr;
  int bytes_ = 0;
  Broadcast own_{};   // as its first and only operand
  size_t swept_ = 0;  // the axis along which runs go
  int block_ = 1;
  Run held_{};  // what the buffer holds
  int64_t offsets_[kCapacity];
  alignas(64) char buffer_[kCapacity * 16 + kMaxSpread];
};

// Computes elements [begin, end). The caller turns subnormals on.
inline void run_broadcast(int op, const ElementwiseCall& call, const Broadcast& broadcast,
                          int64_t begin, int64_t end) {
  if (broadcast.axes.empty()) return run_elementwise(op, call, begin, end);

  constexpr int64_t kStretch = OperandReader::kStretch;
  const int operands = scalar::signature_of(op).operands;
  OperandReader readers[kMaxOperands];
  for (int k = 0; k < operands; ++k) readers[k].open(call, broadcast, k);

  ElementwiseCall part = call;
  for (int64_t first = begin; first < end; first += part.count) {
    int64_t plain = end - first;
    for (int k = 0; k < operands; ++k) plain = std::min(plain, readers[k].plain_length(first));
    part.count = std::min(std::max(plain - plain % kStretch, kStretch), end - first);
    for (int k = 0; k < operands; ++k) {
      const OperandReader::Span span = readers[k].read(first, part.count);
      part.operands[k] = span.data, part.is_scalar[k] = span.is_scalar;
    }
    for (int k = 0; k < kMaxResults; ++k) {
      part.results[k] = static_cast<char*>(call.results[k]) + first * broadcast.result_bytes[k];
    }
    run_elementwise(op, part, 0, part.count);
  }
}

}  // namespace jaxcomplex
