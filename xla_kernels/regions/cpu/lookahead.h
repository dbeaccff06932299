// A tile is loaded all at once, and memory would then idle while it is computed. So between
// commands, this prefetches a few cache lines of the next tile of each large array.
#pragma once

#include "xla_kernels/regions/cpu/transfers.h"

namespace jaxcomplex::JC_TARGET::interpreter {

class Lookahead {
 public:
  JC_INLINE Lookahead(const Frame& frame, const Task& task) {
    const Geometry& g = frame.geometry;
    int64_t points = 1;
    for (int axis = 0; axis < g.rank; ++axis) points *= g.sizes[axis];
    if (points < kFewestPoints) return;
    for (const Command* command = task.first_command; command != task.last_command; ++command) {
      if (command->opcode != Opcode::kLoad && command->opcode != Opcode::kStore) continue;
      const View& view = task.views[command->argument];
      const int size = view.element.part_bytes * view.element.parts;
      bool streams = view.strides[g.column_axis] == size && count_ < kMostArrays;
      for (int axis = 0; axis < g.rank; ++axis) streams &= view.strides[axis] || g.sizes[axis] == 1;
      if (streams) views_[count_++] = &view;
    }
    commands_ = static_cast<int>(task.last_command - task.first_command);
  }

  JC_INLINE void begin_tile(const Frame& frame) {
    if (count_ == 0) return;
    int lines = 0;
    for (int i = 0; i < count_; ++i) {
      const int64_t bytes = frame.points() * views_[i]->strides[frame.geometry.column_axis];
      next_[i] = reinterpret_cast<uintptr_t>(frame.corner_of(*views_[i])) + bytes;
      end_[i] = next_[i] + bytes;
      lines += static_cast<int>(bytes / 64);
    }
    current_ = 0,
    lines_each_time_ = lines / (commands_ > 2 * count_ ? commands_ - count_ : commands_) + 1;
  }

  JC_INLINE void prefetch_some() {
    if (current_ == count_) return;
    const uintptr_t end = end_[current_], wanted = next_[current_] + 64 * lines_each_time_;
    const uintptr_t stop = wanted < end ? wanted : end;
    for (uintptr_t line = next_[current_]; line < stop; line += 64) {
      JC_PREFETCH(reinterpret_cast<const void*>(line));
    }
    next_[current_] = stop, current_ += stop == end;
  }

 private:
  static constexpr int kMostArrays = 8, kFewestPoints = 1 << 16;  // fewer are in the cache
  const View* views_[kMostArrays];
  uintptr_t next_[kMostArrays], end_[kMostArrays];
  int count_ = 0, current_ = 0, commands_ = 1, lines_each_time_ = 0;
};

}  // namespace jaxcomplex::JC_TARGET::interpreter
