// Chooses the order of a loop's axes, the shape of its tiles, and its tasks.
#include <algorithm>
#include <utility>

#include "xla_kernels/regions/cpu/plan.h"

namespace jaxcomplex::regions {
namespace {

// Costs are counted in additions. A task of this cost takes some tens of microseconds, which is
// worth waking a thread for.
constexpr double kTaskCost = 1e6;
constexpr int64_t kFewTasks = 8;
// Beyond kFewTasks, tasks are split only while they add this little, in cost and in bytes of
// partial sums.
constexpr double kAddedPerPoint = 1.0 / 16;
// The costs of starting a command or a row, and of loading or storing one strided number.
constexpr double kDispatchCost = 200, kGatherCost = 16;
constexpr double kCarryCost = 3;  // the extra cost of a sum that keeps the columns
constexpr int64_t kLongRow = 64, kFewestPoints = 256;
// A tile is as large as keeps its registers in this much cache. Small ones cost more in dispatch.
constexpr int64_t kCacheBytes = 48 * 1024;

int cost_of(const Instruction& x) {
  const Opcode opcode = x.opcode;
  const bool is_slow = opcode == Opcode::kComplexDivide || opcode == Opcode::kExp ||
                       opcode == Opcode::kLog || opcode == Opcode::kTanh ||
                       opcode >= Opcode::kQuickAbs;
  return (opcode == Opcode::kCall || opcode == Opcode::kPower ? 30
          : is_slow                                           ? 10
                                                              : 1) *
         (x.wide ? 2 : 1);
}

int64_t divide_up(int64_t a, int64_t b) { return (a + b - 1) / b; }

int64_t tile_points(const Program& program) {
  std::vector<const Instruction*> last_readers(program.wide.size());
  std::vector<bool> is_constant(program.wide.size());
  for (const Instruction& x : program.instructions) {
    for (int i = 0; i < x.input_count; ++i) last_readers[x.inputs[i]] = &x;
  }
  int64_t bytes = 0, most = 0, points = kTilePoints<float>;
  bool has_calls = false;  // which copy their operands and results, and so need half the cache
  for (const Instruction& x : program.instructions) {
    if (x.wide) points = kTilePoints<double>;
    has_calls |= x.opcode == Opcode::kCall;
    bool constant = x.opcode != Opcode::kLoad && x.opcode != Opcode::kCall;
    for (int i = 0; i < x.input_count; ++i) constant = constant && is_constant[x.inputs[i]];
    const auto size_of = [&](int value) {
      return is_constant[value] ? 0 : program.wide[value] ? 8 : 4;
    };
    for (int i = 0; i < x.output_count; ++i) {
      is_constant[x.outputs[i]] = constant;
      if (last_readers[x.outputs[i]]) bytes += size_of(x.outputs[i]);
    }
    most = std::max(most, bytes);
    for (int i = 0; i < x.input_count; ++i) {
      const int value = x.inputs[i];
      if (last_readers[value] == &x) bytes -= size_of(value), last_readers[value] = nullptr;
    }
  }
  if (has_calls) points /= 2;
  while (points > kFewestPoints && points * most > kCacheBytes) points /= 2;
  return points;
}

// Makes the listed axes the only ones. An entry of -1 is a new axis of size 1.
void reorder(Program& program, const std::vector<int>& order) {
  const auto gather = [&](int64_t(&values)[kMaxRank], int64_t otherwise) {
    int64_t moved[kMaxRank] = {};
    for (size_t i = 0; i < order.size(); ++i)
      moved[i] = order[i] < 0 ? otherwise : values[order[i]];
    std::copy_n(moved, kMaxRank, values);
  };
  gather(program.sizes, 1);
  program.rank = static_cast<int>(order.size());
  for (View& view : program.views) {
    gather(view.strides, 0);
    view.axes = 0;
    for (int axis = 0; axis < program.rank; ++axis)
      view.axes |= Axes{view.strides[axis] != 0} << axis;
  }
}

// Merges neighbouring axes that every array steps through evenly, and pads the rank to at least 2.
void merge_axes(Program& program) {
  std::vector<int> kept;
  for (int axis = 0; axis < program.rank; ++axis) {
    if (program.sizes[axis] == 1) continue;
    bool joins = !kept.empty();
    for (const View& view : program.views) {
      joins = joins && view.strides[kept.back()] == view.strides[axis] * program.sizes[axis];
    }
    if (joins) program.sizes[axis] *= program.sizes[kept.back()], kept.pop_back();
    kept.push_back(axis);
  }
  while (kept.size() < 2) kept.insert(kept.begin(), -1);
  reorder(program, kept);
}

// The axis along which an array that spans the whole box is closest packed, or else -1.
int packed_axis(const Program& program, const View& view) {
  int packed = -1;
  for (int axis = 0; axis < program.rank; ++axis) {
    if (program.sizes[axis] == 1) continue;
    if (view.strides[axis] == 0) return -1;
    if (packed < 0 || view.strides[axis] < view.strides[packed]) packed = axis;
  }
  return packed;
}

// Some of the work at each point, and the axes that it depends on.
struct Work {
  Axes axes;
  double cost;
  const View* transfer;  // if it is a load or a store
};

std::vector<Work> work_of(const Program& program) {
  std::vector<Work> work;
  std::vector<Axes> of_values(program.wide.size());
  for (const Instruction& x : program.instructions) {
    const bool transfers = x.opcode == Opcode::kLoad || x.opcode == Opcode::kStore;
    const View* view = transfers ? &program.views[x.argument] : nullptr;
    Axes axes = x.opcode == Opcode::kStore ? ~Axes{0} : view ? view->axes : 0;
    for (int i = 0; i < x.input_count; ++i) axes |= of_values[x.inputs[i]];
    for (int i = 0; i < x.output_count; ++i) of_values[x.outputs[i]] = axes;
    if (view || work.empty() || work.back().transfer || work.back().axes != axes) {
      work.push_back({axes, 0, view});
    }
    work.back().cost += cost_of(x) * (view ? view->element.parts : 1);
  }
  return work;
}

// The estimated cost of one point if the loops are in this order, with the columns and rows first.
double cost_in_order(const Program& program, const std::vector<Work>& work,
                     const std::vector<int>& order, int64_t points) {
  const int column = order[0], row = order[1];
  const int64_t columns = std::min(program.sizes[column], points);
  const int64_t rows = std::min(program.sizes[row], points / columns);
  const double dispatch = kDispatchCost / static_cast<double>(rows * columns);
  const double new_row = kDispatchCost / static_cast<double>(columns);
  double total = 0;
  for (const auto& [axes, cost, view] : work) {
    const bool varies = (axes >> column & 1) || (rows > 1 && axes >> row & 1);
    double each = cost * (varies + dispatch);
    if (view && varies) {
      const bool is_strided =
          view->strides[column] > view->element.part_bytes * view->element.parts;
      each += cost * (new_row + (is_strided && axes == view->axes) * kGatherCost);
    }
    if (view && axes != view->axes && view->axes >> column & 1) each += cost * kCarryCost;
    // It is done again only when one of its axes moves on.
    for (size_t i = order.size(); i-- > 1 && !(axes >> order[i] & 1);) {
      each /= static_cast<double>(divide_up(program.sizes[order[i]], i == 1 ? rows : 1));
    }
    total += each;
  }
  return total;
}

// Chooses the order of the loops where no array's layout dictates it. Each pair of axes is tried as
// columns and rows. The columns go outermost, so that what depends on them alone is loaded once,
// and the axis that the least work depends on goes innermost.
void order_for_reuse(Program& program, Geometry& geometry, int64_t points) {
  const std::vector<Work> work = work_of(program);
  double costs[kMaxRank] = {};
  std::vector<int> by_cost, best;
  for (int axis = 0; axis < program.rank; ++axis) {
    for (const Work& part : work) costs[axis] += (part.axes >> axis & 1) * part.cost;
    const auto is_cheaper = [&](int other) { return costs[other] < costs[axis]; };
    by_cost.insert(std::find_if(by_cost.begin(), by_cost.end(), is_cheaper), axis);
  }
  double least = 0;
  for (const int column : by_cost) {
    for (const int row : by_cost) {
      if (row == column) continue;
      std::vector<int> order = {column, row};
      for (const int axis : by_cost) {
        if (axis != column && axis != row) order.push_back(axis);
      }
      const double cost = cost_in_order(program, work, order, points);
      if (best.empty() || cost < least) best = order, least = cost;
    }
  }
  reorder(program, best);
  geometry.column_axis = 0, geometry.row_axis = 1;
}

}  // namespace

Geometry choose_tiles(Program& program) {
  merge_axes(program);
  const int last = program.rank - 1;
  const int64_t points = tile_points(program);
  Geometry geometry{program.rank, last - 1, last, {}, {}, {}, {}};
  bool streams = false, is_transposed = false;
  for (const View& view : program.views) {
    const int packed = packed_axis(program, view);
    streams |= packed >= 0;
    if (packed >= 0 && packed != last) geometry.row_axis = packed, is_transposed = true;
  }
  if (!streams || program.sizes[geometry.row_axis] * program.sizes[last] < kLongRow) {
    order_for_reuse(program, geometry, points);
    is_transposed = false;
  }

  std::copy_n(program.sizes, program.rank, geometry.sizes);
  std::fill_n(geometry.tile_sizes, program.rank, 1);
  const int64_t height = program.sizes[geometry.row_axis];
  // If some array is transposed, the tile is kept 16 rows high, so that it uses whole cache lines
  // in both directions.
  const int64_t width = program.sizes[geometry.column_axis];
  const int64_t widest = is_transposed ? points / std::min<int64_t>(height, 16) : points;
  const int64_t columns = std::min(width, widest);
  geometry.tile_sizes[geometry.column_axis] = columns;
  geometry.tile_sizes[geometry.row_axis] = std::min(height, points / columns);
  for (int axis = 0; axis < program.rank; ++axis) {
    geometry.tiles[axis] = divide_up(geometry.sizes[axis], geometry.tile_sizes[axis]);
  }
  return geometry;
}

// Halves the tasks again and again, along the axis that adds least: partial sums to keep, and work
// that does not depend on the axis, which each task must then repeat.
void choose_tasks(const Program& program, Geometry& geometry) {
  double points = 1, cost = 0;
  for (int axis = 0; axis < geometry.rank; ++axis)
    points *= static_cast<double>(geometry.sizes[axis]);
  for (const Instruction& x : program.instructions) cost += points * cost_of(x);
  int64_t* tasks = geometry.tasks;
  std::fill_n(tasks, geometry.rank, 1);

  const auto share_bytes = [&] {
    double total = 0;
    for (const Instruction& x : program.instructions) {
      if (x.opcode != Opcode::kStore) continue;
      const View& view = program.views[x.argument];
      double bytes = view.element.part_bytes * view.element.parts, shares = 1;
      for (int axis = 0; axis < geometry.rank; ++axis) {
        view.strides[axis] ? bytes *= static_cast<double>(geometry.sizes[axis])
                           : shares *= static_cast<double>(tasks[axis]);
      }
      if (shares > 1) total += bytes * shares;
    }
    return total;
  };

  const std::vector<Work> work = work_of(program);
  const auto repeated_cost = [&] {
    double total = 0;
    for (const Work& part : work) {
      double each = part.cost, times = 1;
      for (int axis = 0; axis < geometry.rank; ++axis) {
        part.axes >> axis& 1 ? each *= static_cast<double>(geometry.sizes[axis])
                             : times *= static_cast<double>(tasks[axis]);
      }
      total += each * (times - 1);
    }
    return total;
  };

  // The more tasks there are, the more work each must have, since each repeats the commands that
  // its tiles have in common.
  for (int64_t count = 1;
       2 * count <= kMostTasks && cost > kTaskCost * count * (2 + count / kFewTasks);) {
    int best = -1;
    double least = 0;
    for (int axis = 0; axis < geometry.rank; ++axis) {
      if (tasks[axis] == geometry.tiles[axis]) continue;
      const int64_t before =
          std::exchange(tasks[axis], std::min(2 * tasks[axis], geometry.tiles[axis]));
      const double added = share_bytes() + repeated_cost();
      if (best < 0 || added < least) best = axis, least = added;
      tasks[axis] = before;
    }
    if (best < 0 || (count >= kFewTasks && least > points * kAddedPerPoint)) return;
    count /= tasks[best];
    tasks[best] = std::min(2 * tasks[best], geometry.tiles[best]);
    count *= tasks[best];
  }
}

}  // namespace jaxcomplex::regions
