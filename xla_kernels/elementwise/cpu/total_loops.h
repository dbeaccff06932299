// A total op's loops. It has only the first tier, and floats go through it as doubles.
#pragma once

#include "xla_kernels/elementwise/cpu/loops.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

// The results are for arrays of T. One loop serves with and without slopes.
template <class F, class T, int kFormula>
JC_OUTLINE int sweep_total(const Buffers<double>& given, int count) {
  using V = std::conditional_t<F::kHasOneBody, LongLanes, HotLanes<double>>;
  const Buffers<double> buffers = given;
  const bool with_slopes = BufferLayout{signature_of<F>()}.slopes_of(buffers) > 0;
  for (int i = 0; i < count; i += V::kWidth) {
    const OperandsOf<F, V> operands = load_operands<F, V>(buffers, i);
    // Sorting is the first to read a batch, and too quick to hide the wait for it.
    prefetch_buffers<F, V, kBatch>(buffers, i, FirstIndices<F::OperandKinds::kCount>{},
                                   FirstIndices<1>{});
    // Derivative rules pass NaN wherever they need no result.
    const auto results = all(has_nan(operands))
                             ? ResultsOf<F, V>::filled(kNaN)
                             : evaluate_total<F, T>(Formula<kFormula>{}, operands, with_slopes);
    store_results<F>(buffers, i, results, FirstIndices<kResultCount<F>>{});
  }
  return count;
}

template <class F, class T, int... k>
constexpr VectorLoops<double> total_loops_of(Indices<k...>) {
  VectorLoops<double> loops{F::kFormulas, {}, nullptr, nullptr, {}};
  if constexpr (F::kFormulas > 1) loops.sort_by_formula = sort_by_formula<F, double, kBatch>;
  // The longer the formulas, the sooner it pays to gather each one's elements.
  loops.idle_share = F::kHasOneBody ? 16 : 4;
  for (auto& sweeps : loops.sweeps) ((sweeps[k] = sweep_total<F, T, k>), ...);
  return loops;
}

template <class F, class T>
constexpr VectorLoops<double> kTotalLoops = total_loops_of<F, T>(FirstIndices<F::kFormulas>{});

template <class F>
constexpr HotLoops loops_of() {
  if constexpr (kIsTotal<F>) {
    return {signature_of<F>(), {}, kTotalLoops<F, double>, &kTotalLoops<F, float>};
  } else {
    return hot_loops_of<F>();
  }
}

template <class F>
constexpr ColdLoop cold_loop_of() {
  if constexpr (kIsTotal<F>) {
    return nullptr;
  } else {
    return sweep_unbounded<F>;
  }
}

}  // namespace jaxcomplex::JC_TARGET
