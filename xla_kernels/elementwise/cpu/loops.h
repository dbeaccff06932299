// An op's compiled loops on one instruction set, as tables that one copy of `Tiers` can run.
#pragma once

#include "xla_kernels/elementwise/cpu/scaled_input_passes.h"

namespace jaxcomplex::JC_TARGET {

// The elements that go through the tiers together: few enough for L1, and a multiple of every
// HotLanes' width.
constexpr int kBatch = 384;

template <class T>
struct VectorLoops {
  using Sweep = int (*)(const Buffers<T>&, int);
  int formulas;
  Sweep sweeps[kMaxResults][kMaxFormulas];  // by the number of slopes
  int (*sort_by_formula)(const Buffers<T>&, int, int (*)[kBatch], int*);
  bool (*make_scaled_inputs)(const Buffers<T>&, int, ScaledInputs<T, kBatch>&);
  int (*restore[2])(const Buffers<T>&, int, const T*, int*);  // without and with slopes
  // If at most 1 element in this many needs another formula, the commonest runs on all of them.
  int idle_share = 2;
};

struct HotLoops {
  Signature signature;
  VectorLoops<float> floats;
  VectorLoops<double> doubles;
  const VectorLoops<double>* floats_as_doubles = nullptr;  // a total op has these for `floats`
};

using ColdLoop = void (*)(const Buffers<double>&, int);

// To save compile time, the scalar fallback has one loop for all formulas and any number of slopes.
// With one lane, sorting by formula would gain nothing.
template <class T>
constexpr bool kHasOneLoop = HotLanes<T>::kWidth == 1;

template <class F, class T, int kSlopes>
constexpr int kResultsWith = F::ValueKinds::kCount + (kHasOneLoop<T> ? F::kSlopes : kSlopes);

template <class F, class T, int kSlopes, int... k>
constexpr void set_sweeps(VectorLoops<T>& loops, Indices<k...>) {
  constexpr int kResults = kResultsWith<F, T, kSlopes>;
  constexpr bool kIsSorted = sizeof...(k) == F::kFormulas;
  ((loops.sweeps[kSlopes][k] = sweep<F, T, kResults, (kIsSorted ? k : kOwnFormula)>), ...);
  if constexpr (kSlopes > 0) set_sweeps<F, T, kSlopes - 1>(loops, Indices<k...>{});
}

template <class F, class T>
constexpr VectorLoops<T> vector_loops_of() {
  constexpr int kFormulas = kHasOneLoop<T> ? 1 : F::kFormulas;
  VectorLoops<T> loops{kFormulas,
                       {},
                       nullptr,
                       make_scaled_inputs<F, T, kBatch>,
                       {restore<F, T, kResultsWith<F, T, 0>>, restore<F, T, kResultCount<F>>}};
  if constexpr (kFormulas > 1) loops.sort_by_formula = sort_by_formula<F, T, kBatch>;
  set_sweeps<F, T, F::kSlopes>(loops, FirstIndices<kFormulas>{});
  return loops;
}

template <class F>
constexpr HotLoops hot_loops_of() {
  return {signature_of<F>(), vector_loops_of<F, float>(), vector_loops_of<F, double>()};
}

}  // namespace jaxcomplex::JC_TARGET
