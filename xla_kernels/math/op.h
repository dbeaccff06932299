// What an op is, and how one is evaluated. docs/writing-a-kernel.md works through an example.
//
// An op is a struct that derives from `Op` or from a symmetry in symmetry.h. Its functions get the
// operands, folded by that symmetry, as arguments: Complex<V> if complex, and otherwise V.
//   ordinary(...)   the lanes on which `evaluate` neither overflows nor underflows
//   evaluate(...)   the values and slopes, for any lane type
//   special(...)    the results at a NaN, a pole or the like
// Tiny and huge operands are fast if it also has this, which gets them unfolded:
//   rescaled(..., op)  the results, by one call of op(...) on a scaled input (rescaling.h)
// An op of two operands and no symmetry is faster on a repeated second one if `evaluate` is these:
//   prepared(second)           the work that needs only that operand
//   finished(first, prepared)  the rest
// An op with several formulas sets kFormulas, and has in place of `evaluate`:
//   formula(...)               the number of the formula for each lane, 0 being the commonest
//   evaluate(Formula<k>, ...)  for each k. It may get other formulas' elements in unused lanes.
//
// An op's comment has these entries:
//   Budget     its errors in ULP. polynomial.h says what standard and high accuracy are.
//   Ordinary   the reason for its ordinary range.
//   Worst of   the worst error that tools/accuracy.py or special_accuracy.py has found, and where.
//              Those near 0.75 are mostly subnormal results, which scaling rounds a second time.
//   Bits of    hashes of its complex64 and complex128 results, for tests/native/kernel_test.cc.
#pragma once

#include "xla_kernels/math/ranges.h"
#include "xla_kernels/math/rescaling.h"

namespace jaxcomplex::JC_TARGET {

// Ordinary for every op, and so safe in lanes whose results are not used. As an integer it is 0.
constexpr double kFiller = 0.5;

// A holomorphic op's slopes are its derivatives by each operand. Other ops say what theirs are.
struct Op {
  using OperandKinds = Kinds<kComplex>;
  using ValueKinds = Kinds<kComplex>;
  static constexpr int kSlopes = 1, kFormulas = 1;

  template <class F, class X>
  static JC_INLINE X fold(X operands) {
    return operands;
  }
  template <class F, class R, class X>
  static JC_INLINE R unfold(R results, X) {
    return results;
  }
};

// Without `rescaled`, an op's operands are their own scaled input.
template <class F, class Call, class... X>
JC_INLINE auto call_rescaled(int, Call op, X... x) -> decltype(F::rescaled(x..., op)) {
  return F::rescaled(x..., op);
}
template <class F, class Call, class... X>
JC_INLINE auto call_rescaled(long, Call op, X... x) {
  return op(x...);
}

template <class F, class = void>
constexpr bool kPrepares = false;
template <class F>
constexpr bool kPrepares<F, decltype(void(&F::template prepared<Lanes<float>>))> = true;

template <int k>
struct Formula {
  JC_INLINE constexpr operator int() const { return k; }
};

template <class F>
constexpr int kResultCount = F::ValueKinds::kCount + F::kSlopes;
template <class F, class V>
using OperandsOf = Operands<V, F::OperandKinds::kCount>;
template <class F, class V>
using ResultsOf = Results<V, kResultCount<F>>;

template <class F>
JC_INLINE constexpr Signature signature_of() {
  static_assert(F::OperandKinds::kCount <= kMaxOperands && kResultCount<F> <= kMaxResults &&
                    F::kFormulas <= kMaxFormulas,
                "raise the limits in signature.h");
  Signature signature{F::OperandKinds::kCount, F::ValueKinds::kCount, F::kSlopes, {}, {}};
  for (int i = 0; i < kMaxOperands; ++i) signature.operand_kinds[i] = F::OperandKinds::at(i);
  for (int i = 0; i < kMaxResults; ++i) signature.value_kinds[i] = F::ValueKinds::at(i);
  return signature;
}

// Operand i, as the op's functions take it.
template <class F, int i, class X>
JC_INLINE auto argument(const X& operands) {
  if constexpr (F::OperandKinds::at(i) == kComplex) {
    return operands[i];
  } else {
    return operands[i].re;
  }
}

template <class F, class V, int... i>
JC_INLINE MaskOf<V> is_ordinary(const Numbers<V, Indices<i...>>& operands) {
  const auto folded = F::template fold<F>(operands);
  return F::ordinary(argument<F, i>(folded)...);
}

template <class F, class V, int... i>
JC_INLINE V formula_of(const Numbers<V, Indices<i...>>& operands) {
  const auto folded = F::template fold<F>(operands);
  return F::formula(argument<F, i>(folded)...);
}

template <class F, int kFormula, class V, int... i>
JC_INLINE ResultsOf<F, V> evaluate_formula(const Numbers<V, Indices<i...>>& operands) {
  const auto folded = F::template fold<F>(operands);
  if constexpr (F::kFormulas == 1) {
    return F::template unfold<F>(F::evaluate(argument<F, i>(folded)...), operands);
  } else {
    return F::template unfold<F>(F::evaluate(Formula<kFormula>{}, argument<F, i>(folded)...),
                                 operands);
  }
}

// Each lane by its own formula, from kFirst on. A formula runs only if some lane needs it.
template <class F, int kFirst = 0, class V, class I>
JC_INLINE ResultsOf<F, V> evaluate(const Numbers<V, I>& operands) {
  if constexpr (kFirst + 1 == F::kFormulas) {
    return evaluate_formula<F, kFirst>(operands);
  } else {
    const MaskOf<V> later = formula_of<F>(operands) > kFirst;
    const auto own =
        all(later) ? ResultsOf<F, V>::filled(0) : evaluate_formula<F, kFirst>(operands);
    return any(later) ? select(later, evaluate<F, kFirst + 1>(operands), own) : own;
  }
}

template <class F, class V, int... i, int... j>
JC_INLINE ResultsOf<F, V> evaluate_unbounded(const Numbers<V, Indices<i...>>& x, Indices<j...>) {
  using U = Unbounded;
  const auto r = evaluate<F>(OperandsOf<F, U>{Complex<U>{U::of(x[i].re), U::of(x[i].im)}...});
  return {Complex<V>{r[j].re.to_double(), r[j].im.to_double()}...};
}

template <class V>
JC_INLINE Complex<V> as_number(Complex<V> z) {
  return z;
}
template <class T>
JC_INLINE Complex<Lanes<T>> as_number(Lanes<T> x) {
  return {x, 0};
}

// `ordinary` takes the scaled input's operands, and gives their results.
template <class F, class V, class Ordinary, int... i>
JC_INLINE ResultsOf<F, V> evaluate_rescaled(const Numbers<V, Indices<i...>>& operands,
                                            Ordinary ordinary) {
  const auto op = [&](auto... x)
                      JC_INLINE_LAMBDA { return ordinary(OperandsOf<F, V>{as_number(x)...}); };
  return call_rescaled<F>(0, op, argument<F, i>(operands)...);
}

// Replaces the results where the operands are special, and says where that is.
template <class F, class V, int... i, int... j>
JC_INLINE MaskOf<V> set_special(const Numbers<V, Indices<i...>>& x,
                                Numbers<V, Indices<j...>>& results) {
  // Platforms differ on the sign of a NaN that they make, so it must not pick a side.
  const OperandsOf<F, V> operands{Complex<V>{select(is_nan(x[i].re), V(kNaN), x[i].re),
                                             select(is_nan(x[i].im), V(kNaN), x[i].im)}...};
  const auto folded = F::template fold<F>(operands);
  const Special<V> special = F::special(argument<F, i>(folded)...);
  if (any(special.found)) {
    const ResultsOf<F, V> own{special.results[j]...};
    results = select(special.found, F::template unfold<F>(own, operands), results);
  }
  return special.found;
}

}  // namespace jaxcomplex::JC_TARGET
