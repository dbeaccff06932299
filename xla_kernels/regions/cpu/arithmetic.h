// The commands for XLA's own operations. They round and treat special values as XLA does.
#pragma once

#include <math.h>

#include <utility>

#include "xla_kernels/math/complex/division.h"
#include "xla_kernels/regions/cpu/quick_calls.h"
#include "xla_kernels/regions/cpu/real_functions.h"

namespace jaxcomplex::JC_TARGET::interpreter {

// Stores formula(inputs...), which is one vector or the two parts of a complex one.
template <class V, class Formula, size_t... k>
JC_OUTLINE void sweep(const Command& command, const Frame& frame, Formula formula,
                      std::index_sequence<k...>) {
  using T = typename V::Element;
  const T* inputs[] = {frame.at<T>(command.inputs[k])...};
  const int64_t advances[] = {command.inputs[k].varies * kChunk<T>...};
  T *re = frame.at<T>(command.outputs[0]), *im = frame.at<T>(command.outputs[1]);
  for (const T* end = re + frame.length<T>(command.outputs[0]); re < end; re += kChunk<T>) {
    JC_UNROLL
    for (int i = 0; i < kChunk<T>; i += V::kWidth) {
      const auto result = formula(V::load(inputs[k] + i)...);
      if constexpr (sizeof result == sizeof(V)) {
        result.store(re + i);
      } else {
        result.re.store(re + i), result.im.store(im + i);
      }
    }
    ((inputs[k] += advances[k]), ...);
    if constexpr (sizeof...(k) == 4) im += kChunk<T>;
  }
}

template <class V, size_t kInputs, class Formula>
JC_INLINE void sweep(const Command& command, const Frame& frame, Formula formula) {
  sweep<V>(command, frame, formula, std::make_index_sequence<kInputs>{});
}

// So many numbers of any type, as the compiler's own vector.
template <class U, int kCount>
struct VectorOf {
  typedef U Type __attribute__((vector_size(kCount * sizeof(U))));
};

template <class To, class From, class T>
JC_OUTLINE void convert(const Command& command, const Frame& frame) {
  const char* from = frame.at<char>(command.inputs[0]);
  T* to = frame.at<T>(command.outputs[0]);
  const int length = frame.length<T>(command.outputs[0]);
  if (!command.inputs[0].varies)
    return fill(to, length, bit_cast<BitsOf<T>>(static_cast<To>(get<From>(from))));
  constexpr int kWidth = Lanes<double>::kWidth;
  for (int i = 0; i < length; i += kWidth) {
    typename VectorOf<From, kWidth>::Type given;
    memcpy(&given, from + i * sizeof(From), sizeof given);
    const auto converted = __builtin_convertvector(given, typename VectorOf<To, kWidth>::Type);
    memcpy(to + i, &converted, sizeof converted);
  }
}

// For operations that have no vector instruction.
template <class U, class V, class Function>
JC_OUTLINE V lane_by_lane(V a, V b, Function function) {
  U x[V::kWidth], y[V::kWidth];
  memcpy(x, &a, sizeof x), memcpy(y, &b, sizeof y);
  for (int i = 0; i < V::kWidth; ++i) x[i] = function(x[i], y[i]);
  return get<V>(x);
}

// True is stored as a value with every bit set, and false as 0.
template <class V>
JC_INLINE V truth(typename V::Mask mask) {
  return select(mask, V::of_bits(~typename V::Bits{}), V(0));
}

template <class V>
constexpr int kLastBit = 8 * sizeof(typename V::Element) - 1;

template <class V>
JC_INLINE V truth_of_sign(typename V::Bits bits) {
  return V::of_bits(0 - (bits >> kLastBit<V>));
}

template <class V>
JC_INLINE V integer_is_zero(typename V::Bits bits) {
  return truth_of_sign<V>(~(bits | (0 - bits)));
}

template <class V>
JC_INLINE V integer_less(V a, V b) {
  const auto difference = a.bits() - b.bits();  // whose sign is wrong where it overflows
  return truth_of_sign<V>(difference ^ ((a.bits() ^ b.bits()) & (difference ^ a.bits())));
}

template <class V>
JC_INLINE V integer_quotient(V a, V b) {
  using Unsigned = typename V::Unsigned;
  using Integer = std::make_signed_t<Unsigned>;
  const auto size = a.bits() ^ truth_of_sign<V>(a.bits()).bits();
  if (!all(sign_bit(integer_is_zero<V>((size | b.bits() | (b.bits() - 1)) >> 31)))) {
    return lane_by_lane<Integer>(a, b, [](Integer x, Integer y) {
      return y == 0 ? -1 : y == -1 ? static_cast<Integer>(0 - static_cast<Unsigned>(x)) : x / y;
    });
  }
  // With a divisor above 0 and 31 bits in each, doubles give the quotient.
  using Integers = typename VectorOf<Integer, V::kWidth>::Type;
  using Narrow = typename VectorOf<int32_t, V::kWidth>::Type;
  using Doubles = typename VectorOf<double, V::kWidth>::Type;
#define JC_AS(Type, x) __builtin_convertvector(x, Type)
  const Doubles quotient = JC_AS(Doubles, JC_AS(Narrow, get<Integers>(&a))) /
                           JC_AS(Doubles, JC_AS(Narrow, get<Integers>(&b)));
  const Integers whole = JC_AS(Integers, JC_AS(Narrow, quotient));
#undef JC_AS
  return get<V>(&whole);
}

// It is exact, and so the same in every maths library.
template <class V, class T = typename V::Element>
JC_INLINE V remainder_of(V a, V b) {
  return lane_by_lane<T>(a, b, [](T x, T y) { return static_cast<T>(fmod(double{x}, double{y})); });
}

// A shift by the value's width or more gives 0.
template <bool kLeft, class V>
JC_INLINE V shifted(V a, V count) {
  constexpr typename V::Unsigned kMask = kLastBit<V>;
  const auto by = count.bits() & kMask;
  return V::of_bits((kLeft ? a.bits() << by : a.bits() >> by) &
                    integer_is_zero<V>(count.bits() & ~kMask).bits());
}

// NaN if either is NaN, and +0 counts as above -0. A subnormal result becomes zero, whether or not
// the processor's `max` flushes it.
template <class V>
JC_INLINE V maximum(V a, V b) {
  const V larger = max(a, b), zero = V::of_bits(a.bits() & b.bits() & V::kSignBit);
  return select(a == a, select(larger == V(0), zero, larger), a);
}

template <class V>
JC_INLINE Complex<V> complex_product(V a, V b, V c, V d) {
  return {fma(a, c, -(b * d)), fma(a, d, b * c)};
}

// Whether x + iy is `factor` times u + iv, with a y that is finite and not zero.
template <class V>
JC_INLINE typename V::Mask is_multiple(V x, V y, V factor, V u, V v) {
  return (factor * u == x) & (factor * v == y) & !(y + y == y);
}

// Smith's method: divide through by the larger part of the denominator.
template <class V>
JC_INLINE Complex<V> complex_quotient(V a, V b, V c, V d) {
  // Both numbers are multiplied by -i where that makes the denominator's real part the larger.
  const auto turned = abs(c) < abs(d);
  const V large = select(turned, d, c), small = select(turned, -c, d);
  const V x = select(turned, b, a), y = select(turned, -a, b);
  const V ratio = divided(small, large), denominator = fma(ratio, small, large);
  V re = divided(fma(ratio, y, x), denominator), im = divided(fnma(ratio, x, y), denominator);

  // A quotient on an axis, such as -z / z, may be on a cut, and the rounding error of `ratio` would
  // move it off. Its zero gets the sign that XLA gives where the terms cancel.
  if (any((re * small == y) | (im * small == -x))) {
    const auto is_real = is_multiple(x, y, re, large, small);
    const auto is_imaginary = is_multiple(y, -x, im, large, small);
    const V zero = times_sign(V(0), large);
    re = select(is_imaginary, zero, re), im = select(is_real, zero, im);
  }
  return {re, im};
}

// Smith's method gives two NaNs for some zeros and infinities whose quotient C's Annex G defines.
// Those are taken from the `divide` op.
template <class T>
JC_OUTLINE void mend_quotients(const Command& command, const Frame& frame) {
  using V = Lanes<T>;
  T *re = frame.at<T>(command.outputs[0]), *im = frame.at<T>(command.outputs[1]);
  const int length = frame.length<T>(command.outputs[0]);
  int i = 0;
  for (; i + kChunk<T> <= length; i += kChunk<T>) {
    const T* x = re + i;
    const V sum = (V::load(x) + V::load(x + V::kWidth)) +
                  (V::load(x + 2 * V::kWidth) + V::load(x + 3 * V::kWidth));
    if (!all(sum == sum)) break;
  }
  // Zeros and NaNs are common, and need no call.
  for (; i < length; i += V::kWidth) {
    const auto input = [&](int k) JC_INLINE_LAMBDA {
      return V::load(frame.at<T>(command.inputs[k]) + i * command.inputs[k].varies);
    };
    const Complex<V> own{V::load(re + i), V::load(im + i)};
    const auto is_lost = is_nan(own.re) & is_nan(own.im);
    if (!any(is_lost)) continue;
    const Special<V> s = Divide::special<V>({input(0), input(1)}, {input(2), input(3)});
    // Here a subnormal compares equal to 0, but not in the op. Its bits would show in those of 1.
    V one = 1;
    for (int k = 0; k < 4; ++k)
      one = V::of_bits(one.bits() | select(input(k) == 0, abs(input(k)), V(0)).bits());
    if (any(is_lost & !(s.found & (one == 1)))) break;
    select(is_lost, s.results[0].re, own.re).store(re + i);
    select(is_lost, s.results[0].im, own.im).store(im + i);
  }
  if (i >= length) return;
  Call<T> call(frame, length);
  call.run(kDivide, command.inputs, 0);
  for (; i < length; ++i) {
    if (re[i] != re[i] && im[i] != im[i])
      re[i] = call.result(0)[2 * i], im[i] = call.result(0)[2 * i + 1];
  }
}

template <class T>
JC_INLINE void compute(const Command& command, const Frame& frame) {
  using V = Lanes<T>;
  using Integer = std::make_signed_t<BitsOf<T>>;
  using OtherFloat = std::conditional_t<sizeof(T) == 4, double, float>;
  using OtherInteger = std::make_signed_t<BitsOf<OtherFloat>>;
#define JC_CASE(opcode, inputs, parameters, formula) \
  case Opcode::opcode:                               \
    return sweep<V, inputs>(command, frame, [] parameters { return formula; });
#define JC_UNARY(opcode, formula) JC_CASE(opcode, 1, (V a), formula)
#define JC_BINARY(opcode, formula) JC_CASE(opcode, 2, (V a, V b), formula)
#define JC_ON_BITS(opcode, o) JC_BINARY(opcode, V::of_bits(a.bits() o b.bits()))
#define JC_FUNCTION(opcode, inputs, f)                  \
  case Opcode::opcode:                                  \
    return sweep<ChunkLanes<T>, inputs>(command, frame, \
                                        [](auto... x) JC_INLINE_LAMBDA { return f(x...); });
#define JC_QUICK(F, inputs, op) \
  case Opcode::k##F:            \
    return quick_call<F, T, inputs>(command, frame, op);
  switch (command.opcode) {
    // clang-format off
    JC_UNARY(kSqrt, square_root(a))
    JC_UNARY(kRound, round(a))
    JC_BINARY(kAdd, a + b)
    JC_BINARY(kSubtract, a - b)
    JC_BINARY(kMultiply, a * b)
    JC_BINARY(kDivide, divided(a, b))
    JC_BINARY(kRemainder, remainder_of(a, b))
    JC_BINARY(kMaximum, maximum(a, b))
    JC_BINARY(kMinimum, -maximum(-a, -b))
    JC_BINARY(kLess, truth<V>(a < b))
    JC_BINARY(kLessEqual, truth<V>((a < b) | (a == b)))
    JC_BINARY(kEqual, truth<V>(a == b))
    JC_ON_BITS(kAnd, &)
    JC_ON_BITS(kOr, |)
    JC_ON_BITS(kXor, ^)
    JC_BINARY(kShiftLeft, shifted<true>(a, b))
    JC_BINARY(kShiftRight, shifted<false>(a, b))
    JC_ON_BITS(kIntegerAdd, +)
    JC_ON_BITS(kIntegerSubtract, -)
    JC_ON_BITS(kIntegerMultiply, *)
    JC_BINARY(kIntegerDivide, integer_quotient(a, b))
    JC_BINARY(kIntegerLess, integer_less(a, b))
    JC_BINARY(kIntegerEqual, integer_is_zero<V>(a.bits() ^ b.bits()))
    JC_CASE(kSelect, 3, (V m, V a, V b), V::of_bits((m.bits() & a.bits()) | (~m.bits() & b.bits())))
    JC_CASE(kMultiplyAdd, 3, (V a, V b, V c), fma(a, b, c))
    JC_CASE(kMultiplySubtract, 3, (V a, V b, V c), fma(a, b, -c))
    JC_CASE(kComplexMultiply, 4, (V a, V b, V c, V d), complex_product(a, b, c, d))
    JC_CASE(kAddSquaredGap, 3, (V a, V b, V c), fma(a - b, a - b, c))
    JC_FUNCTION(kExp, 1, real_exp)
    JC_FUNCTION(kLog, 1, real_log)
    JC_FUNCTION(kTanh, 1, real_tanh)
    JC_FUNCTION(kPower, 2, real_power)
    JC_QUICK(QuickAbs, 2, kAbs)
    JC_QUICK(QuickCis, 1, kCis)
    JC_QUICK(QuickExp, 2, kExp)
    JC_QUICK(QuickLog, 2, kLog)
    JC_QUICK(QuickDivide, 4, kDivide)
    // clang-format on
    case Opcode::kComplexDivide:
      sweep<V, 4>(command, frame, [](V a, V b, V c, V d) { return complex_quotient(a, b, c, d); });
      return mend_quotients<T>(command, frame);
    case Opcode::kResizeFloat:
      return convert<T, OtherFloat, T>(command, frame);
    case Opcode::kResizeInteger:
      return convert<Integer, OtherInteger, T>(command, frame);
    case Opcode::kIntegerToFloat:
      return convert<T, Integer, T>(command, frame);
    default:
      return;
  }
#undef JC_QUICK
#undef JC_FUNCTION
#undef JC_ON_BITS
#undef JC_BINARY
#undef JC_UNARY
#undef JC_CASE
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
