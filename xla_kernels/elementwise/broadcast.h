// Where each element's operands lie, in a call whose operands repeat along some axes.
#pragma once

#include <cstdint>
#include <vector>

#include "xla_kernels/elementwise/call.h"

namespace jaxcomplex {

// Every axis that is kept has length 2 or more, so an array with more axes would take terabytes.
constexpr int kMaxAxes = 40;

struct Broadcast {
  struct Axis {
    int64_t length;
    int64_t strides[kMaxOperands];  // in bytes; 0 where the operand repeats
  };
  // The innermost axis comes first, and along it each operand is dense or repeats. With no axes the
  // call is *flat*: each operand is a scalar or has the result's size.
  std::vector<Axis> axes;
  // The sizes of one element. They are 0 where there is no buffer.
  int operand_bytes[kMaxOperands], result_bytes[kMaxResults];

  // Adds an axis outside the others. It is merged with the last one if every operand steps through
  // both evenly.
  void add_outer(const Axis& axis) {
    if (axis.length == 1) return;
    bool runs_on = !axes.empty();
    for (int k = 0; runs_on && k < kMaxOperands; ++k) {
      runs_on = axis.strides[k] == axes.back().strides[k] * axes.back().length;
    }
    if (runs_on) {
      axes.back().length *= axis.length;
    } else {
      axes.push_back(axis);
    }
  }
};

}  // namespace jaxcomplex
