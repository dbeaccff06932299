// Walks a task's tiles, and runs the commands on each.
#include "xla_kernels/regions/cpu/arithmetic.h"
#include "xla_kernels/regions/cpu/lookahead.h"
#include "xla_kernels/regions/cpu/sums.h"

namespace jaxcomplex::JC_TARGET {
namespace interpreter {
namespace {

template <class T>
JC_INLINE void run_command(const Command& command, const Frame& frame, const Task& task) {
  switch (command.opcode) {
    case Opcode::kLoad:
      return load<T>(command, frame, task.views[command.argument]);
    case Opcode::kStore:
      return store<T>(command, frame, task.views[command.argument]);
    case Opcode::kSum: {
      const Sum& sum = task.sums[command.argument];
      return sum.result.is_maximum ? accumulate<T, Maximising>(command, frame, sum)
                                   : accumulate<T, Adding>(command, frame, sum);
    }
    case Opcode::kConstant:
      return fill(frame.at<T>(command.outputs[0]), frame.length<T>(command.outputs[0]),
                  static_cast<BitsOf<T>>(command.argument));
    case Opcode::kCall:
      return call<T>(command, frame);
    default:
      return compute<T>(command, frame);
  }
}

void move_to(Frame& frame, int axis, int64_t tile) {
  const Geometry& g = frame.geometry;
  frame.tile[axis] = tile;
  frame.corner[axis] = (frame.first_tile[axis] + tile) * g.tile_sizes[axis];
  const int64_t rest = g.sizes[axis] - frame.corner[axis];
  const int extent = static_cast<int>(rest < g.tile_sizes[axis] ? rest : g.tile_sizes[axis]);
  if (axis == g.row_axis) frame.rows = extent;
  if (axis == g.column_axis) frame.columns = extent;
}

// Returns the axes that have moved, or none after the last tile.
Axes advance(Frame& frame) {
  Axes moved = 0;
  for (int axis = frame.geometry.rank; axis-- > 0;) {
    if (frame.tiles[axis] == 1) continue;
    moved |= Axes{1} << axis;
    const bool wraps = frame.tile[axis] + 1 == frame.tiles[axis];
    move_to(frame, axis, wraps ? 0 : frame.tile[axis] + 1);
    if (!wraps) return moved;
  }
  return 0;
}

void run(const Task& task) {
  const Geometry& g = *task.geometry;
  Frame frame{g, task, task.workspace, {}, {}, {}, {}, {}, 0, 0};
  int64_t number = task.number;
  for (int axis = g.rank; axis-- > 0; number /= g.tasks[axis]) {
    const int64_t place = frame.task[axis] = number % g.tasks[axis];
    const int64_t each = g.tiles[axis] / g.tasks[axis], extra = g.tiles[axis] % g.tasks[axis];
    frame.first_tile[axis] = place * each + (place < extra ? place : extra);
    frame.tiles[axis] = each + (place < extra);
    move_to(frame, axis, 0);
  }
  Lookahead lookahead(frame, task);
  for (Axes moved = kTaskAxis; moved; moved = advance(frame)) {
    bool skips = false;
    lookahead.begin_tile(frame);
    for (const Command* command = task.first_command; command != task.last_command; ++command) {
      lookahead.prefetch_some();
      if (!(command->axes & moved) || (skips && command->may_skip)) continue;
      if (command->opcode == Opcode::kGuard) {
        skips = command->wide ? lacks_bits<double>(frame, command->inputs[0], ~uint64_t{0})
                              : lacks_bits<float>(frame, command->inputs[0], ~uint32_t{0});
        continue;
      }
      command->wide ? run_command<double>(*command, frame, task)
                    : run_command<float>(*command, frame, task);
    }
  }
}

}  // namespace
}  // namespace interpreter

void run_task(const regions::Task& task) { interpreter::run(task); }

}  // namespace jaxcomplex::JC_TARGET
