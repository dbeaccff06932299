// Turns a program's instructions into commands, and lays out the workspace of a task.
#include "xla_kernels/regions/cpu/plan.h"

#include <algorithm>

namespace jaxcomplex::regions {
namespace {

int64_t in_whole_lines(int64_t bytes) { return (bytes + 63) / 64 * 64; }

struct Value {
  Slot place{-1, false};
  Axes axes = 0;
  int last_reader = -1;
  bool is_stored = false;
  bool is_reused = false;  // later tiles read it, so its register is never freed
};

class Planner {
 public:
  explicit Planner(Program& program) : program_(program), values_(program.wide.size()) {
    plan_.geometry = choose_tiles(program);
    choose_tasks(program, plan_.geometry);
    const Geometry& g = plan_.geometry;
    register_points_ = in_whole_lines(g.tile_sizes[g.row_axis] * g.tile_sizes[g.column_axis]);
    plan_.task_count = 1;
    for (int axis = 0; axis < program.rank; ++axis) plan_.task_count *= plan_.geometry.tasks[axis];
  }

  Plan run() {
    const std::vector<Axes> axes = follow_values();
    plan_.commands.reserve(axes.size());
    for (size_t i = 0; i < axes.size(); ++i) add_command(static_cast<int>(i), axes[i]);
    for (Sum& sum : plan_.sums) lay_out(sum);
    plan_.views = std::move(program_.views);
    return std::move(plan_);
  }

 private:
  // Finds how each value varies and how long it lives. Returns the axes of each command.
  std::vector<Axes> follow_values() {
    const Geometry& g = plan_.geometry;
    const Axes columns = Axes{1} << g.column_axis;
    const Axes rows = g.tile_sizes[g.row_axis] > 1 ? Axes{1} << g.row_axis : 0;
    const Axes within_tile = rows | columns;
    for (const Instruction& x : program_.instructions) {
      for (int i = 0; i < x.input_count; ++i)
        values_[x.inputs[i]].is_stored |= x.opcode == Opcode::kStore && !has_factors(x);
    }
    std::vector<Axes> of_commands;
    for (const Instruction& x : program_.instructions) {
      Axes axes = kTaskAxis | (x.opcode == Opcode::kLoad ? program_.views[x.argument].axes : 0);
      if (x.opcode == Opcode::kStore || x.opcode == Opcode::kGuard) axes |= (Axes{1} << g.rank) - 1;
      for (int i = 0; i < x.input_count; ++i) axes |= values_[x.inputs[i]].axes;
      // Calls and stores work on whole tiles, whose layout changes with the number of columns.
      bool varies = (axes & within_tile) || x.opcode == Opcode::kCall;
      for (int i = 0; i < x.output_count; ++i) varies |= values_[x.outputs[i]].is_stored;
      if (varies) axes |= columns;
      for (int i = 0; i < x.output_count; ++i) {
        values_[x.outputs[i]].axes = axes, values_[x.outputs[i]].place.varies = varies;
      }
      for (int i = 0; i < x.input_count; ++i) {
        Value& input = values_[x.inputs[i]];
        input.last_reader = static_cast<int>(of_commands.size());
        input.is_reused |= input.axes != axes;
      }
      of_commands.push_back(axes);
    }
    return of_commands;
  }

  void add_command(int position, Axes axes) {
    const Instruction& x = program_.instructions[position];
    // A guarded command may be skipped only if it reruns whenever the guard's condition can change.
    // Otherwise its result would be missing on a later tile where the condition is true.
    const bool may_skip = position < end_of_guard_ && (axes & guard_axes_) == guard_axes_;
    if (x.opcode == Opcode::kGuard) {
      end_of_guard_ = position + 1 + x.argument, guard_axes_ = values_[x.inputs[0]].axes;
      plan_.has_guards = true;
    }
    Command command{x.opcode,
                    x.wide,
                    may_skip,
                    static_cast<int8_t>(x.input_count),
                    static_cast<int8_t>(x.output_count),
                    axes,
                    x.argument,
                    {},
                    {}};
    for (int i = 0; i < x.input_count; ++i) command.inputs[i] = values_[x.inputs[i]].place;
    const auto release_inputs = [&] {
      for (int i = 0; i < x.input_count; ++i) {
        if (values_[x.inputs[i]].last_reader == position) release(x.inputs[i]);
      }
    };
    // An output may reuse an input's register, which keeps fewer in the cache. Calls and complex
    // quotients get fresh ones: `mend_quotients` reads the inputs again after the outputs are
    // stored.
    if (x.opcode != Opcode::kCall && x.opcode != Opcode::kComplexDivide) release_inputs();
    for (int i = 0; i < x.output_count; ++i) {
      Value& value = values_[x.outputs[i]];
      if (value.last_reader >= 0 || x.opcode != Opcode::kCall) allocate(value, x.wide);
      command.outputs[i] = value.place;
    }
    release_inputs();
    for (int i = 0; i < x.output_count; ++i) {
      if (values_[x.outputs[i]].last_reader < 0) release(x.outputs[i]);
    }
    if (is_sum(x)) {
      const View& view = program_.views[command.argument];
      command.opcode = Opcode::kSum, command.argument = static_cast<int64_t>(plan_.sums.size());
      plan_.sums.push_back({view, view, 1, 0, 0, false, 0, 0, 0});
    }
    plan_.commands.push_back(command);
  }

  void allocate(Value& value, bool wide) {
    std::vector<int64_t>& spare = spare_[wide];
    if (value.is_reused || spare.empty()) {
      value.place.offset = plan_.workspace_bytes;
      const bool is_small = value.is_reused && !value.place.varies;
      plan_.workspace_bytes += (is_small ? 64 : register_points_) * (wide ? 8 : 4) + kSlack;
    } else {
      value.place.offset = spare.back();
      spare.pop_back();
    }
  }

  void release(int number) {
    Value& value = values_[number];
    if (value.is_reused || value.place.offset < 0) return;
    spare_[program_.wide[number]].push_back(value.place.offset);
    value.place.offset = -1;
  }

  bool is_summed(const View& view, int axis) const {
    return view.strides[axis] == 0 && program_.sizes[axis] > 1;
  }

  bool has_factors(const Instruction& store) const {
    return store.input_count > program_.views[store.argument].element.parts;
  }

  bool is_sum(const Instruction& x) const {
    for (int axis = 0; axis < program_.rank && x.opcode == Opcode::kStore; ++axis) {
      if (has_factors(x) || is_summed(program_.views[x.argument], axis)) return true;
    }
    return false;
  }

  void lay_out(Sum& sum) {
    const Geometry& g = plan_.geometry;
    const Element element = sum.result.element;
    int64_t terms = 1, counters = 1;
    sum.part_bytes = element.part_bytes, sum.has_runs = !sum.result.is_maximum;
    for (int axis = 0; axis < g.rank; ++axis) {
      const int64_t tiles_in_task = (g.tiles[axis] + g.tasks[axis] - 1) / g.tasks[axis];
      if (is_summed(sum.result, axis)) {
        terms *= tiles_in_task, sum.share_count *= g.tasks[axis];
        sum.has_runs &= g.tile_sizes[axis] == 1;
      } else {
        sum.part_bytes *= g.tile_sizes[axis];
        if (terms > 1) counters *= tiles_in_task, sum.counter_axes |= Axes{1} << axis;
      }
    }
    sum.has_runs &= terms > 1 && sum.part_bytes > 64;
    if (sum.has_runs) {
      terms = (terms + kRun - 1) / kRun;
      sum.part_bytes = register_points_ * element.part_bytes;
    }
    while (int64_t{1} << sum.levels < terms) ++sum.levels;
    sum.levels += sum.has_runs;
    // Levels a page apart would compete for the same sets of the cache.
    if (sum.part_bytes > 64) sum.part_bytes = in_whole_lines(sum.part_bytes) + kSlack;
    sum.offset = plan_.workspace_bytes;
    plan_.workspace_bytes += in_whole_lines(counters * sum.levels * element.parts * sum.part_bytes);

    if (sum.share_count == 1) return;
    sum.share_bytes = element.parts * element.part_bytes;
    for (int axis = g.rank; axis-- > 0;) {
      if (sum.result.strides[axis] == 0) continue;
      sum.share.strides[axis] = sum.share_bytes;
      sum.share_bytes *= g.sizes[axis];
    }
    sum.share.array = program_.arrays, sum.share.offset = plan_.share_bytes;
    plan_.share_bytes += in_whole_lines(sum.share_count * sum.share_bytes);
  }

  Program& program_;
  Plan plan_{};
  std::vector<Value> values_;
  int64_t register_points_ = 0;  // whole chunks of any vector
  int64_t end_of_guard_ = 0;
  Axes guard_axes_ = 0;
  std::vector<int64_t> spare_[2];  // free registers, narrow and wide
};

}  // namespace

Plan make_plan(Program program) {
  if (std::count(program.sizes, program.sizes + program.rank, 0) == 0)
    return Planner(program).run();
  Plan plan{};
  plan.is_empty = true;
  return plan;
}

}  // namespace jaxcomplex::regions
