// Moves small arrays between memory, where each is contiguous, and lanes, with one in each lane.
#pragma once

#include <utility>

#include "xla_kernels/lanes/lanes.h"

namespace jaxcomplex::JC_TARGET {

// The registers hold kWidth arrays of kCount numbers, end to end. Each round parts the even places
// from the odd, so that register i ends with number i of every array.
template <int kCount, int kRounds = kCount, class V, int... i>
JC_INLINE void deal(V* v, std::integer_sequence<int, i...> pairs) {
  if constexpr (kRounds > 1) {
    V even[] = {v[2 * i]...}, odd[] = {v[2 * i + 1]...};
    (V::R::unzip(even[i].v, odd[i].v), ...);
    ((v[i] = even[i], v[i + kCount / 2] = odd[i]), ...);
    deal<kCount, kRounds / 2>(v, pairs);
  }
}

// The inverse of `deal`.
template <int kCount, int kRounds = kCount, class V, int... i>
JC_INLINE void collect(V* v, std::integer_sequence<int, i...> pairs) {
  if constexpr (kRounds > 1) {
    V first[] = {v[i]...}, second[] = {v[i + kCount / 2]...};
    (V::R::zip(first[i].v, second[i].v), ...);
    ((v[2 * i] = first[i], v[2 * i + 1] = second[i]), ...);
    collect<kCount, kRounds / 2>(v, pairs);
  }
}

// Moves sizeof...(i) registers. `place(i)` is where register i's numbers are in memory.
template <int kApart, class V, class Place, int... i>
JC_INLINE void move_block(V* lanes, Place place, std::integer_sequence<int, i...>) {
  constexpr int kCount = sizeof...(i);
  constexpr auto kPairs = std::make_integer_sequence<int, kCount / 2>{};
  if constexpr (std::is_const_v<V>) {
    std::remove_const_t<V> v[] = {lanes[i * kApart]...};
    collect<kCount>(v, kPairs);
    (v[i].store(place(i)), ...);
  } else {
    V v[] = {V::load(place(i))...};
    deal<kCount>(v, kPairs);
    ((lanes[i * kApart] = v[i]), ...);
  }
}

// For arrays shorter than a register. It fails unless their length is a power of two.
template <int kApart, int kCount, class V, class T>
JC_INLINE bool move_adjacent(V* lanes, T* start, int count) {
  if constexpr (kCount > 0) {
    if (count != kCount) return move_adjacent<kApart, kCount / 2>(lanes, start, count);
    const auto place = [=](int i) JC_INLINE_LAMBDA { return start + i * V::kWidth; };
    move_block<kApart>(lanes, place, std::make_integer_sequence<int, kCount>{});
  }
  return kCount > 0;
}

// Lane k of lanes[i * kApart] goes with starts[k][offset + i], for each i below `count`. It is
// loaded from there, or stored there if V is const.
template <int kApart = 1, class V, class T>
JC_OUTLINE void move_lanes(V* lanes, T* const* starts, int64_t offset, int count,
                           bool are_adjacent) {
  constexpr int kWidth = V::kWidth;
  if (count >= kWidth) {
    for (int next = 0; next < count; next += kWidth) {
      // The last block steps back to fit, and moves some numbers again.
      const int first = next + kWidth <= count ? next : count - kWidth;
      const auto place = [=](int k) JC_INLINE_LAMBDA { return starts[k] + offset + first; };
      // The next arrays usually follow these, and the processor does not foresee so many streams.
      if constexpr (kWidth > 1) {
        JC_UNROLL
        for (int k = 0; k < kWidth; ++k) JC_PREFETCH(place(k) + kWidth * count);
      }
      move_block<kApart>(lanes + first * kApart, place, std::make_integer_sequence<int, kWidth>{});
    }
    return;
  }
  if (are_adjacent && move_adjacent<kApart, kWidth / 2>(lanes, starts[0] + offset, count)) return;
  for (int i = 0; i < count; ++i) {
    std::remove_const_t<T> reals[kWidth];
    if constexpr (std::is_const_v<V>) {
      lanes[i * kApart].store(reals);
      for (int k = 0; k < kWidth; ++k) starts[k][offset + i] = reals[k];
    } else {
      for (int k = 0; k < kWidth; ++k) reals[k] = starts[k][offset + i];
      lanes[i * kApart] = V::load(reals);
    }
  }
}

// Loads the first `count` lanes, and zeros after them. Stores them if T is not const. The count is
// positive, since AMD's processors are slow on an empty mask, and may be over the width.
template <class V, class T>
JC_INLINE void move_first(V& lanes, T* place, int count) {
  constexpr bool kLoads = std::is_const_v<T>;
  if (count >= V::kWidth) {
    if constexpr (kLoads) return void(lanes = V::load(place));
    if constexpr (!kLoads) return lanes.store(place);
  }
#if defined(JAXCOMPLEX_LANES_AVX512)
  const __mmask16 words = (1u << count * sizeof(T) / 4) - 1;
  if constexpr (kLoads) {
    lanes.v = bit_cast<typename V::Real>(_mm512_maskz_loadu_ps(words, place));
  } else {
    _mm512_mask_storeu_ps(place, words, bit_cast<__m512>(lanes.v));
  }
#elif defined(JAXCOMPLEX_LANES_AVX2)
  const __m256i words = _mm256_cmpgt_epi32(_mm256_set1_epi32(count * sizeof(T) / 4),
                                           _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
  if constexpr (kLoads) {
    lanes.v = bit_cast<typename V::Real>(
        _mm256_maskload_ps(reinterpret_cast<const float*>(place), words));
  } else {
    _mm256_maskstore_ps(reinterpret_cast<float*>(place), words, bit_cast<__m256>(lanes.v));
  }
#else
  std::remove_const_t<T> few[V::kWidth] = {};
  if constexpr (kLoads) {
    for (int i = 0; i < V::kWidth && i < count; ++i) few[i] = place[i];
    lanes = V::load(few);
  } else {
    lanes.store(few);
    for (int i = 0; i < V::kWidth && i < count; ++i) place[i] = few[i];
  }
#endif
}

// The same for complex numbers, whose parts are side by side in memory.
template <class V, class T>
JC_INLINE void move_pairs(V& re, V& im, T* place, int count) {
  constexpr bool kLoads = std::is_const_v<T>;
  V first = 0, second = 0;
  if constexpr (!kLoads) first = re, second = im, V::R::zip(first.v, second.v);
  move_first(first, place, 2 * count);
  if (2 * count > V::kWidth) move_first(second, place + V::kWidth, 2 * count - V::kWidth);
  if constexpr (kLoads) V::R::unzip(first.v, second.v), re = first, im = second;
}

template <class V>
JC_INLINE typename V::Element lane_of(const V& lanes, int lane) {
  typename V::Element x;
  memcpy(&x, reinterpret_cast<const char*>(&lanes) + lane * sizeof x, sizeof x);
  return x;
}

}  // namespace jaxcomplex::JC_TARGET
