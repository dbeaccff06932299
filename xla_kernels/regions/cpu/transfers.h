// Moves a tile between an array and registers. A complex number's parts get a register each.
#pragma once

#include "xla_kernels/regions/cpu/frame.h"

namespace jaxcomplex::JC_TARGET::interpreter {

// Rows and columns in memory. Strides are in bytes.
struct Block {
  char* start;
  int rows, columns;
  int64_t row_stride, column_stride;

  // As one row, if the rows follow on from each other.
  JC_INLINE Block flattened() const {
    if (columns == 1) return {start, 1, rows, 0, row_stride};
    if (row_stride != columns * column_stride) return *this;
    return {start, 1, rows * columns, 0, column_stride};
  }
};

JC_INLINE Block block_of(const Frame& frame, const View& view, int rows, int columns) {
  const Geometry& g = frame.geometry;
  return Block{frame.corner_of(view), rows, columns, view.strides[g.row_axis],
               view.strides[g.column_axis]}
      .flattened();
}

// `im` is null for a real array.
template <class T>
JC_INLINE void read_row(const char* from, int64_t stride, int count, T* re, T* im) {
  using V = Lanes<T>;
  if (stride == 0) {
    fill(re, count, get<BitsOf<T>>(from));
    if (im) fill(im, count, get<BitsOf<T>>(from, 1));
    return;
  }
  const T* packed = reinterpret_cast<const T*>(from);
  int i = 0;
  if (im && stride == 2 * sizeof(T)) {
    JC_UNROLL
    for (V x, y; i + V::kWidth <= count; i += V::kWidth) {
      V::load_pairs(packed + 2 * i, x, y);
      x.store(re + i), y.store(im + i);
    }
  } else if (!im && stride == sizeof(T)) {
    for (; i + V::kWidth <= count; i += V::kWidth) V::load(packed + i).store(re + i);
  }
  for (; i < count; ++i) {
    put(re, i, get<BitsOf<T>>(from + i * stride));
    if (im) put(im, i, get<BitsOf<T>>(from + i * stride, 1));
  }
}

template <class T>
JC_INLINE void write_row(char* to, int64_t stride, int count, const T* re, const T* im) {
  using V = Lanes<T>;
  T* packed = reinterpret_cast<T*>(to);
  int i = 0;
  if (im && stride == 2 * sizeof(T)) {
    for (; i + V::kWidth <= count; i += V::kWidth) {
      V::store_pairs(packed + 2 * i, V::load(re + i), V::load(im + i));
    }
  } else if (!im && stride == sizeof(T)) {
    for (; i + V::kWidth <= count; i += V::kWidth) V::load(re + i).store(packed + i);
  }
  for (; i < count; ++i) {
    put(to + i * stride, 0, get<BitsOf<T>>(re, i));
    if (im) put(to + i * stride, 1, get<BitsOf<T>>(im, i));
  }
}

template <class T>
JC_OUTLINE void read_block(const Block block, T* re, T* im) {
  for (int row = 0, i = 0; row < block.rows; ++row, i += block.columns) {
    read_row(block.start + row * block.row_stride, block.column_stride, block.columns, re + i,
             im ? im + i : im);
  }
}

template <class T>
JC_OUTLINE void write_block(const Block block, const T* re, const T* im) {
  for (int row = 0, i = 0; row < block.rows; ++row, i += block.columns) {
    write_row(block.start + row * block.row_stride, block.column_stride, block.columns, re + i,
              im ? im + i : im);
  }
}

// Calls visit(byte, position in the register) on each boolean.
template <class Visit>
JC_INLINE void for_each_byte(const Block block, Visit visit) {
  for (int row = 0; row < block.rows; ++row) {
    char* start = block.start + row * block.row_stride;
    for (int i = 0; i < block.columns; ++i)
      visit(start[i * block.column_stride], row * block.columns + i);
  }
}

template <class T>
JC_INLINE void load(const Command& command, const Frame& frame, const View& view) {
  T* re = frame.at<T>(command.outputs[0]);
  T* im = view.element.parts == 2 ? frame.at<T>(command.outputs[1]) : nullptr;
  const bool is_boolean = view.element.part_bytes == 1;
  if (!command.outputs[0].varies && !is_boolean) {
    return read_row(frame.corner_of(view), 0, kChunk<T>, re, im);
  }
  const Block block = command.outputs[0].varies ? block_of(frame, view, frame.rows, frame.columns)
                                                : Block{frame.corner_of(view), 1, kChunk<T>, 0, 0};
  if (!is_boolean) return read_block(block, re, im);
  // Clang 14 crashes as it vectorises `flag != 0` for AVX-512.
  for_each_byte(block,
                [re](uint8_t flag, int i) { put(re, i, BitsOf<T>{0} - ((flag + 255) >> 8)); });
}

template <class T>
JC_INLINE void store(const Command& command, const Frame& frame, const View& view) {
  const T* re = frame.at<T>(command.inputs[0]);
  const T* im = view.element.parts == 2 ? frame.at<T>(command.inputs[1]) : nullptr;
  const Block block = block_of(frame, view, frame.rows, frame.columns);
  if (view.element.part_bytes > 1) return write_block(block, re, im);
  for_each_byte(block, [re](char& flag, int i) { flag = get<BitsOf<T>>(re, i) != 0; });
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
