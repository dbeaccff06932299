// Runs an op on any elements, each by the first tier that takes it:
//
//   1. the op's formula, if it is ordinary;
//   2. the op's special values;
//   3. the formula on a scaled input (math/rescaling.h);
//   4. a float as a double, from step 1 again; and a double as an Unbounded.
//
// The first three run where the elements lie. For the last they are gathered from a whole batch, to
// fill the registers. A total op has only the first tier.
#pragma once

#include "xla_kernels/elementwise/cpu/loops.h"

namespace jaxcomplex::JC_TARGET {

// `count` is a multiple of kWidth. The inner loop has a fixed length, so that compilers vectorise
// it.
template <class From, class To>
JC_INLINE void convert(const From* __restrict from, int count, To* __restrict to) {
  constexpr int kWidth = Lanes<float>::kWidth;
  for (int i = 0; i < count; i += kWidth) {
    for (int j = 0; j < kWidth; ++j) to[i + j] = static_cast<To>(from[i + j]);
  }
}

// It calls an op's loops through pointers, so that it is compiled once and not for each op.
class Tiers {
  static_assert(kBatch % HotLanes<float>::kWidth == 0 && kBatch % HotLanes<double>::kWidth == 0,
                "the sweeps have no tails");

 public:
  Tiers(const HotLoops& hot, ColdLoop unbounded)
      : hot_(hot), unbounded_(unbounded), layout_{hot.signature} {}

  // Elements [begin, end) of the call.
  void run(const ElementwiseCall& call, int64_t begin, int64_t end) const {
    call.is_double ? run_as<double>(call, begin, end) : run_as<float>(call, begin, end);
  }

 private:
  const VectorLoops<float>& loops_for(const Buffers<float>&) const { return hot_.floats; }
  const VectorLoops<double>& loops_for(const Buffers<double>&) const { return hot_.doubles; }

  template <class T>
  JC_INLINE void run_as(const ElementwiseCall& call, int64_t begin, int64_t end) const {
    constexpr int kWidth = HotLanes<T>::kWidth;
    int lanes[kWidth];
    for (int i = 0; i < kWidth; ++i) lanes[i] = i;

    Buffers<T> buffers{};
    T spread[kMaxOperands][2 * kWidth];
    for (int k = 0; k < layout_.results(); ++k)
      buffers.results[k] = static_cast<T*>(call.results[k]);
    for (int k = 0; k < layout_.signature.operands; ++k) {
      buffers.operands[k] = call.operands[k], buffers.index_masks[k] = call.is_scalar[k] ? 0 : -1;
      if (kWidth == 1 || !call.is_scalar[k]) continue;
      layout_.gather(buffers, k, lanes, kWidth, spread[k]);
      buffers.operands[k] = spread[k];
    }

    const bool in_place = is_in_place(call);
    const int64_t whole_end = end - (end - begin) % kWidth;
    for (int64_t i = begin; i < whole_end; i += kBatch) {
      if (!in_place) i += sweep_ahead(layout_.advanced(buffers, i), whole_end - i);
      const int count = static_cast<int>(whole_end - i < kBatch ? whole_end - i : kBatch);
      const Buffers<T> batch = layout_.advanced(buffers, i);
      if (count > 0) in_place ? climb_from_copies(batch, count) : climb(batch, count);
    }
    if (kWidth > 1 && whole_end < end) {
      layout_.aside<T, kWidth>(
          layout_.advanced(buffers, whole_end), lanes, static_cast<int>(end - whole_end),
          [this](const Buffers<T>& padded, int count) { climb(padded, count); });
    }
  }

  // Only the later tiers need batches, so an op of one formula goes on while all is ordinary.
  // Returns how many elements it has done.
  template <class T>
  int sweep_ahead(const Buffers<T>& buffers, int64_t count) const {
    const VectorLoops<T>& loops = loops_for(buffers);
    const int most = static_cast<int>(count < 64 * kBatch ? count : 64 * kBatch);
    return loops.formulas == 1 ? loops.sweeps[layout_.slopes_of(buffers)][0](buffers, most) : 0;
  }

  // For a call in place: an earlier tier's results would overwrite operands that a later one reads.
  template <class T>
  JC_OUTLINE void climb_from_copies(Buffers<T> buffers, int count) const {
    T copies[kMaxOperands][2 * kBatch];
    for (int k = 0; k < layout_.signature.operands; ++k) {
      if (buffers.index_masks[k] == 0) continue;  // a scalar is a copy already
      memcpy(copies[k], buffers.operands[k],
             count * size_of<T>(layout_.signature.operand_kinds[k]));
      buffers.operands[k] = copies[k];
    }
    climb(buffers, count);
  }

  // Takes at most a batch of elements through the tiers.
  template <class T>
  JC_OUTLINE void climb(const Buffers<T>& whole, int count) const {
    if constexpr (sizeof(T) < sizeof(double)) {
      if (hot_.floats_as_doubles) return sweep_as_doubles(whole, count);
    }
    const int done = sweep_sorted(loops_for(whole), whole, count);
    if (done == count) return;
    const Buffers<T> buffers = layout_.advanced(whole, done);
    int left_out[kBatch];
    count = through_scaled_inputs(buffers, count - done, left_out);
    if (count == 0) return;
    layout_.aside<double, kBatch>(buffers, left_out, count,
                                  [=](const Buffers<double>& wider, int padded) {
                                    if constexpr (sizeof(T) < sizeof(double)) {
                                      climb(wider, padded);
                                    } else {
                                      unbounded_(wider, count);
                                    }
                                  });
  }

  template <class T>
  JC_OUTLINE int through_scaled_inputs(const Buffers<T>& buffers, int count, int* left_out) const {
    const VectorLoops<T>& loops = loops_for(buffers);
    ScaledInputs<T, kBatch> scaled_inputs;
    if (loops.make_scaled_inputs(buffers, count, scaled_inputs)) {
      Buffers<T> scaled = buffers;
      for (int k = 0; k < layout_.signature.operands; ++k) {
        scaled.operands[k] = scaled_inputs.operands[k], scaled.index_masks[k] = -1;
      }
      sweep_sorted(loops, scaled, count);
    }
    return loops.restore[layout_.slopes_of(buffers) > 0](buffers, count, scaled_inputs.routes,
                                                         left_out);
  }

  // As `sweep`, with the elements sorted by formula so that none pays for another's.
  template <class T>
  int sweep_sorted(const VectorLoops<T>& loops, const Buffers<T>& buffers, int count) const {
    const int formulas = loops.formulas;
    const auto* sweep = loops.sweeps[layout_.slopes_of(buffers)];
    if (formulas == 1) return sweep[0](buffers, count);

    int members[kMaxFormulas][kBatch], sizes[kMaxFormulas] = {}, commonest = 0;
    count = loops.sort_by_formula(buffers, count, members, sizes);
    sizes[0] = count;
    for (int k = 1; k < formulas; ++k) sizes[0] -= sizes[k];
    for (int k = 1; k < formulas; ++k) commonest = sizes[k] > sizes[commonest] ? k : commonest;
    // If few elements need other formulas, running the commonest on all of them is cheaper than
    // gathering its own. The wrong results are replaced below.
    const bool takes_all = count - sizes[commonest] <= count / loops.idle_share;
    if (sizes[0] > 0 && (commonest > 0 || !takes_all))
      list_the_rest(formulas, members, sizes, count);
    if (takes_all) sweep[commonest](buffers, count), sizes[commonest] = 0;
    for (int k = 0; k < formulas; ++k) {
      if (sizes[k] > 0) layout_.aside<T, kBatch>(buffers, members[k], sizes[k], sweep[k]);
    }
    return count;
  }

  static void list_the_rest(int formulas, int (*members)[kBatch], const int* sizes, int count) {
    bool taken[kBatch] = {};
    for (int k = 1; k < formulas; ++k) {
      for (int i = 0; i < sizes[k]; ++i) taken[members[k][i]] = true;
    }
    for (int i = 0, length = 0; i < count; length += !taken[i++]) members[0][length] = i;
  }

  JC_OUTLINE void sweep_as_doubles(const Buffers<float>& buffers, int count) const {
    alignas(64) double operands[kMaxOperands][2 * kBatch], results[kMaxResults][2 * kBatch];
    Buffers<double> wide{};
    for (int k = 0; k < layout_.signature.operands; ++k) {
      const Kind kind = layout_.signature.operand_kinds[k];
      wide.operands[k] = buffers.operands[k], wide.index_masks[k] = buffers.index_masks[k];
      if (is_integer(kind)) continue;
      const int length = buffers.index_masks[k] ? count : HotLanes<float>::kWidth;
      convert(static_cast<const float*>(buffers.operands[k]), length * parts_of(kind), operands[k]);
      wide.operands[k] = operands[k];
    }
    for (int k = 0; k < layout_.results(); ++k)
      wide.results[k] = buffers.results[k] ? results[k] : nullptr;
    sweep_sorted(*hot_.floats_as_doubles, wide, count);
    for (int k = 0; k < layout_.results(); ++k) {
      if (!buffers.results[k]) continue;
      convert(results[k], count * parts_of(layout_.signature.value_kinds[k]), buffers.results[k]);
    }
  }

  const HotLoops& hot_;
  const ColdLoop unbounded_;
  const BufferLayout layout_;
};

}  // namespace jaxcomplex::JC_TARGET
