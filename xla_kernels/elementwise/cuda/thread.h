// What one CUDA thread of an elementwise op does. It is plain C++, so that a machine without a
// GPU can run the same arithmetic and indexing.
//
// A call is two launches on one grid. The hot one computes the ordinary elements; it makes no
// calls, so the other tiers cost it no registers. A thread that left an element out says so by
// making its first value NaN, which needs no scratch memory. In the cold launch, only threads that
// find a NaN there go on.
//
// In place, the hot launch would destroy operands that the cold one reads. So it is skipped, and
// the cold launch takes every element.
//
// A total op leaves nothing out, and so has one launch.
#pragma once

#include "xla_kernels/elementwise/cuda/grid.h"
#include "xla_kernels/elementwise/cuda/locator.h"
#include "xla_kernels/elementwise/scaled_inputs.h"
#include "xla_kernels/math/total_op.h"

namespace jaxcomplex::JC_TARGET {

template <class F>
using LocatorOf = Locator<F::OperandKinds::kCount>;

// There is a hot kernel for each set of slopes, which computes no others. A set has a bit for each.
template <class F>
using SlopeSets = FirstIndices<1 << F::kSlopes>;

template <class F>
int wanted_slopes(const ElementwiseCall& call) {
  int set = 0;
  for (int k = kResultCount<F> - 1; k >= F::ValueKinds::kCount; --k) {
    set = 2 * set + (call.results[k] != nullptr);
  }
  return set;
}

// Aligned as a whole, so that it moves in one memory transaction.
template <class T>
struct alignas(2 * sizeof(T)) StoredComplex {
  T re, im;
};

template <Kind kKind, class T, class Wider = T>
JC_INLINE Complex<Lanes<Wider>> load_number(const void* array, int64_t index) {
  using V = Lanes<Wider>;
  if constexpr (kKind == kComplex) {
    const StoredComplex<T> z = static_cast<const StoredComplex<T>*>(array)[index];
    return {V::of(z.re), V::of(z.im)};
  } else {
    using Stored = std::conditional_t<kKind == kReal, T, int32_t>;
    return {V::of(static_cast<Wider>(static_cast<const Stored*>(array)[index])), 0};
  }
}

template <class F, class T, class Wider = T, int... k>
JC_INLINE OperandsOf<F, Lanes<Wider>> load_element(const ElementwiseCall& call, int64_t index,
                                                   Indices<k...> = {}) {
  if constexpr (sizeof...(k) == 0) {
    return load_element<F, T, Wider>(call, index, FirstIndices<F::OperandKinds::kCount>{});
  } else {
    return {load_number<F::OperandKinds::at(k), T, Wider>(call.operands[k],
                                                          call.is_scalar[k] ? 0 : index)...};
  }
}

template <Kind kKind, class T>
JC_INLINE void store_number(void* array, int64_t index, Complex<Lanes<T>> z) {
  if constexpr (kKind == kComplex) {
    static_cast<StoredComplex<T>*>(array)[index] = {z.re.v, z.im.v};
  } else {
    static_cast<T*>(array)[index] = z.re.v;
  }
}

template <class F, int kSlopeSet, class R, int... k>
JC_INLINE void store_element(const ElementwiseCall& call, int64_t index, const R& results,
                             Indices<k...>) {
  constexpr int kStored = ((kSlopeSet + 1) << F::ValueKinds::kCount) - 1;
  ((kStored >> k & 1 ? store_number<F::ValueKinds::at(k)>(call.results[k], index, results[k])
                     : void()),
   ...);
}

// Stores the results that the call wants, rounded to T.
template <class F, class T, class V, int... k>
JC_INLINE void store_wanted(const ElementwiseCall& call, int64_t index,
                            const Numbers<V, Indices<k...>>& r) {
  ((call.results[k]
        ? store_number<F::ValueKinds::at(k), T>(call.results[k], index, {r[k].re.v, r[k].im.v})
        : void()),
   ...);
}

template <class F, class T>
JC_INLINE T& first_value(const ElementwiseCall& call, int64_t thread) {
  return static_cast<T*>(call.results[0])[thread * parts_of(F::ValueKinds::at(0))];
}

// Thread number `thread` of `threads` takes every threads-th element, so a warp's are adjacent.
template <class F, class T, int kSlopeSet>
JC_INLINE void run_hot_thread(const ElementwiseCall& call, const LocatorOf<F>& locator,
                              int64_t thread, int64_t threads) {
  // The loads of the next two elements are in flight during the arithmetic of this one.
  auto now = OperandsOf<F, Lanes<T>>::filled(0), next = now, later = now;
  bool left_out = false;
  for (int64_t ahead = thread, i = thread - 2 * threads; i < call.count;
       ahead += threads, i += threads) {
    now = next, next = later;
    if (ahead < call.count) later = load_element<F, T>(locator.at(call, ahead), ahead);
    if (i < thread) continue;
    if (all(is_ordinary<F>(now))) {
      store_element<F, kSlopeSet>(call, i, evaluate<F>(now), FirstIndices<kResultCount<F>>{});
    } else {
      left_out = true;
    }
  }
  if (left_out) first_value<F, T>(call, thread) = static_cast<T>(kNaN);
}

// The first three tiers of cpu/tiers.h, for one element. Returns whether any of them took it.
template <class F, class V>
JC_SHARED_WHEN_COLD bool try_in_range(const OperandsOf<F, V>& operands, ResultsOf<F, V>& results) {
  const Routed<F, V> routed = with_scaled_input<F>(operands);
  if (!all(routed.route == kNothing)) results = evaluate<F>(routed.operands);
  return all(routed.route == kItself) ||
         !any(undo_scaled_input<F>(operands, routed.route, results));
}

// Every operand is read before any result is stored, so the call may be in place.
template <class F>
JC_SHARED_WHEN_COLD void complete_element(const ElementwiseCall& call, int64_t index,
                                          bool skip_ordinary) {
  if (!call.is_double) {
    const auto operands = load_element<F, float>(call, index);
    if (skip_ordinary && all(is_ordinary<F>(operands))) return;
    auto results = ResultsOf<F, Lanes<float>>::filled(0);
    if (try_in_range<F>(operands, results)) return store_wanted<F, float>(call, index, results);
  }
  const auto operands = call.is_double ? load_element<F, double>(call, index)
                                       : load_element<F, float, double>(call, index);
  if (call.is_double && skip_ordinary && all(is_ordinary<F>(operands))) return;
  auto results = ResultsOf<F, Lanes<double>>::filled(0);
  if (!try_in_range<F>(operands, results)) {
    results = evaluate_unbounded<F>(operands, FirstIndices<kResultCount<F>>{});
  }
  call.is_double ? store_wanted<F, double>(call, index, results)
                 : store_wanted<F, float>(call, index, results);
}

// One kernel serves every variant of the op, since ptxas compiles its callees anew for each.
template <class F>
JC_INLINE void run_cold_thread(const ElementwiseCall& call, const LocatorOf<F>& locator,
                               int64_t thread, int64_t threads) {
  if (thread >= call.count) return;
  const bool after_hot = !is_in_place(call);
  if (after_hot) {
    const Lanes<double> first =
        call.is_double ? first_value<F, double>(call, thread) : first_value<F, float>(call, thread);
    if (!any(is_nan(first))) return;
  }
  for (int64_t i = thread; i < call.count; i += threads) {
    complete_element<F>(locator.at(call, i), i, after_hot && i > thread);
  }
}

template <class F, class T, int... kFormula>
JC_INLINE void compute_total(const ElementwiseCall& call, int64_t index, Indices<kFormula...>) {
  using V = Lanes<double>;
  const OperandsOf<F, V> x = load_element<F, T, double>(call, index);
  V own = 0;
  if constexpr (F::kFormulas > 1) own = formula_of<F>(x);
  auto r = ResultsOf<F, V>::filled(0);
  if constexpr (F::kHasOneBody) {
    r = evaluate_total<F, T>(static_cast<int>(own.v), x, call.with_slopes);
  } else {
    ((all(own == kFormula)
          ? void(r = evaluate_total<F, T>(Formula<kFormula>{}, x, call.with_slopes))
          : void()),
     ...);
  }
  store_wanted<F, T>(call, index, r);
}

template <class F, class T>
JC_INLINE void run_total_thread(const ElementwiseCall& call, const LocatorOf<F>& locator,
                                int64_t thread, int64_t threads) {
  constexpr FirstIndices<F::kFormulas> kFormulas;
  for (int64_t i = thread; i < call.count; i += threads) {
    compute_total<F, T>(locator.at(call, i), i, kFormulas);
  }
}

}  // namespace jaxcomplex::JC_TARGET
