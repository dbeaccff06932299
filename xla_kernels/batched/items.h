// What a job sees of a call: one item in each lane of a register, or a CUDA thread's one item.
#pragma once

#include "xla_kernels/batched/call.h"
#include "xla_kernels/lanes/hot_lanes.h"
#include "xla_kernels/lanes/transpose.h"
#include "xla_kernels/math/arithmetic/complex.h"

namespace jaxcomplex::JC_TARGET {

// One array's items, in lanes V. An index counts an item's numbers in row-major order.
template <class T, class V>
struct ItemArray {
  using Element = typename V::Element;
  T* starts[V::kWidth];  // lanes past the end of the batch repeat the last item
  uint32_t present;      // a bit for each lane that has an item of its own
  bool are_adjacent;     // whether each lane's item follows the one before
  int64_t step;          // the reals to the next item along the stepped axis

  JC_INLINE V load_real(int64_t index) const {
    Element reals[V::kWidth];
    for (int i = 0; i < V::kWidth; ++i) reals[i] = starts[i][index];
    return V::load(reals);
  }
  JC_INLINE Complex<V> load(int64_t index) const {
    return {load_real(2 * index), load_real(2 * index + 1)};
  }

  // Many numbers at once, from `offset` reals on, for a job that computes in the arrays' own type.
  // A lane past the end has the last item's result, and so may store it too.
  template <class Number>
  JC_INLINE void load_all(Number* to, int count, int64_t offset = 0) const {
    move_all(reinterpret_cast<Lanes<Element>*>(to), count * (sizeof(Number) / sizeof(V)), offset);
  }
  template <class Number>
  JC_INLINE void store_all(const Number* from, int count, int64_t offset = 0) const {
    move_all(reinterpret_cast<const Lanes<Element>*>(from), count * (sizeof(Number) / sizeof(V)),
             offset);
  }

  template <class Register>
  JC_INLINE void move_all(Register* lanes, int reals, int64_t offset) const {
    constexpr int kRegisters = V::kWidth / Register::kWidth;
    for (int i = 0; i < kRegisters; ++i) {
      move_lanes<kRegisters>(lanes + i, starts + i * Register::kWidth, offset, reals, are_adjacent);
    }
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

// One array's items along the batch's innermost axis, for a job that walks them itself.
template <class T>
struct ItemRow {
  T* start;
  int64_t across, step;  // the reals to the next item, and to the next step
  int64_t item_reals;
};

template <class T, class V>
struct Items {
  using Lane = V;
  const BatchedCall& call;
  int64_t first;
  int count;

  JC_INLINE int64_t size(char letter) const { return call.sizes.of[letter - 'a']; }
  JC_INLINE int64_t length() const { return call.length; }
  JC_INLINE int variant() const { return call.variant; }
  JC_INLINE int64_t options() const { return call.options; }
  JC_INLINE ItemArray<const T, V> operand(int k) const { return view<const T>(call.arrays[k]); }
  JC_INLINE ItemArray<T, V> result(int k) const { return view<T>(call.arrays[call.operands + k]); }
  // The results are numbered after the operands.
  JC_INLINE ItemRow<T> row(int k) const {
    const BatchedArray& array = call.arrays[k];
    return {start_of<T>(array, first), array.strides[0], array.step, array.item_reals};
  }

  template <class Real>
  JC_INLINE ItemArray<Real, V> view(const BatchedArray& array) const {
    ItemArray<Real, V> items;
    items.present = ~0u >> (32 - count), items.step = array.step;
    const bool is_one_row = call.axes == 1 || first % call.lengths[0] + count <= call.lengths[0];
    items.are_adjacent = is_one_row && count == V::kWidth && array.strides[0] == array.item_reals;
    Real* start = start_of<Real>(array, first);
    const int64_t stride = array.strides[0];
    for (int i = 0; i < V::kWidth; ++i, start += stride) items.starts[i] = start;
    for (int i = is_one_row ? count : 1; i < V::kWidth; ++i) {
      items.starts[i] = i < count ? start_of<Real>(array, first + i) : items.starts[count - 1];
    }
    return items;
  }

  template <class Real>
  JC_CALLED_ON_CUDA Real* start_of(const BatchedArray& array, int64_t item) const {
    Real* start = static_cast<Real*>(array.data);
    int axis = 0;
    for (; axis + 1 < call.axes; item /= call.lengths[axis++]) {
      start += item % call.lengths[axis] * array.strides[axis];
    }
    return start + item * array.strides[axis];
  }
};

template <class Job, class = void>
constexpr int kRowItems = 0;
template <class Job>
constexpr int kRowItems<Job, std::void_t<decltype(Job::kRowItems)>> = Job::kRowItems;

template <class Job, class = void>
constexpr bool kMayInterleave = false;
template <class Job>
constexpr bool kMayInterleave<Job, std::void_t<decltype(Job::interleaves)>> = true;

// Runs a job on items [begin, end).
template <class Job, class T>
JC_INLINE void run_items(const BatchedCall& call, int64_t begin, int64_t end) {
  using V = Lanes<typename Job::template Element<T>>;
#if !defined(JAXCOMPLEX_LANES_SCALAR) && !defined(__CUDACC__)
  if constexpr (kMayInterleave<Job>) {
    using Pair = Interleaved<V, 0, 1>;
    for (; Job::interleaves(call.sizes) && begin + Pair::kWidth <= end; begin += Pair::kWidth) {
      Job::template run<T>(Items<T, Pair>{call, begin, Pair::kWidth});
    }
  }
#endif
  constexpr int kMost = kRowItems<Job> ? kRowItems<Job> : V::kWidth;
  for (int64_t i = begin, count; i < end; i += count) {
    count = end - i < kMost ? end - i : kMost;
    const int64_t left_in_row = kRowItems<Job> ? call.lengths[0] - i % call.lengths[0] : count;
    count = left_in_row < count ? left_in_row : count;
    Job::template run<T>(Items<T, V>{call, i, static_cast<int>(count)});
  }
}

#define JC_JOB_ROW(name, signature, Job, variant) \
  JobRow { "jaxcomplex_" #name, signature, variant, Job::accepts, Job::steps }

}  // namespace jaxcomplex::JC_TARGET
