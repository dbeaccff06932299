// A plain interpreter of a well-formed region, one point at a time. It follows "Regions"
// in docs/formats.md, and shares only the ops' kernels with the real one. The opcodes are numbers
// here, so that renumbering them there is caught.
#pragma once

#include <cmath>
#include <cstring>
#include <limits>
#include <string_view>
#include <vector>

#include "xla_kernels/elementwise/cpu/run.h"
#include "xla_kernels/elementwise/op_table.h"
#include "xla_kernels/regions/program.h"

namespace jaxcomplex::reference {

using Bytes = std::vector<char>;
using regions::Array;

// The ops that a program may call, as docs/ops.md has them: complex, real or integer.
struct Op {
  int row;
  std::string_view operands, results;
};
constexpr std::string_view kOpNames = "exp log divide polar abs small_power";
constexpr Op kOps[] = {{kExp, "c", "c"},     {kLog, "c", "cc"}, {kDivide, "cc", "ccc"},
                       {kPolar, "rr", "cc"}, {kAbs, "c", "rc"}, {kSmallPower, "ci", "cc"}};
constexpr const Op& kDivideOp = kOps[2];

// How much the format says about a value. Nothing is known of what is made from a rough value, or
// from the bits of a NaN that arithmetic gave.
enum class Known { kBits, kIsNan, kRoughly, kNothing };

struct Value {
  uint64_t bits = 0;
  bool wide = false;
  Known known = Known::kBits;
  double tolerance = 0;  // if it is rough
  int opcode = 0;        // that made it

  double number() const { return wide ? as<double>() : as<float>(); }
  int64_t integer() const { return wide ? as<int64_t>() : as<int32_t>(); }

  template <class T>
  T as() const {
    T x;
    std::memcpy(&x, &bits, sizeof x);
    return x;
  }
};

inline Value of_bits(uint64_t bits, bool wide) { return {wide ? bits : bits & 0xffffffff, wide}; }
inline Value truth(bool is_true, bool wide) { return of_bits(is_true ? ~uint64_t{0} : 0, wide); }
inline Value unknown(bool wide) { return {0, wide, Known::kNothing}; }

template <class T>
Value number(T x) {
  Value value{0, sizeof x == 8, std::isnan(x) ? Known::kIsNan : Known::kBits};
  std::memcpy(&value.bits, &x, sizeof x);
  return value;
}

inline bool allows(const Value& expected, const Value& actual) {
  switch (expected.known) {
    case Known::kBits:
      return actual.bits == expected.bits;
    case Known::kIsNan:
      return std::isnan(actual.number());
    case Known::kRoughly:
      return std::abs(actual.number() - expected.number()) <= expected.tolerance;
    default:
      return true;
  }
}

// Appends the values and slopes that the op gives alone.
inline void call(const Op& op, bool wide, const Value* inputs, std::vector<Value>& outputs) {
  const int bytes = wide ? 8 : 4;
  alignas(16) char operands[kMaxOperands][16] = {}, results[kMaxResults][16] = {};
  ElementwiseCall alone{1, wide, op.results.size() > 1, {}, {}, {}};
  bool is_known = true;
  for (size_t k = 0; k < op.operands.size(); ++k) {
    alone.operands[k] = operands[k];
    for (int part = 0; part <= (op.operands[k] == 'c'); ++part, ++inputs) {
      std::memcpy(operands[k] + part * bytes, &inputs->bits, bytes);
      is_known &= inputs->known == Known::kBits;
    }
  }
  for (size_t k = 0; k < op.results.size(); ++k) alone.results[k] = results[k];
  if (is_known) scalar::run_elementwise(op.row, alone, 0, 1);
  for (size_t k = 0; k < op.results.size(); ++k) {
    for (int part = 0; part <= (op.results[k] == 'c'); ++part) {
      Value result{0, wide, is_known ? Known::kBits : Known::kNothing};
      std::memcpy(&result.bits, results[k] + part * bytes, bytes);
      if (std::isnan(result.number())) result.known = Known::kIsNan;
      outputs.push_back(result);
    }
  }
}

// The opcodes that read floats. They take subnormals for zero.
template <class T>
class Floats {
 public:
  void run(int opcode, const Value* inputs, int count, std::vector<Value>& outputs) {
    T x[4] = {};
    for (int i = 0; i < count; ++i) {
      x[i] = flushed(inputs[i].as<T>());
      is_known_ &= inputs[i].known <= Known::kIsNan;
      // The maths library's fmod may or may not see a subnormal.
      is_known_ &= opcode != 16 || x[i] == inputs[i].as<T>() || std::isnan(x[i]);
    }
    const size_t first = outputs.size();
    if (opcode == 36) {
      outputs.push_back(number(fused(x[0], x[2], -rounded(x[1] * x[3]))));
      outputs.push_back(number(fused(x[0], x[3], rounded(x[1] * x[2]))));
    } else if (opcode == 37) {
      const auto [re, im] = quotient(x[0], x[1], x[2], x[3]);
      if (std::isnan(re) && std::isnan(im)) {
        call(kDivideOp, kWide, inputs, outputs);
        outputs.resize(first + 2);
      } else {
        outputs.push_back(number(re)), outputs.push_back(number(im));
      }
    } else {
      outputs.push_back(real(opcode, x[0], x[1], x[2]));
    }
    for (size_t i = first; i < outputs.size() && !is_known_; ++i)
      outputs[i].known = Known::kNothing;
  }

 private:
  static constexpr bool kWide = sizeof(T) == 8;
  using Limits = std::numeric_limits<T>;

  template <class U>
  static U flushed(U x) {
    return std::fpclassify(x) == FP_SUBNORMAL ? std::copysign(U{0}, x) : x;
  }

  // Processors differ on whether to flush what rounds up to the least normal number.
  template <class U>
  U rounded(U x) {
    is_known_ &= std::abs(x) != std::numeric_limits<U>::min();
    return flushed(x);
  }

  T fused(T a, T b, T c) { return rounded(std::fma(a, b, c)); }

  // One ULP for the kernel, and one for the maths library.
  static Value roughly(T x) {
    Value value = number(flushed(x));
    if (!std::isfinite(x) || x == 0) return value;
    value.known = Known::kRoughly;
    value.tolerance = 2 * Limits::epsilon() * std::abs(x) + Limits::min();
    return value;
  }

  static T maximum(T a, T b) {
    if (std::isnan(a) || std::isnan(b)) return Limits::quiet_NaN();
    return a > b || (a == b && std::signbit(b)) ? a : b;
  }

  Value real(int opcode, T a, T b, T c) {
    // clang-format off
    switch (opcode) {
      case 5: return number(rounded(static_cast<std::conditional_t<kWide, float, double>>(a)));
      case 8: return number(std::sqrt(a));
      case 9: return roughly(std::exp(a));
      case 10: return roughly(std::log(a));
      case 11: return number(std::nearbyint(a));
      case 12: return number(flushed(a + b));
      case 13: return number(flushed(a - b));
      case 14: return number(rounded(a * b));
      case 15: return number(rounded(a / b));
      case 16: return remainder(a, b);
      case 17: return number(maximum(a, b));
      case 18: return number(-maximum(-a, -b));
      case 19: return truth(a < b, kWide);
      case 20: return truth(a <= b, kWide);
      case 21: return truth(a == b, kWide);
      case 40: return roughly(std::tanh(a));
      case 41: return roughly(std::pow(a, b));
      case 42: return number(fused(flushed(a - b), flushed(a - b), c));
      case 34: return number(fused(a, b, c));
      default: return number(fused(a, b, -c));
    }
    // clang-format on
  }

  static Value remainder(T a, T b) {
    const T x = std::fmod(a, b);
    return std::fpclassify(x) == FP_SUBNORMAL ? unknown(kWide) : number(x);
  }

  // Smith's method, but a real or imaginary multiple of c + id has a quotient on that axis.
  std::pair<T, T> quotient(T a, T b, T c, T d) {
    const bool is_steep = std::abs(c) < std::abs(d);
    T re, im;
    if (is_steep) {
      const T ratio = rounded(c / d), denominator = fused(ratio, c, d);
      re = rounded(fused(ratio, a, b) / denominator);
      im = rounded(fused(ratio, b, -a) / denominator);
    } else {
      const T ratio = rounded(d / c), denominator = fused(ratio, d, c);
      re = rounded(fused(ratio, b, a) / denominator);
      im = rounded(fused(ratio, -a, b) / denominator);
    }
    const T zero = std::copysign(T{0}, is_steep ? d : c);
    const auto is_ordinary = [](T x) { return std::isfinite(x) && x != 0; };
    if (is_ordinary(is_steep ? a : b) && rounded(re * c) == a && rounded(re * d) == b)
      return {re, zero};
    if (is_ordinary(is_steep ? b : a) && rounded(im * d) == -a && rounded(im * c) == b)
      return {zero, im};
    return {re, im};
  }

  bool is_known_ = true;
};

inline Value on_bits(int opcode, const Value& a, const Value& b, const Value& c) {
  const bool wide = a.wide;
  const uint64_t length = wide ? 64 : 32;
  const int64_t i = a.integer(), j = b.integer();
  // clang-format off
  switch (opcode) {
    case 6: return of_bits(i, !wide);
    case 7: return wide ? number(static_cast<double>(i)) : number(static_cast<float>(i));
    case 22: return of_bits(a.bits & b.bits, wide);
    case 23: return of_bits(a.bits | b.bits, wide);
    case 24: return of_bits(a.bits ^ b.bits, wide);
    case 25: return of_bits(b.bits < length ? a.bits << b.bits : 0, wide);
    case 26: return of_bits(b.bits < length ? a.bits >> b.bits : 0, wide);
    case 27: return of_bits(a.bits + b.bits, wide);
    case 28: return of_bits(a.bits - b.bits, wide);
    case 29: return of_bits(a.bits * b.bits, wide);
    case 30: return j == -1 ? of_bits(0 - a.bits, wide) : of_bits(j == 0 ? -1 : i / j, wide);
    case 31: return truth(i < j, wide);
    case 32: return truth(i == j, wide);
    default: return of_bits((a.bits & b.bits) | (~a.bits & c.bits), wide);
  }
  // clang-format on
}

// Opcodes 43 to 47 are within 3 ULP in norm of the truth, and the op is within 1.
template <class T>
void quick(int opcode, const Value* inputs, int count, std::vector<Value>& outputs) {
  using Limits = std::numeric_limits<T>;
  constexpr Op kQuick[] = {kOps[4], {kCis, "r", "c"}, kOps[0], kOps[1], kDivideOp};
  const size_t first = outputs.size();
  call(kQuick[opcode - 43], sizeof(T) == 8, inputs, outputs);
  outputs.resize(first + 1 + (opcode > 43));
  const double half = std::hypot(outputs[first].number() / 2, outputs.back().number() / 2);
  for (auto part = outputs.begin() + first; part != outputs.end(); ++part) {
    if (part->known == Known::kBits && std::isfinite(half))
      part->known = Known::kRoughly, part->tolerance = 8 * Limits::epsilon() * half + Limits::min();
    for (int i = 0; i < count; ++i) {  // a subnormal may or may not count
      if (std::fpclassify(inputs[i].as<T>()) == FP_SUBNORMAL) part->known = Known::kNothing;
    }
  }
}

inline int input_count(int opcode) {
  constexpr int kFrom40[] = {1, 2, 3, 2, 1, 2, 2, 4};
  return opcode >= 40 ? kFrom40[opcode - 40] : 1 + (opcode > 11) + (opcode > 32) + (opcode > 35);
}

// Appends what an opcode defines that has no immediates.
inline void compute(int opcode, const Value* inputs, int count, std::vector<Value>& outputs) {
  const Value& first = inputs[0];
  if (opcode >= 43)
    return (first.wide ? quick<double> : quick<float>)(opcode, inputs, count, outputs);
  if (opcode != 6 && opcode != 7 && (opcode < 22 || opcode > 33)) {
    return first.wide ? Floats<double>().run(opcode, inputs, count, outputs)
                      : Floats<float>().run(opcode, inputs, count, outputs);
  }
  if (opcode == 33 && first.known == Known::kBits && (first.bits == 0 || first.integer() == -1))
    return outputs.push_back(inputs[first.bits ? 1 : 2]);
  outputs.push_back(on_bits(opcode, first, inputs[1], inputs[2]));
  for (int i = 0; i < count; ++i) {
    if (inputs[i].known != Known::kBits) outputs.back().known = Known::kNothing;
  }
}

// What is stored to one part of a result.
class Total {
 public:
  void add(const Value& term) {
    last_ = term, ++count_;
    const double x = term.number();
    is_known_ &= term.known != Known::kNothing;
    is_whole_ &= term.known == Known::kBits && x == std::floor(x);
    sum_ += x, tolerance_ += term.tolerance;
    if (std::isfinite(x)) size_ += std::abs(x);
  }

  // The product is not rounded, and may be out of range.
  void add_product(const Value& a, const Value& b, int sign) {
    const double x = flushed(a), y = flushed(b), product = sign * x * y;
    Value term = number(product);
    if (a.known > Known::kIsNan || b.known > Known::kIsNan) term.known = Known::kNothing;
    if (std::isinf(product) && std::isfinite(x) && std::isfinite(y)) term.known = Known::kNothing;
    add(term), opcode_ = 39;
  }

  void take_maximum(const Value& term) {
    if (count_ > 0) {
      const Value pair[] = {last_, term};
      std::vector<Value> larger;
      compute(17, pair, 2, larger);
      last_ = larger[0], last_.opcode = 38;
    } else {
      last_ = term, count_ = 1;
    }
  }

  Value value(bool wide) const {
    if (count_ == 1 && opcode_ == 1) return last_;
    Value total = wide ? sum<double>() : sum<float>();
    total.opcode = opcode_;
    return total;
  }

 private:
  static double flushed(const Value& x) {
    const double least =
        x.wide ? std::numeric_limits<double>::min() : std::numeric_limits<float>::min();
    return std::abs(x.number()) < least ? 0 : x.number();
  }

  template <class T>
  Value sum() const {
    using Limits = std::numeric_limits<T>;
    if (!is_known_ || size_ > Limits::max() / 2) return unknown(sizeof(T) == 8);
    Value total = number(static_cast<T>(sum_));
    // Small whole numbers have one sum in any order, so that not even one can go missing.
    if (!std::isfinite(sum_) || (is_whole_ && size_ * Limits::epsilon() < 1)) return total;
    total.known = Known::kRoughly;
    total.tolerance = static_cast<double>(size_) * Limits::epsilon() * (std::log2(count_) + 4) +
                      2 * count_ * Limits::min() + tolerance_;
    return total;
  }

  Value last_;
  int opcode_ = 1;
  double count_ = 0, tolerance_ = 0;
  long double sum_ = 0, size_ = 0;
  bool is_known_ = true, is_whole_ = true;
};

inline Value part_at(const Bytes& bytes, const Array& array, size_t index) {
  const int size = array.element.part_bytes;
  if (size == 1) return truth(bytes[index], false);
  Value value{0, size == 8};
  std::memcpy(&value.bits, &bytes[index * size], size);
  return value;
}

inline size_t part_count(const Array& array) {
  size_t parts = array.element.parts;
  for (const int64_t size : array.shape) parts *= size;
  return parts;
}

class Interpreter {
 public:
  Interpreter(const std::vector<int32_t>& program, const std::vector<Array>& operands,
              const std::vector<Bytes>& memory, const std::vector<Array>& results)
      : program_(program), operands_(operands), memory_(memory), results_(results) {}

  // For each part of each result.
  std::vector<std::vector<Total>> run(const std::vector<int64_t>& box) {
    for (const Array& result : results_) totals_.emplace_back(part_count(result));
    int64_t points = 1;
    for (const int64_t size : box) points *= size;
    point_.resize(box.size());
    for (int64_t number = 0; number < points; ++number) {
      int64_t rest = number;
      for (size_t axis = 0; axis < box.size(); rest /= box[axis++]) point_[axis] = rest % box[axis];
      run_at_the_point();
    }
    return std::move(totals_);
  }

 private:
  int32_t next() { return program_[position_++]; }

  size_t next_index(const Array& array) {
    int64_t index = 0;
    for (const int64_t size : array.shape) {
      const int32_t axis = next();
      index = index * size + (axis == -1 ? 0 : point_[axis]);
    }
    return index * array.element.parts;
  }

  void run_at_the_point() {
    values_.clear(), position_ = 2, undefined_ = 0;
    while (position_ < program_.size()) {
      const bool is_undefined = undefined_ > 0;
      undefined_ -= is_undefined;
      const size_t first = values_.size();
      const int opcode = next();
      run_instruction(opcode);
      for (size_t i = first; i < values_.size(); ++i) {
        values_[i].opcode = opcode;
        if (is_undefined) values_[i].known = Known::kNothing;
      }
    }
  }

  void run_instruction(int opcode) {
    Value inputs[8];
    if (opcode == 0) {
      const int operand = next();
      const Array& array = operands_[operand];
      const size_t index = next_index(array);
      for (int part = 0; part < array.element.parts; ++part)
        values_.push_back(part_at(memory_[operand], array, index + part));
    } else if (opcode == 1 || opcode == 38 || opcode == 39) {
      const int result = next(), parts = results_[result].element.parts;
      Total* const totals = &totals_[result][next_index(results_[result])];
      for (int i = 0; i < parts * (1 + (opcode == 39)); ++i) inputs[i] = values_[next()];
      for (int part = 0; part < parts; ++part) {
        if (opcode == 1) totals[part].add(inputs[part]);
        if (opcode == 38) totals[part].take_maximum(inputs[part]);
        if (opcode != 39) continue;
        totals[part].add_product(inputs[0], inputs[parts + part], 1);
        if (parts == 2) totals[part].add_product(inputs[1], inputs[3 - part], part ? 1 : -1);
      }
    } else if (opcode == 2) {
      const bool wide = next();
      const uint64_t low = static_cast<uint32_t>(next()), high = static_cast<uint32_t>(next());
      values_.push_back(of_bits(high << 32 | low, wide));
    } else if (opcode == 3) {
      const Op& op = kOps[next()];
      const bool wide = next();
      int count = 0;
      for (const char kind : op.operands) {
        for (int part = 0; part <= (kind == 'c'); ++part) inputs[count++] = values_[next()];
      }
      call(op, wide, inputs, values_);
    } else if (opcode == 4) {
      const int count = next();
      const Value& guard = values_[next()];
      if (guard.known != Known::kBits || guard.bits == 0) undefined_ = count;
    } else {
      const int count = input_count(opcode);
      for (int i = 0; i < count; ++i) inputs[i] = values_[next()];
      compute(opcode, inputs, count, values_);
    }
  }

  const std::vector<int32_t>& program_;
  const std::vector<Array>& operands_;
  const std::vector<Bytes>& memory_;
  const std::vector<Array>& results_;
  std::vector<std::vector<Total>> totals_;
  std::vector<int64_t> point_;
  std::vector<Value> values_;
  size_t position_ = 0;
  int undefined_ = 0;  // how many instructions a false guard still covers
};

}  // namespace jaxcomplex::reference
