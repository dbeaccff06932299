// What a job sees of a call: one item in each lane of a register, or a CUDA thread's one item.
#pragma once

#include "xla_kernels/batched/call.h"
#include "xla_kernels/lanes/transpose.h"
#include "xla_kernels/math/arithmetic/complex.h"

namespace jaxcomplex::JC_TARGET {

// One array's items, in lanes V. An index counts an item's numbers in row-major order.
template <class T, class V>
struct ItemArray {
  using Element = typename V::Element;
  T* starts[V::kWidth];  // lanes past the end of the batch repeat the last item
  uint32_t present;      // a bit for each lane that has an item of its own

  JC_INLINE V load_real(int64_t index) const {
    Element reals[V::kWidth];
    for (int i = 0; i < V::kWidth; ++i) reals[i] = starts[i][index];
    return V::load(reals);
  }
  JC_INLINE Complex<V> load(int64_t index) const {
    return {load_real(2 * index), load_real(2 * index + 1)};
  }

  // The first `count` numbers at once, for a job that computes in the arrays' own type. A lane past
  // the end has the last item's result, and so may store it too.
  template <class Number>
  JC_INLINE void load_all(Number* to, int count) const {
    move_lanes(reinterpret_cast<V*>(to), starts, count * (sizeof(Number) / sizeof(V)));
  }
  template <class Number>
  JC_INLINE void store_all(const Number* from, int count) const {
    move_lanes(reinterpret_cast<const V*>(from), starts, count * (sizeof(Number) / sizeof(V)));
  }

  // These leave the items of the other lanes as they are.
  JC_INLINE void store_real(int64_t index, V value, MaskOf<V> lanes) const {
    store_parts<1>(index, {value}, lanes);
  }
  JC_INLINE void store(int64_t index, const Complex<V>& value, MaskOf<V> lanes) const {
    store_parts<2>(2 * index, {value.re, value.im}, lanes);
  }

  template <int kParts>
  JC_INLINE void store_parts(int64_t first, const V (&parts)[kParts], MaskOf<V> lanes) const {
    Element reals[kParts][V::kWidth];
    for (int j = 0; j < kParts; ++j) parts[j].store(reals[j]);
    const uint32_t wanted = lane_bits(lanes) & present;
    for (int i = 0; i < V::kWidth; ++i) {
      if (!(wanted >> i & 1)) continue;
      for (int j = 0; j < kParts; ++j) starts[i][first + j] = static_cast<T>(reals[j][i]);
    }
  }
};

template <class T, class V>
struct Items {
  const BatchedCall& call;
  int64_t first;
  int count;

  JC_INLINE int64_t size(char letter) const { return call.sizes.of[letter - 'a']; }
  JC_INLINE int variant() const { return call.variant; }
  JC_INLINE int64_t options() const { return call.options; }
  JC_INLINE ItemArray<const T, V> operand(int k) const { return view<const T>(call.arrays[k]); }
  JC_INLINE ItemArray<T, V> result(int k) const { return view<T>(call.arrays[call.operands + k]); }

  template <class Real>
  JC_INLINE ItemArray<Real, V> view(const BatchedArray& array) const {
    ItemArray<Real, V> items{{}, (1u << count) - 1};
    if (!array.repeats && count == V::kWidth) {
      Real* start = static_cast<Real*>(array.data) + first * array.item_reals;
      for (int i = 0; i < V::kWidth; ++i, start += array.item_reals) items.starts[i] = start;
      return items;
    }
    for (int i = 0; i < V::kWidth; ++i) {
      const int64_t item = place_in(array, first + (i < count ? i : count - 1));
      items.starts[i] = static_cast<Real*>(array.data) + item * array.item_reals;
    }
    return items;
  }

  // Where an array that may repeat has the batch's item of this number.
  JC_INLINE int64_t place_in(const BatchedArray& array, int64_t item) const {
    if (!array.repeats) return item;
    int64_t place = 0, stride = 1;
    for (int axis = 0; axis < call.axes; item /= call.lengths[axis++]) {
      if (array.repeats >> axis & 1) continue;
      place += item % call.lengths[axis] * stride;
      stride *= call.lengths[axis];
    }
    return place;
  }
};

// Runs a job on items [begin, end).
template <class Job, class T>
JC_INLINE void run_items(const BatchedCall& call, int64_t begin, int64_t end) {
  using V = Lanes<typename Job::template Element<T>>;
  for (int64_t i = begin; i < end; i += V::kWidth) {
    const int count = end - i < V::kWidth ? static_cast<int>(end - i) : V::kWidth;
    Job::template run<T>(Items<T, V>{call, i, count});
  }
}

#define JC_JOB_ROW(name, signature, Job, variant) \
  JobRow { "jaxcomplex_" #name, signature, variant, Job::accepts, Job::steps }

}  // namespace jaxcomplex::JC_TARGET
