// The steps before and after an op's formula, for elements that are not all ordinary. An op's
// `rescaled` both scales the input and restores the results. Each step here runs all of it, and the
// compiler drops the half that is not used.
#pragma once

#include "xla_kernels/math/op.h"

namespace jaxcomplex::JC_TARGET {

// What the formula is run on for an element: its own operands, a scaled input, or a filler whose
// results are ignored.
enum Route { kItself, kScaledInput, kNothing };

template <class F, class V>
struct Routed {
  OperandsOf<F, V> operands;  // ordinary in every lane
  V route;
};

template <class F, class V>
JC_INLINE Routed<F, V> with_scaled_input(const OperandsOf<F, V>& operands) {
  const MaskOf<V> ordinary = is_ordinary<F>(operands);
  OperandsOf<F, V> scaled_input = operands;
  MaskOf<V> usable = ordinary;
  // A NaN has no scaled input.
  if (const MaskOf<V> settled = ordinary | has_nan(operands); !all(settled)) {
    evaluate_rescaled<F>(operands, [&](const OperandsOf<F, V>& x) JC_INLINE_LAMBDA {
      scaled_input = select(settled, operands, x);
      return ResultsOf<F, V>::filled(0);
    });
    usable = is_ordinary<F>(scaled_input);
  }
  return {select(usable, scaled_input, OperandsOf<F, V>::filled(kFiller)),
          select(ordinary, V(kItself), select(usable, V(kScaledInput), V(kNothing)))};
}

// Turns the scaled inputs' results into the elements' own, and sets the special values. Returns the
// lanes that are left for the next tier.
template <class F, class V>
JC_INLINE MaskOf<V> undo_scaled_input(const OperandsOf<F, V>& operands, V route,
                                      ResultsOf<F, V>& results) {
  const MaskOf<V> itself = route == kItself, nothing = route == kNothing;
  const ResultsOf<F, V> computed = results;
  if (!all(itself | nothing)) {
    results =
        evaluate_rescaled<F>(operands, [&](const auto&) JC_INLINE_LAMBDA { return computed; });
  }
  const MaskOf<V> declined = nothing | is_nan(results[0].re);
  const MaskOf<V> unserved = declined & !itself & !set_special<F>(operands, results);
  results = select(itself, computed, results);
  return unserved;
}

}  // namespace jaxcomplex::JC_TARGET
