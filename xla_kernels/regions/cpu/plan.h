// How a loop is run. Its box is cut into *tasks* for the threads, and each task into *tiles*. A
// *register* is a buffer that holds one value at every point of a tile. The plan depends only on
// the program and the shapes, so the order of every sum does too.
#pragma once

#include "xla_kernels/regions/program.h"

namespace jaxcomplex::regions {

// The most that a register holds.
constexpr int kTileBytes = 8192;
template <class T>
constexpr int kTilePoints = kTileBytes / sizeof(T);

// Each register is followed by this many bytes that a vector may run into.
constexpr int kSlack = 64;

constexpr int64_t kMostTasks = 256;

// An extra axis that moves only as a task begins. Every command has it, so all run on the first
// tile.
constexpr Axes kTaskAxis = Axes{1} << kMaxRank;

// Where a register is.
struct Slot {
  int64_t offset;  // in the workspace; negative for a call's result that nothing reads
  bool varies;     // over a tile. If not, only its first few vectors are filled, all alike
};

// An instruction with its values assigned to registers. It runs again only when the tile has moved
// along one of its `axes`. Otherwise its registers still hold the result.
struct Command {
  Opcode opcode;
  bool wide;
  bool may_skip;  // where the last guard has found its truth false
  int8_t input_count, output_count;
  Axes axes;
  int64_t argument;  // as an instruction's, or the number of a sum
  Slot inputs[kMaxInputs], outputs[kMaxOutputs];
};

constexpr int kRun = 8;

// One sum. A task adds its tiles pairwise, as a binary counter carries: level k holds the sum of
// 2^k tiles. Tasks that split a summed axis each leave a partial sum, or *share*, and those are
// added at the end.
struct Sum {
  View result;
  View share;  // where the first task leaves its sums: the result, if no summed axis is split
  int64_t share_count, share_bytes;
  Axes counter_axes;  // the kept axes that move during a sum, and so need a counter for each tile
  // Where a level is as large as a tile, kRun tiles are first added in order, in one more level.
  // That keeps the others out of the cache.
  bool has_runs;
  int levels;
  int64_t part_bytes, offset;  // in the workspace: of one part of a level, and of the first
};

// A tile has rows and columns, which are two of the axes. The axes are in the order of their loops.
struct Geometry {
  int rank, row_axis, column_axis;
  int64_t sizes[kMaxRank];
  int64_t tile_sizes[kMaxRank];
  int64_t tiles[kMaxRank];
  int64_t tasks[kMaxRank];
};

struct Plan {
  Geometry geometry;
  std::vector<Command> commands;
  std::vector<View> views;
  std::vector<Sum> sums;
  int64_t task_count, workspace_bytes;
  int64_t share_bytes;  // of one more array, which follows the results
  bool is_empty;        // in which case the results are zero
  bool has_guards;
};

// `make_plan` calls the other two. `choose_tiles` also reorders the program's axes.
Geometry choose_tiles(Program& program);
void choose_tasks(const Program& program, Geometry& geometry);
Plan make_plan(Program program);

}  // namespace jaxcomplex::regions
