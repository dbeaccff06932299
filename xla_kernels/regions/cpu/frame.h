// The tile that a task is working on, and its registers.
#pragma once

#include "xla_kernels/lanes/interleaved.h"
#include "xla_kernels/regions/cpu/interpreter.h"

namespace jaxcomplex::JC_TARGET::interpreter {

using namespace regions;

// Commands work on four vectors at a time, so the last lanes of a register may hold anything.
template <class T>
constexpr int kChunk = 4 * Lanes<T>::kWidth;
static_assert(64 % kChunk<float> == 0, "a register is whole chunks");

// For a long chain of dependent steps. Its width divides a chunk's.
template <class T>
using ChunkLanes = std::conditional_t<
    Lanes<T>::kWidth == 1, Lanes<T>,
    std::conditional_t<sizeof(Lanes<T>) == 32, Interleaved<Lanes<T>, 0, 1>,  // few registers
                       Interleaved<Lanes<T>, 0, 1, 2, 3>>>;

// 0, 1, 2, ...
template <class V, size_t... i>
JC_INLINE V places(std::index_sequence<i...>) {
  static constexpr typename V::Element kPlaces[] = {i...};
  return V::load(kPlaces);
}

template <class V>
JC_INLINE V places() {
  return places<V>(std::make_index_sequence<V::kWidth>{});
}

template <class T>
using BitsOf = typename Lanes<T>::Unsigned;

// The same memory may hold floats or integers, so only memcpy avoids breaking the aliasing rules.
template <class T>
JC_INLINE T get(const void* from, int64_t index = 0) {
  T x;
  memcpy(&x, static_cast<const char*>(from) + index * static_cast<int64_t>(sizeof x), sizeof x);
  return x;
}

template <class T>
JC_INLINE void put(void* to, int64_t index, T x) {
  memcpy(static_cast<char*>(to) + index * static_cast<int64_t>(sizeof x), &x, sizeof x);
}

// Writes whole vectors, and so may run past `count`.
template <class T>
JC_INLINE void fill(T* to, int count, BitsOf<T> bits) {
  using V = Lanes<T>;
  const V x = V::of_bits(typename V::Bits{} + bits);
  JC_UNROLL
  for (int i = 0; i < count; i += V::kWidth) x.store(to + i);
}

struct Frame {
  const Geometry& geometry;
  const Task& given;
  char* workspace;
  // Along each axis: the task's place among tasks, its tiles, and the current one among those.
  int64_t task[kMaxRank], first_tile[kMaxRank], tiles[kMaxRank], tile[kMaxRank];
  int64_t corner[kMaxRank];  // the tile's first point
  int rows, columns;

  JC_INLINE int points() const { return rows * columns; }

  template <class T>
  JC_INLINE T* at(Slot place) const {
    return reinterpret_cast<T*>(workspace + place.offset);
  }

  // How many of a register's elements are to be filled.
  template <class T>
  JC_INLINE int length(Slot place) const {
    return place.varies ? points() : kChunk<T>;
  }

  JC_INLINE char* corner_of(const View& view) const {
    char* address = given.arrays[view.array] + view.offset;
    for (int axis = 0; axis < geometry.rank; ++axis) address += corner[axis] * view.strides[axis];
    return address;
  }
};

}  // namespace jaxcomplex::JC_TARGET::interpreter
