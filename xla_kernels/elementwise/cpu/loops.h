// An op's compiled loops on one instruction set, as tables that one copy of `Tiers` can run.
#pragma once

#include "xla_kernels/elementwise/cpu/stand_in_passes.h"

namespace jaxcomplex::JC_TARGET {

// Small enough for L1, and a multiple of every HotLanes' width.
constexpr int kBatch = 384;

template <class T>
struct VectorLoops {
  using Sweep = int (*)(const Tile<T>&, int);
  int formulas;
  Sweep sweeps[kMaxResults][kMaxFormulas];  // by the number of slopes
  int (*sort_by_formula)(const Tile<T>&, int, int (*)[kBatch], int*);
  bool (*make_stand_ins)(const Tile<T>&, int, StandIns<T, kBatch>&);
  int (*restore[2])(const Tile<T>&, int, const T*, int*);  // without and with slopes
  int idle_share = 2;  // the first formula runs on all, if the others have one element in so many
};

struct HotLoops {
  Signature signature;
  VectorLoops<float> floats;
  VectorLoops<double> doubles;
  const VectorLoops<double>* floats_as_doubles = nullptr;  // a total op has these for `floats`
};

using ColdLoop = void (*)(const Tile<double>&, int);

// The scalar fallback is not worth more than one loop of a kind, and has nothing to sort.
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
                       make_stand_ins<F, T, kBatch>,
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
