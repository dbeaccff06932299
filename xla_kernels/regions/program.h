// A region's loop: a scalar program that runs at every point of a box, and reads and writes arrays.
// docs/formats.md describes the stored format.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "xla_kernels/math/signature.h"

namespace jaxcomplex::regions {

constexpr int kFormatVersion = 2, kMaxRank = 16;
constexpr int kMaxInputs = 2 * kMaxOperands, kMaxOutputs = 2 * kMaxResults;

// The numbers are stored. jaxcomplex/_fusion/assembler.py repeats them.
// clang-format off
enum class Opcode : int32_t {
  kLoad, kStore, kConstant, kCall, kGuard,
  kResizeFloat, kResizeInteger, kIntegerToFloat, kSqrt, kExp, kLog, kRound,
  kAdd, kSubtract, kMultiply, kDivide, kRemainder, kMaximum, kMinimum, kLess, kLessEqual, kEqual,
  kAnd, kOr, kXor, kShiftLeft, kShiftRight,
  kIntegerAdd, kIntegerSubtract, kIntegerMultiply, kIntegerDivide, kIntegerLess, kIntegerEqual,
  kSelect, kMultiplyAdd, kMultiplySubtract, kComplexMultiply, kComplexDivide,
  // Version 2 adds these.
  kStoreMaximum, kStoreProducts, kTanh, kPower, kAddSquaredGap,
  kQuickAbs, kQuickCis, kQuickExp, kQuickLog, kQuickDivide,
  kSum,  // not stored: it is a store that leaves out some axes
};
// clang-format on

// How an array's elements are stored. A *part* is one float, integer or boolean.
struct Element {
  int part_bytes;  // 4, 8, or 1 for a boolean
  int parts;       // 2 if complex
};

struct Array {
  Element element;
  std::vector<int64_t> shape;
};

// A set of a loop's axes, with a bit for each.
using Axes = uint32_t;

// An array as a loop sees it. Strides are in bytes, and zero along the axes that it lacks.
struct View {
  int array;  // the operands count first, then the results
  int64_t offset;
  Element element;
  Axes axes;
  int64_t strides[kMaxRank];
  bool is_maximum;  // of a result: over the axes that it lacks, in place of a sum
};

// A *value* is 32 or 64 bits at each point of the box. Values are numbered in the order of their
// definition. Every kind of store has the opcode kStore, and one of products has both factors.
struct Instruction {
  Opcode opcode;
  bool wide;  // whether its results, or what it stores, have 64 bits and not 32
  int input_count, output_count;
  int inputs[kMaxInputs], outputs[kMaxOutputs];
  // The number of a view, a constant's bits, a row of the op table, or how many a guard covers.
  int64_t argument;
};

struct Program {
  int rank, arrays;
  int64_t sizes[kMaxRank];
  std::vector<View> views;
  std::vector<Instruction> instructions;
  std::vector<bool> wide;  // for each value
};

struct Encoding {
  const int32_t* codes;
  size_t length;
  std::string_view op_names;  // separated by spaces
};

// Returns what is wrong, or null. A program that passes stays inside its arrays, and writes each
// element of the results once.
const char* decode(const Encoding& encoding, const std::vector<Array>& operands,
                   const std::vector<Array>& results, Program& program);

}  // namespace jaxcomplex::regions
