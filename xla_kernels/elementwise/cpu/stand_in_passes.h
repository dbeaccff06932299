// The passes before and after a sweep of elements that are not all ordinary. The op's formula is
// not compiled again for them, and as these chains are short, single registers keep the processor
// busy.
#pragma once

#include "xla_kernels/elementwise/cpu/sweep.h"
#include "xla_kernels/elementwise/stand_ins.h"

namespace jaxcomplex::JC_TARGET {

template <class T, int kCapacity>
struct StandIns {
  T operands[kMaxOperands][2 * kCapacity];
  T routes[kCapacity];
};

template <class F, class V, class S, int... k>
JC_INLINE void store_stand_ins(S& to, int index, const Numbers<V, Indices<k...>>& operands) {
  (store_lanes<F::OperandKinds::at(k)>(to.operands[k], index, operands[k]), ...);
}

// Fills `to` with ordinary operands, and returns whether any of them is worth computing.
template <class F, class T, int kCapacity>
JC_OUTLINE bool make_stand_ins(const Tile<T>& given, int count, StandIns<T, kCapacity>& to) {
  using V = Lanes<T>;
  const Tile<T> tile = given;
  MaskOf<V> any_usable{};
  for (int i = 0; i < count; i += V::kWidth) {
    const OperandsOf<F, V> operands = load_operands<F, V>(tile, i);
    prefetch_tile<F, V>(tile, i, FirstIndices<F::OperandKinds::kCount>{}, Indices<0>{});
    const Routed<F, V> routed = with_stand_in<F>(operands);
    store_stand_ins<F>(to, i, routed.operands);
    routed.route.store(to.routes + i);
    any_usable = any_usable | !(routed.route == kNothing);
  }
  return any(any_usable);
}

template <class F, int kResults, class V, class T, int... k>
JC_INLINE ResultsOf<F, V> load_results(const Tile<T>& tile, int index, Indices<k...>) {
  return {(k < kResults && is_wanted<F, k>(tile)
               ? load_lanes<F::ValueKinds::at(k), V>(tile.results[k], index)
               : Complex<V>{0, 0})...};
}

// `undo_stand_in` on the first kResults results. Lists the elements that are left for the next tier
// in `left_out`, and returns how many those are.
template <class F, class T, int kResults>
JC_OUTLINE int restore(const Tile<T>& given, int count, const T* routes, int* left_out) {
  using V = Lanes<T>;
  using R = ResultsOf<F, V>;
  const Tile<T> tile = given;
  int left_count = 0;
  for (int i = 0; i < count; i += V::kWidth) {
    const V route = V::load(routes + i);
    if (all(route == kItself)) continue;
    const OperandsOf<F, V> operands = load_operands<F, V>(tile, i);
    R results = R::filled(0);
    if (!all(route == kNothing)) {
      results = load_results<F, kResults, V>(tile, i, FirstIndices<kResultCount<F>>{});
    }
    const MaskOf<V> unserved = undo_stand_in<F>(operands, route, results);
    store_results<F>(tile, i, results, FirstIndices<kResults>{});
    if (JC_UNLIKELY(any(unserved))) left_count = list_lanes<V>(unserved, i, left_out, left_count);
  }
  return left_count;
}

}  // namespace jaxcomplex::JC_TARGET
