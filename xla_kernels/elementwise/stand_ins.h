// The steps before and after an op's formula, for elements that are not all ordinary. Each runs the
// op's `rescaled`, and the compiler drops the half that it does not need.
#pragma once

#include "xla_kernels/math/op.h"

namespace jaxcomplex::JC_TARGET {

// What the formula gets for an element.
enum Route { kItself, kStandIn, kNothing };

template <class F, class V>
struct Routed {
  OperandsOf<F, V> operands;  // ordinary in every lane
  V route;
};

template <class F, class V>
JC_INLINE Routed<F, V> with_stand_in(const OperandsOf<F, V>& operands) {
  const MaskOf<V> ordinary = is_ordinary<F>(operands);
  OperandsOf<F, V> stand_in = operands;
  MaskOf<V> usable = ordinary;
  // A NaN has no stand-in.
  if (const MaskOf<V> settled = ordinary | has_nan(operands); !all(settled)) {
    evaluate_rescaled<F>(operands, [&](const OperandsOf<F, V>& x) JC_INLINE_LAMBDA {
      stand_in = select(settled, operands, x);
      return ResultsOf<F, V>::filled(0);
    });
    usable = is_ordinary<F>(stand_in);
  }
  return {select(usable, stand_in, OperandsOf<F, V>::filled(kFiller)),
          select(ordinary, V(kItself), select(usable, V(kStandIn), V(kNothing)))};
}

// Turns the stand-ins' results into the elements' own, and sets the special values. Returns the
// lanes that neither serves.
template <class F, class V>
JC_INLINE MaskOf<V> undo_stand_in(const OperandsOf<F, V>& operands, V route,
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
