// A serialised program gets here without passing through Python, so nothing in it is trusted.
#include <algorithm>

#include "xla_kernels/elementwise/cpu/run.h"
#include "xla_kernels/elementwise/op_table.h"
#include "xla_kernels/regions/program.h"

namespace jaxcomplex::regions {
namespace {

#define JC_NAME(name, F) #name,
constexpr std::string_view kOpNames[] = {JAXCOMPLEX_FOR_EACH_OP(JC_NAME)};

// Leaves room to multiply a count of points by a program's cost.
constexpr double kMostPoints = 0x1p60;

// After the first fault, it reads harmless values until the instruction ends.
class Decoder {
 public:
  Decoder(const Encoding& encoding, const std::vector<Array>& operands,
          const std::vector<Array>& results, Program& program)
      : encoding_(encoding),
        operands_(operands),
        results_(results),
        program_(program),
        stores_(results.size()) {}

  const char* run() {
    const int32_t version = next();
    require(version >= 1 && version <= kFormatVersion,
            "its version is not one that this jaxcomplex reads");
    opcodes_ = static_cast<size_t>(version == 1 ? Opcode::kStoreMaximum : Opcode::kSum);
    program_.arrays = static_cast<int>(operands_.size() + results_.size());
    program_.rank = next_below(kMaxRank + 1, "it has too many axes");
    std::fill_n(program_.sizes, kMaxRank, -1);
    while (!fault_ && position_ < encoding_.length) read_instruction();

    require(end_of_guard_ <= program_.instructions.size(), "a guard is too long");

    double points = 1;
    for (int axis = 0; axis < program_.rank; ++axis) {
      require(program_.sizes[axis] >= 0, "no array spans one of its axes");
      points *= static_cast<double>(std::max<int64_t>(program_.sizes[axis], 1));
    }
    require(points < kMostPoints, "it has too many points");
    for (const size_t count : stores_) require(count == 1, "it does not write each result once");
    return fault_;
  }

 private:
  bool require(bool condition, const char* fault) {
    if (!condition && !fault_) fault_ = fault;
    return !fault_;
  }

  int32_t next() {
    return require(position_ < encoding_.length, "it is cut short") ? encoding_.codes[position_++]
                                                                    : 0;
  }

  int next_below(size_t limit, const char* fault) {
    const int32_t code = next();
    return require(code >= 0 && static_cast<size_t>(code) < limit, fault) ? code : 0;
  }

  void read_instruction() {
    Instruction x{};
    x.opcode = static_cast<Opcode>(next_below(opcodes_, "an instruction is unknown"));
    switch (x.opcode) {
      case Opcode::kLoad:
        read_load(x);
        break;
      case Opcode::kStore:
      case Opcode::kStoreMaximum:
      case Opcode::kStoreProducts:
        read_store(x);
        break;
      case Opcode::kConstant:
        read_constant(x);
        break;
      case Opcode::kCall:
        read_call(x);
        break;
      case Opcode::kGuard:
        x.argument = next_below(encoding_.length, "a guard is too long");
        x.wide = take(x);
        break;
      default:
        read_arithmetic(x);
    }
    const bool is_guarded = program_.instructions.size() < end_of_guard_;
    require(!is_guarded || (x.opcode != Opcode::kStore && x.opcode != Opcode::kGuard),
            "a guard covers a store or a guard");
    program_.instructions.push_back(x);
    if (x.opcode == Opcode::kGuard) end_of_guard_ = program_.instructions.size() + x.argument;
  }

  // Returns whether the value is wide.
  bool take(Instruction& x) {
    const int value = next_below(program_.wide.size(), "a value is used before it is defined");
    x.inputs[x.input_count++] = value;
    return !fault_ && program_.wide[value];
  }

  void take(Instruction& x, int count, bool wide) {
    for (int i = 0; i < count; ++i) require(take(x) == wide, "a value has the wrong width");
  }

  void define(Instruction& x, int count) {
    for (int i = 0; i < count; ++i) {
      x.outputs[x.output_count++] = static_cast<int>(program_.wide.size());
      program_.wide.push_back(x.wide);
    }
  }

  void read_view(Instruction& x, size_t number, const Array& array) {
    View view{static_cast<int>(number), 0, array.element, 0, {}, x.opcode == Opcode::kStoreMaximum};
    std::vector<int32_t> axes(array.shape.size());
    for (int32_t& axis : axes) axis = next();
    int64_t stride = array.element.part_bytes * array.element.parts;
    for (size_t i = axes.size(); i-- > 0; stride *= array.shape[i]) {
      const int32_t axis = axes[i];
      if (axis == -1 && array.shape[i] == 1) continue;
      const bool is_new = axis >= 0 && axis < program_.rank && !(view.axes >> axis & 1);
      if (!require(is_new, "an axis is wrong")) break;
      int64_t& size = program_.sizes[axis];
      require(size < 0 || size == array.shape[i], "two arrays differ along an axis");
      size = array.shape[i], view.strides[axis] = stride, view.axes |= Axes{1} << axis;
    }
    x.wide = array.element.part_bytes == 8;
    x.argument = static_cast<int64_t>(program_.views.size());
    program_.views.push_back(view);
  }

  void read_load(Instruction& x) {
    const int operand = next_below(operands_.size(), "an operand is missing");
    if (fault_) return;
    read_view(x, operand, operands_[operand]);
    define(x, operands_[operand].element.parts);
  }

  void read_store(Instruction& x) {
    const int result = next_below(results_.size(), "a result is missing");
    if (fault_) return;
    const Element element = results_[result].element;
    ++stores_[result];
    read_view(x, operands_.size() + result, results_[result]);
    const bool has_factors = x.opcode == Opcode::kStoreProducts;
    take(x, element.parts * (1 + has_factors), x.wide);
    const bool sums = has_factors || program_.views.back().axes != (Axes{1} << program_.rank) - 1;
    require(!sums || element.part_bytes > 1, "it sums booleans");
    x.opcode = Opcode::kStore;
  }

  void read_constant(Instruction& x) {
    x.wide = next_below(2, "a constant has the wrong width");
    const uint64_t low = static_cast<uint32_t>(next()), high = static_cast<uint32_t>(next());
    x.argument = static_cast<int64_t>(high << 32 | low);
    define(x, 1);
  }

  void read_call(Instruction& x) {
    std::string_view names = encoding_.op_names;
    for (int skipped = next_below(names.size(), "an op is not named"); skipped > 0; --skipped) {
      if (!require(names.find(' ') != names.npos, "an op is not named")) return;
      names.remove_prefix(names.find(' ') + 1);
    }
    x.argument =
        std::find(kOpNames, kOpNames + kOpCount, names.substr(0, names.find(' '))) - kOpNames;
    x.wide = next_below(2, "an op has the wrong width");
    if (!require(x.argument < kOpCount, "an op is not one that this jaxcomplex has")) return;
    const Signature& signature = scalar::signature_of(static_cast<int>(x.argument));
    for (int k = 0; k < signature.operands; ++k) {
      const Kind kind = signature.operand_kinds[k];
      take(x, kind == kComplex ? 2 : 1, x.wide && (kind == kComplex || kind == kReal));
    }
    for (int k = 0; k < signature.values + signature.slopes; ++k) {
      define(x, signature.value_kinds[k] == kComplex ? 2 : 1);
    }
  }

  void read_arithmetic(Instruction& x) {
    const bool wide = take(x);
    take(x, input_count(x.opcode) - 1, wide);
    x.wide = wide != (x.opcode <= Opcode::kResizeInteger);
    define(x, x.input_count == 4 || x.opcode >= Opcode::kQuickCis ? 2 : 1);
  }

  static int input_count(Opcode x) {
    if (x == Opcode::kTanh || x == Opcode::kQuickCis) return 1;
    if (x == Opcode::kAddSquaredGap) return 3;
    if (x == Opcode::kQuickDivide) return 4;
    if (x > Opcode::kComplexDivide) return 2;
    // Version 1's opcodes are in order of their number of inputs.
    return 1 + (x >= Opcode::kAdd) + (x >= Opcode::kSelect) + (x >= Opcode::kComplexMultiply);
  }

  const Encoding& encoding_;
  const std::vector<Array>&operands_, &results_;
  Program& program_;
  std::vector<size_t> stores_;  // for each result
  size_t opcodes_ = 0, position_ = 0, end_of_guard_ = 0;
  const char* fault_ = nullptr;
};

}  // namespace

const char* decode(const Encoding& encoding, const std::vector<Array>& operands,
                   const std::vector<Array>& results, Program& program) {
  return Decoder(encoding, operands, results, program).run();
}

}  // namespace jaxcomplex::regions
