// The loops that an op is compiled into. Each takes a count that is a multiple of its lane type's
// width.
#pragma once

#include "xla_kernels/elementwise/cpu/buffers.h"
#include "xla_kernels/math/op.h"

namespace jaxcomplex::JC_TARGET {

// A loop that never asks which element a lane holds takes them in the order that is quickest for
// complex numbers, and not kInOrder.
template <Kind kKind, class V, bool kInOrder = true>
JC_INLINE Complex<V> load_lanes(const void* array, int64_t index) {
  using T = typename V::Element;
  Complex<V> z{0, 0};
  if constexpr (kKind == kComplex) {
    V::template load_pairs<kInOrder>(static_cast<const T*>(array) + 2 * index, z.re, z.im);
  } else if constexpr (kKind == kReal) {
    z.re = V::load(static_cast<const T*>(array) + index);
  } else {
    // Converting a large integer to float rounds it. An op that needs it exactly calls it not
    // ordinary, and then gets it as a double in a later tier.
    T reals[V::kWidth];
    for (int i = 0; i < V::kWidth; ++i) reals[i] = static_cast<T>(read<int32_t>(array, index + i));
    z.re = V::load(reals);
  }
  if (kKind != kComplex && !kInOrder) z.re = z.re.reordered();
  return z;
}

template <class F, class V, bool kInOrder, class T, int... k>
JC_INLINE OperandsOf<F, V> load_operands(const Buffers<T>& buffers, int64_t index, Indices<k...>) {
  return {load_lanes<F::OperandKinds::at(k), V, kInOrder>(buffers.operands[k],
                                                          index & buffers.index_masks[k])...};
}

template <class F, class V, bool kInOrder = true, class T>
JC_INLINE OperandsOf<F, V> load_operands(const Buffers<T>& buffers, int64_t index) {
  return load_operands<F, V, kInOrder>(buffers, index, FirstIndices<F::OperandKinds::kCount>{});
}

template <Kind kKind, bool kInOrder = true, class V>
JC_INLINE void store_lanes(void* array, int64_t index, Complex<V> z) {
  using T = typename V::Element;
  if (kKind != kComplex && !kInOrder) z.re = z.re.reordered();
  if constexpr (kKind == kComplex) {
    V::template store_pairs<kInOrder>(static_cast<T*>(array) + 2 * index, z.re, z.im);
  } else if constexpr (kKind == kReal) {
    z.re.store(static_cast<T*>(array) + index);
  } else {
    T reals[V::kWidth];
    z.re.store(reals);
    for (int i = 0; i < V::kWidth; ++i) write(array, index + i, static_cast<int32_t>(reals[i]));
  }
}

template <class F, int k, class T>
JC_INLINE bool is_wanted(const Buffers<T>& buffers) {
  return k < F::ValueKinds::kCount || buffers.results[k];
}

// Compilers move the work on a slope into the branch that stores it.
template <class F, bool kInOrder = true, class T, class R, int... k>
JC_INLINE void store_results(const Buffers<T>& buffers, int64_t index, const R& results,
                             Indices<k...>) {
  ((is_wanted<F, k>(buffers)
        ? store_lanes<F::ValueKinds::at(k), kInOrder>(buffers.results[k], index, results[k])
        : void()),
   ...);
}

// One turn of a sweep takes so long that the processor's own prefetcher leaves the memory idle.
template <class V, Kind kKind, int kBytesAhead>
JC_INLINE void prefetch(const void* array, int64_t index) {
  constexpr int kSize = size_of<typename V::Element>(kKind);
  if constexpr (V::kWidth > 1) {
    const auto start = reinterpret_cast<uintptr_t>(array) + kSize * index + kBytesAhead;
    JC_UNROLL
    for (int offset = 0; offset < V::kWidth * kSize; offset += 64) {
      JC_PREFETCH(reinterpret_cast<const void*>(start + offset));
    }
  }
}

template <class F, class V, int kFurther = 0, class T, int... k, int... j>
JC_INLINE void prefetch_buffers(const Buffers<T>& buffers, int64_t index, Indices<k...>,
                                Indices<j...>) {
  (prefetch<V, F::OperandKinds::at(k), 1024>(buffers.operands[k],
                                             (index + kFurther) & buffers.index_masks[k]),
   ...);
  (prefetch<V, F::ValueKinds::at(j), 512>(buffers.results[j], index), ...);
}

// Appends first + i to the list for each set lane i, and returns the new length.
template <class V>
JC_INLINE int list_lanes(MaskOf<V> m, int first, int* list, int length) {
  static_assert(V::kWidth <= 64, "the lanes' bits fill one word");
  for (auto bits = lane_bits(m); bits; bits &= bits - 1) {
    if constexpr (V::kWidth == 1) {
      list[length++] = first;
    } else {
      list[length++] = first + __builtin_ctzll(bits);
    }
  }
  return length;
}

constexpr int kOwnFormula = -1;

template <class V>
JC_INLINE bool is_repeat(Complex<V> z, Complex<V> w) {
  const MaskOf<V> signs_differ = (sign_bit(z.re) ^ sign_bit(w.re)) |
                                 (sign_bit(z.im) ^ sign_bit(w.im));  // as those of zeros may
  return all((z.re == w.re) & (z.im == w.im) & !signs_differ);
}

// As `sweep`, but it prepares the second operand only where that changes.
template <class F, class T, int kResults>
JC_OUTLINE int sweep_prepared(const Buffers<T>& given, int count) {
  using V = HotLanes<T>;
  const Buffers<T> buffers = given;
  for (int i = 0; i < count;) {
    const OperandsOf<F, V> first = load_operands<F, V, false>(buffers, i);
    if (!all(is_ordinary<F>(first))) return i;
    const auto prepared = F::prepared(argument<F, 1>(first));
    for (const int start = i; i < count; i += V::kWidth) {
      const OperandsOf<F, V> operands = load_operands<F, V, false>(buffers, i);
      if (i > start && !is_repeat(operands[1], first[1])) break;
      prefetch_buffers<F, V>(buffers, i, FirstIndices<1>{}, FirstIndices<kResults>{});
      if (JC_UNLIKELY(!all(is_ordinary<F>(OperandsOf<F, V>{operands[0], first[1]})))) return i;
      store_results<F, false>(buffers, i, F::finished(argument<F, 0>(operands), prepared),
                              FirstIndices<kResults>{});
    }
  }
  return count;
}

// Computes the first kResults results. It stops at the first group of lanes that are not all
// ordinary, and returns how many elements it has done.
template <class F, class T, int kResults, int kFormula = kOwnFormula>
JC_OUTLINE int sweep(const Buffers<T>& given, int count) {
  using V = HotLanes<T>;
  if constexpr (kPrepares<F> && V::kWidth > 1) {
    if (count > V::kWidth &&
        is_repeat(load_operands<F, V>(given, 0)[1], load_operands<F, V>(given, V::kWidth)[1]))
      return sweep_prepared<F, T, kResults>(given, count);
  }
  const Buffers<T> buffers = given;  // a copy, which the stores cannot alias
  for (int i = 0; i < count; i += V::kWidth) {
    const OperandsOf<F, V> operands = load_operands<F, V, false>(buffers, i);
    prefetch_buffers<F, V>(buffers, i, FirstIndices<F::OperandKinds::kCount>{},
                           FirstIndices<kResults>{});
    if (JC_UNLIKELY(!all(is_ordinary<F>(operands)))) return i;
    if constexpr (kFormula == kOwnFormula) {
      store_results<F, false>(buffers, i, evaluate<F>(operands), FirstIndices<kResults>{});
    } else {
      store_results<F, false>(buffers, i, evaluate_formula<F, kFormula>(operands),
                              FirstIndices<kResults>{});
    }
  }
  return count;
}

// Lists the elements of each formula but the first. It stops where `sweep` would, and returns that
// count.
template <class F, class T, int kCapacity>
int sort_by_formula(const Buffers<T>& buffers, int count, int (*members)[kCapacity], int* sizes) {
  using V = HotLanes<T>;
  // A batch of real input has the last formula throughout, and needs no list.
  constexpr int kLast = F::kFormulas - 1;
  int alike = 0;
  for (int i = 0; i < count; i += V::kWidth) {
    const OperandsOf<F, V> operands = load_operands<F, V>(buffers, i);
    if (!all(is_ordinary<F>(operands))) {
      count = i;
      break;
    }
    const V own = formula_of<F>(operands);
    if (alike == i && all(own == kLast)) {
      sizes[kLast] = alike += V::kWidth;
      continue;
    }
    for (int k = 1; k < F::kFormulas; ++k) {
      sizes[k] = list_lanes<V>(own == k, i, members[k], sizes[k]);
    }
  }
  for (int i = 0; alike < count && i < alike; ++i) members[kLast][i] = i;
  return count;
}

// Computes every element.
template <class F>
JC_OUTLINE void sweep_unbounded(const Buffers<double>& buffers, int count) {
  using V = Lanes<double>;
  constexpr FirstIndices<kResultCount<F>> kEvery;
  for (int i = 0; i < count; i += V::kWidth) {
    store_results<F>(buffers, i, evaluate_unbounded<F>(load_operands<F, V>(buffers, i), kEvery),
                     kEvery);
  }
}

}  // namespace jaxcomplex::JC_TARGET
