// Runs seeded random regions without XLA. They must agree with a plain interpreter, and their bits
// must not depend on the instruction set or the order of their tasks. Corrupted, they must be
// refused or stay inside their arrays, which the sanitizers check.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <random>
#include <utility>

#include "tests/native/region_reference.h"
#include "xla_kernels/regions/cpu/job.h"
#include "xla_kernels/runtime/isa.h"

namespace {

using namespace jaxcomplex;
using namespace jaxcomplex::regions;
using reference::Bytes;

struct Case {
  std::vector<int32_t> codes;
  std::vector<Array> operands, results;
  std::vector<int64_t> box;
};

class Writer {
 public:
  explicit Writer(unsigned seed) : random_(seed) {}

  // The standard distributions differ between libraries.
  int below(size_t limit) { return static_cast<int>(random_() % limit); }

 protected:
  void begin(int64_t most_points) {
    static constexpr int64_t kSizes[] = {1, 2, 3, 7, 16, 33, 64, 100, 257, 1030, 5000};
    case_ = {};
    for (int64_t rank = below(5), points = 1; rank > 0; --rank, points *= case_.box.back()) {
      case_.box.push_back(std::min(kSizes[below(std::size(kSizes))], most_points / points));
    }
    case_.codes = {kFormatVersion, static_cast<int32_t>(case_.box.size())};
  }

  void add(Opcode opcode, std::initializer_list<int32_t> immediates) {
    case_.codes.push_back(static_cast<int32_t>(opcode));
    case_.codes.insert(case_.codes.end(), immediates);
  }

  // A load, or a store but for its inputs. `axes` has a bit for each.
  void add_transfer(Opcode opcode, int axes, Element element) {
    std::vector<Array>& arrays = opcode == Opcode::kLoad ? case_.operands : case_.results;
    add(opcode, {static_cast<int32_t>(arrays.size())});
    std::vector<int32_t> order;
    for (int axis = 0; axis < static_cast<int>(case_.box.size()); ++axis) {
      if (axes >> axis & 1) order.insert(below(4) ? order.end() : order.begin(), axis);
    }
    if (below(4) == 0) order.push_back(-1);
    Array& array = arrays.emplace_back(Array{element, {}});
    for (const int32_t axis : order) array.shape.push_back(axis < 0 ? 1 : case_.box[axis]);
    case_.codes.insert(case_.codes.end(), order.begin(), order.end());
  }

  Opcode between(Opcode first, Opcode last) {
    const int count = static_cast<int>(last) - static_cast<int>(first) + 1;
    return static_cast<Opcode>(static_cast<int>(first) + below(count));
  }

  static int input_count(Opcode opcode) { return reference::input_count(static_cast<int>(opcode)); }
  static int output_count(Opcode opcode) {
    return 1 + (input_count(opcode) == 4 || opcode >= Opcode::kQuickCis);
  }

  Opcode any_store() {
    return below(2) ? Opcode::kStore : between(Opcode::kStoreMaximum, Opcode::kStoreProducts);
  }

  static constexpr int kAllAxes = 15;
  std::mt19937 random_;
  Case case_;
};

// Programs of one width, which take any value for any input.
class Generator : public Writer {
 public:
  using Writer::Writer;

  // Without `any_opcode` it keeps to arithmetic that cannot show a NaN's sign.
  Case make(int64_t most_points, bool any_opcode) {
    values_ = 0, wide_ = below(2);
    begin(most_points);
    for (size_t axis = 0; axis < case_.box.size(); ++axis) add_load(1 << axis);
    for (int i = 0; i < 2; ++i) add_load(below(kAllAxes + 1));
    for (int i = below(12); i >= 0; --i) add_arithmetic(any_opcode);
    for (int i = below(3); i >= 0; --i) add_store();
    return case_;
  }

 private:
  void add_inputs(int count) {
    for (; count > 0; --count) case_.codes.push_back(values_ - 1 - below(std::min(values_, 6)));
  }

  void add_load(int axes) {
    const int parts = 1 + below(2);
    add_transfer(Opcode::kLoad, axes, {wide_ ? 8 : 4, parts});
    values_ += parts;
  }

  void add_store() {
    const int parts = 1 + below(2);
    const Opcode opcode = any_store();
    add_transfer(opcode, below(kAllAxes + 1), {wide_ ? 8 : 4, parts});
    add_inputs(parts * (1 + (opcode == Opcode::kStoreProducts)));
  }

  void add_arithmetic(bool any_opcode) {
    if (below(6) == 0) {
      const int op = below(3);
      add(Opcode::kCall, {op, wide_});
      add_inputs(op == 2 ? 4 : 2);
      values_ += 2 + 2 * op;
      return;
    }
    if (any_opcode && below(6) == 0) add(Opcode::kGuard, {1}), add_inputs(1);
    const Opcode opcode = below(4) == 0 ? between(Opcode::kTanh, Opcode::kQuickDivide)
                          : any_opcode  ? between(Opcode::kIntegerToFloat, Opcode::kComplexDivide)
                          : below(2)    ? between(Opcode::kSqrt, Opcode::kMinimum)
                                        : between(Opcode::kMultiplyAdd, Opcode::kComplexDivide);
    add(opcode, {});
    add_inputs(input_count(opcode));
    values_ += output_count(opcode);
  }

  int values_ = 0;
  bool wide_ = false;
};

// Programs of both widths with their operands, in which each input has the type that suits it.
class TypedGenerator : public Writer {
 public:
  using Writer::Writer;

  // Unless `hostile`, the operands are small whole numbers.
  Case make(int64_t most_points, bool hostile, std::vector<Bytes>& operands) {
    begin(most_points);
    if (!case_.box.empty() && below(50) == 0) case_.box[below(case_.box.size())] = 0;
    types_.clear(), hostile_ = hostile;
    for (size_t axis = 0; axis < case_.box.size(); ++axis) add_load(any_type(), 1 << axis);
    for (int i = below(8); i >= 0; --i) {
      below(6) ? add_arithmetic() : add_guarded();
      if (i == 0 || below(2)) add_store();
    }
    operands = std::exchange(memory_, {});
    return case_;
  }

 private:
  enum Sort { kFloat, kWhole, kTruth };
  struct Type {
    Sort sort;
    bool wide;
  };

  Type any_type() { return {static_cast<Sort>(below(3)), below(2) == 1}; }

  template <class T>
  uint64_t float_bits() {
    using Limits = std::numeric_limits<T>;
    static constexpr T kSpecial[] = {0,
                                     0,
                                     0.5,
                                     1,
                                     1.5,
                                     2.5,
                                     3,
                                     100,
                                     0x1p-100,
                                     0x1p100,
                                     1 / Limits::epsilon() - 0.5,
                                     Limits::min() / 2,
                                     Limits::min() * 1.5,
                                     Limits::max(),
                                     Limits::infinity(),
                                     Limits::quiet_NaN()};
    const T size = !hostile_  ? below(5)
                   : below(2) ? kSpecial[below(std::size(kSpecial))]
                              : static_cast<T>(static_cast<double>(random_()) / 1e9);
    return reference::number(below(2) ? size : -size).bits;
  }

  uint64_t any_bits(Type type) {
    if (type.sort == kFloat) return type.wide ? float_bits<double>() : float_bits<float>();
    if (type.sort == kTruth) return 0 - uint64_t(below(2));
    const uint64_t top = uint64_t{1} << (type.wide ? 63 : 31), high = random_();
    const uint64_t special[] = {0,  1,       31,  32,        63,
                                64, top - 1, top, top >> 31, high << 32 | random_()};
    const uint64_t size = hostile_ ? special[below(std::size(special))] : below(5);
    return below(2) ? size : 0 - size;
  }

  void add_load(Type type, int axes) {
    type.wide &= type.sort != kTruth;
    const int bytes = type.sort == kTruth ? 1 : type.wide ? 8 : 4;
    const int parts = type.sort == kFloat ? 1 + below(2) : 1;
    add_transfer(Opcode::kLoad, axes, {bytes, parts});
    define(type, parts);
    Bytes& memory = memory_.emplace_back(reference::part_count(case_.operands.back()) * bytes);
    // A guard skips only where its truth is false in a whole tile.
    const int rarity = below(2) ? 2 : 1000;
    for (size_t i = 0; i < memory.size(); i += bytes) {
      const uint64_t bits = type.sort == kTruth ? below(rarity) == 0 : any_bits(type);
      std::memcpy(&memory[i], &bits, bytes);
    }
  }

  // One instruction's results.
  void define(Type type, int count) { types_.insert(types_.end(), count, type), ++instructions_; }

  // Mostly the latest values, so that results feed one another.
  int32_t input(Type type) {
    for (int32_t i = static_cast<int32_t>(types_.size()); i-- > 0;) {
      if (types_[i].sort == type.sort && types_[i].wide == type.wide && below(2)) return i;
    }
    if (below(5) == 0) {
      const uint64_t bits = any_bits(type);
      add(Opcode::kConstant,
          {type.wide, static_cast<int32_t>(bits), static_cast<int32_t>(bits >> 32)});
      define(type, 1);
    } else {
      add_load(type, below(2) ? kAllAxes : below(kAllAxes));
      if (type.sort == kTruth && type.wide) add(Opcode::kResizeInteger, {last()}), define(type, 1);
    }
    return last();
  }

  int32_t last() const { return static_cast<int32_t>(types_.size()) - 1; }

  // The op takes none above 32.
  int32_t small_exponent() {
    const int32_t any = input({kWhole, false});
    add(Opcode::kConstant, {false, 31, 0}), define({kWhole, false}, 1);
    add(Opcode::kAnd, {any, last()}), define({kWhole, false}, 1);
    return last();
  }

  void add_call(bool wide) {
    const int number = below(std::size(reference::kOps));
    const reference::Op& op = reference::kOps[number];
    std::vector<int32_t> inputs;
    for (const char kind : op.operands) {
      inputs.push_back(kind == 'i' ? small_exponent() : input({kFloat, wide}));
      if (kind == 'c') inputs.push_back(input({kFloat, wide}));
    }
    add(Opcode::kCall, {number, wide});
    case_.codes.insert(case_.codes.end(), inputs.begin(), inputs.end());
    const auto count = op.results.size() + std::count(op.results.begin(), op.results.end(), 'c');
    define({kFloat, wide}, latest_ = static_cast<int>(count));
  }

  void add_arithmetic() {
    Type from = any_type();
    if (below(12) == 0) return add_call(from.wide);
    const Opcode opcode = below(5) ? between(Opcode::kResizeFloat, Opcode::kComplexDivide)
                                   : between(Opcode::kTanh, Opcode::kQuickDivide);
    const auto is_in = [&](Opcode first, Opcode last) { return first <= opcode && opcode <= last; };
    if (opcode == Opcode::kResizeInteger) {
      if (from.sort == kFloat) from.sort = kWhole;
    } else if (opcode == Opcode::kIntegerToFloat ||
               is_in(Opcode::kShiftLeft, Opcode::kIntegerEqual)) {
      from.sort = kWhole;
    } else if (opcode != Opcode::kSelect && !is_in(Opcode::kAnd, Opcode::kXor)) {
      from.sort = kFloat;
    }
    Type to{opcode == Opcode::kIntegerToFloat ? kFloat : from.sort,
            from.wide != (opcode <= Opcode::kResizeInteger)};
    if (is_in(Opcode::kLess, Opcode::kEqual) || is_in(Opcode::kIntegerLess, Opcode::kIntegerEqual))
      to.sort = kTruth;

    std::vector<int32_t> inputs;
    if (opcode == Opcode::kSelect && below(2)) inputs.push_back(input({kTruth, from.wide}));
    while (static_cast<int>(inputs.size()) < input_count(opcode)) inputs.push_back(input(from));
    add(opcode, {});
    case_.codes.insert(case_.codes.end(), inputs.begin(), inputs.end());
    define(to, latest_ = output_count(opcode));
  }

  // As Python writes it: a selection reads the guarded result only where the truth holds.
  void add_guarded() {
    const bool wide = below(2);
    int32_t truth = input({kTruth, wide});
    add(Opcode::kGuard, {0, truth});
    const size_t count_at = case_.codes.size() - 2;
    instructions_ = 0;
    for (int i = below(3); i >= 0; --i) add_arithmetic();
    case_.codes[count_at] = instructions_;

    const int32_t guarded = last();
    const Type type = types_.back();
    if (type.wide != wide) {
      add(Opcode::kResizeInteger, {truth}), define({kTruth, type.wide}, 1);
      truth = last();
    }
    const int32_t other = input(type);
    add(Opcode::kSelect, {truth, guarded, other});
    define(type, latest_ = 1);
  }

  // Of the latest arithmetic.
  void add_store() {
    const Type type = types_.back();
    const int parts = type.sort == kFloat && below(2) ? 2 : 1;
    const bool may_sum = type.sort == kFloat && below(2);
    const Opcode opcode = may_sum ? any_store() : Opcode::kStore;
    std::vector<int32_t> inputs = {last() - below(latest_)};
    for (int i = parts * (1 + (opcode == Opcode::kStoreProducts)); i > 1; --i)
      inputs.push_back(input(type));
    const int bytes = type.wide ? 8 : type.sort == kTruth && below(2) ? 1 : 4;
    add_transfer(opcode, may_sum ? below(kAllAxes) : kAllAxes, {bytes, parts});
    case_.codes.insert(case_.codes.end(), inputs.begin(), inputs.end());
  }

  std::vector<Type> types_;  // of each value
  std::vector<Bytes> memory_;
  int instructions_ = 0;  // since the last guard
  int latest_ = 0;        // how many values the latest arithmetic defined
  bool hostile_ = false;
};

// Each array is allocated by itself and at its exact size, so that any overrun shows.
std::vector<Bytes> allocate(const std::vector<Array>& arrays) {
  std::mt19937 random(0);
  std::vector<Bytes> memory;
  for (const Array& array : arrays) {
    const size_t parts = reference::part_count(array);
    Bytes& bytes = memory.emplace_back(parts * array.element.part_bytes);
    for (size_t i = 0; i < parts && array.element.part_bytes > 1; ++i) {
      const double wide = static_cast<double>(random()) * 0x1p-31 - 0.25;
      const float narrow = static_cast<float>(wide);
      array.element.part_bytes == 8 ? std::memcpy(&bytes[8 * i], &wide, 8)
                                    : std::memcpy(&bytes[4 * i], &narrow, 4);
    }
  }
  return memory;
}

std::vector<Job::Buffer> buffers_of(std::vector<Bytes>& memory) {
  std::vector<Job::Buffer> buffers;
  for (Bytes& bytes : memory) buffers.push_back({bytes.data(), bytes.size()});
  return buffers;
}

// Returns the number of tasks, or -1 if the encoding is refused.
int64_t run(const Case& x, std::vector<Bytes>& operands, bool backwards,
            std::vector<Bytes>& results) {
  Program program{};
  if (decode({x.codes.data(), x.codes.size(), reference::kOpNames}, x.operands, x.results, program))
    return -1;
  results = allocate(x.results);
  const auto plan = std::make_shared<const Plan>(make_plan(std::move(program)));
  const auto job = Job::create(plan, buffers_of(operands), buffers_of(results), backwards ? 3 : 1);
  const int64_t tasks = job->task_count();
  for (int64_t i = 0; i < tasks; ++i) job->run(backwards ? tasks - 1 - i : i);
  return tasks;
}

// For each opcode and width, how many stored parts it made that the reference could judge.
using Judged = int[static_cast<int>(Opcode::kSum)][2];

bool agrees_with_reference(const Case& x, std::vector<Bytes>& operands, Judged& judged) {
  const auto totals = reference::Interpreter(x.codes, x.operands, operands, x.results).run(x.box);
  std::vector<std::vector<Bytes>> results(supported_isa_count());
  for (int isa = 0; isa < supported_isa_count(); ++isa) {
    set_active_isa(isa);
    if (run(x, operands, isa % 2, results[isa]) < 0) return std::printf("it was refused: "), false;
  }
  for (size_t k = 0; k < totals.size(); ++k) {
    for (size_t i = 0; i < totals[k].size(); ++i) {
      const reference::Value expected = totals[k][i].value(x.results[k].element.part_bytes == 8);
      judged[expected.opcode][expected.wide] += expected.known != reference::Known::kNothing;
      for (int isa = 0; isa < supported_isa_count(); ++isa) {
        const reference::Value actual = reference::part_at(results[isa][k], x.results[k], i);
        if (allows(expected, actual)) continue;
        std::printf("on %s, opcode %d gave %#" PRIx64 " and not %#" PRIx64
                    " for part %zu of result %zu: ",
                    isa_name(isa), expected.opcode, actual.bits, expected.bits, i, k);
        return false;
      }
    }
  }
  return true;
}

bool check_against_reference() {
  TypedGenerator generator(3);
  Judged judged = {};
  for (int number = 0; number < 4'000; ++number) {
    const int64_t most_points = number % 200 == 0 ? 100'000 : number % 9 == 0 ? 5'000 : 300;
    std::vector<Bytes> operands;
    const Case x = generator.make(most_points, generator.below(3), operands);
    if (!agrees_with_reference(x, operands, judged))
      return std::printf("region %d differs from the reference\n", number), false;
  }
  // These show only through the values of other instructions.
  const auto is_indirect = [](Opcode x) { return x == Opcode::kConstant || x == Opcode::kGuard; };
  int fewest = INT32_MAX;
  for (int opcode = 0; opcode < static_cast<int>(Opcode::kSum); ++opcode) {
    if (!is_indirect(static_cast<Opcode>(opcode)))
      fewest = std::min({fewest, judged[opcode][0], judged[opcode][1]});
  }
  std::printf("regions agree with the reference, in at least %d parts for each opcode and width\n",
              fewest);
  return fewest > 1000;
}

template <class T>
bool agree(const Bytes& a, const Bytes& b) {
  for (size_t i = 0; i < a.size(); i += sizeof(T)) {
    T x, y;
    std::memcpy(&x, &a[i], sizeof x), std::memcpy(&y, &b[i], sizeof y);
    if (std::memcmp(&x, &y, sizeof x) != 0 && (x == x || y == y))
      return std::printf("%a and %a: ", x, y), false;
  }
  return true;
}

bool check_same_bits() {
  Generator generator(1);
  int split = 0;
  for (int number = 0; number < 150; ++number) {
    const Case x = generator.make(number % 10 ? 3'000 : 300'000, false);
    std::vector<Bytes> operands = allocate(x.operands), expected, actual;
    set_active_isa(0);
    const int64_t tasks = run(x, operands, false, expected);
    if (tasks < 0) return std::printf("region %d was refused\n", number), false;
    split += tasks > 1;
    for (int isa = supported_isa_count() > 1; isa < supported_isa_count(); ++isa) {
      set_active_isa(isa);
      run(x, operands, true, actual);
      for (size_t i = 0; i < actual.size(); ++i) {
        if ((x.results[i].element.part_bytes == 8 ? agree<double> : agree<float>)(actual[i],
                                                                                  expected[i]))
          continue;
        return std::printf("region %d differs on %s\n", number, isa_name(isa)), false;
      }
    }
  }
  std::printf("regions have the same bits; %d were split into tasks\n", split);
  return split > 0;
}

void corrupt(Generator& generator, Case& x) {
  static constexpr int32_t kWild[] = {-1, -2, 16, 17, 1000, INT32_MAX, INT32_MIN};
  std::vector<Array>& arrays = generator.below(2) ? x.operands : x.results;
  Array& array = arrays[generator.below(arrays.size())];
  const auto code = x.codes.begin() + generator.below(x.codes.size());
  // clang-format off
  switch (generator.below(10)) {
    case 0: *code = kWild[generator.below(std::size(kWild))]; break;
    case 1: x.codes.insert(code, generator.below(50)); break;
    case 2: if (x.codes.size() > 1) x.codes.erase(code); break;
    case 3: x.codes.erase(code + 1, x.codes.end()); break;
    case 4: array.element = {generator.below(2) ? 1 : 8, 1}; break;
    case 5: if (!array.shape.empty()) array.shape[0] = generator.below(4); break;
    case 6: *code = generator.below(50); break;
    default: *code ^= 1 << generator.below(3);
  }
  // clang-format on
}

bool check_corruptions() {
  Generator generator(2);
  int refused = 0, accepted = 0;
  for (int number = 0; number < 8'000; ++number) {
    Case x = generator.make(700, true);
    for (int i = generator.below(3); i >= 0; --i) corrupt(generator, x);
    set_active_isa(number % supported_isa_count());
    std::vector<Bytes> operands = allocate(x.operands), results;
    ++(run(x, operands, false, results) < 0 ? refused : accepted);
  }
  std::printf("of the corrupted regions %d were refused, and %d ran\n", refused, accepted);
  return refused > 1000 && accepted > 500;
}

}  // namespace

int main() { return check_against_reference() && check_same_bits() && check_corruptions() ? 0 : 1; }
