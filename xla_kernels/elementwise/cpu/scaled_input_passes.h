// The passes that scale the inputs before a sweep, and restore the results after it. The sweep is
// the ordinary one, so the op's formula is not compiled again. These passes have short chains of
// dependent steps, and so need no interleaved registers.
#pragma once

#include "xla_kernels/elementwise/cpu/sweep.h"
#include "xla_kernels/elementwise/scaled_inputs.h"

namespace jaxcomplex::JC_TARGET {

template <class T, int kCapacity>
struct ScaledInputs {
  T operands[kMaxOperands][2 * kCapacity];
  T routes[kCapacity];
};

template <class F, class V, class S, int... k>
JC_INLINE void store_scaled_inputs(S& to, int index, const Numbers<V, Indices<k...>>& operands) {
  (store_lanes<F::OperandKinds::at(k)>(to.operands[k], index, operands[k]), ...);
}

// Fills `to` with ordinary operands, and returns whether any of them is worth computing.
template <class F, class T, int kCapacity>
JC_OUTLINE bool make_scaled_inputs(const Buffers<T>& given, int count,
                                   ScaledInputs<T, kCapacity>& to) {
  using V = Lanes<T>;
  const Buffers<T> buffers = given;
  MaskOf<V> any_usable{};
  for (int i = 0; i < count; i += V::kWidth) {
    const OperandsOf<F, V> operands = load_operands<F, V>(buffers, i);
    prefetch_buffers<F, V>(buffers, i, FirstIndices<F::OperandKinds::kCount>{}, Indices<0>{});
    const Routed<F, V> routed = with_scaled_input<F>(operands);
    store_scaled_inputs<F>(to, i, routed.operands);
    routed.route.store(to.routes + i);
    any_usable = any_usable | !(routed.route == kNothing);
  }
  return any(any_usable);
}

template <class F, int kResults, class V, class T, int... k>
JC_INLINE ResultsOf<F, V> load_results(const Buffers<T>& buffers, int index, Indices<k...>) {
  return {(k < kResults && is_wanted<F, k>(buffers)
               ? load_lanes<F::ValueKinds::at(k), V>(buffers.results[k], index)
               : Complex<V>{0, 0})...};
}

// `undo_scaled_input` on the first kResults results. Lists the elements that are left for the next
// tier in `left_out`, and returns how many those are.
template <class F, class T, int kResults>
JC_OUTLINE int restore(const Buffers<T>& given, int count, const T* routes, int* left_out) {
  using V = Lanes<T>;
  using R = ResultsOf<F, V>;
  const Buffers<T> buffers = given;
  int left_count = 0;
  for (int i = 0; i < count; i += V::kWidth) {
    const V route = V::load(routes + i);
    if (all(route == kItself)) continue;
    const OperandsOf<F, V> operands = load_operands<F, V>(buffers, i);
    R results = R::filled(0);
    if (!all(route == kNothing)) {
      results = load_results<F, kResults, V>(buffers, i, FirstIndices<kResultCount<F>>{});
    }
    const MaskOf<V> unserved = undo_scaled_input<F>(operands, route, results);
    store_results<F>(buffers, i, results, FirstIndices<kResults>{});
    if (JC_UNLIKELY(any(unserved))) left_count = list_lanes<V>(unserved, i, left_out, left_count);
  }
  return left_count;
}

}  // namespace jaxcomplex::JC_TARGET
