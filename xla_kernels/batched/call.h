// A batched call: the same small job on each item of a batch. Code for any instruction set may
// include this: it is only data.
#pragma once

#include <cstdint>

#include "xla_kernels/math/batched/sizes.h"

namespace jaxcomplex {

// These may be raised.
constexpr int kMaxJobs = 24, kMaxJobArrays = 6, kMaxBatchAxes = 8;

struct BatchedArray {
  void* data;
  int64_t item_reals;  // how many reals an item takes; a complex number takes two
  // The reals from one item to the next, along each batch axis and along the stepped axis. It is 0
  // where the array has only one.
  int64_t strides[kMaxBatchAxes], step;
};

struct BatchedCall {
  bool is_double;
  int variant;      // from the job's row in job_table.h
  int64_t options;  // the call's attribute of that name, or 0
  JobSizes sizes;
  int64_t count;  // of items
  int axes;
  int64_t lengths[kMaxBatchAxes];  // of the batch's axes, the innermost first
  int64_t length;                  // of the stepped axis, which is not among those; or else 1
  int operands;
  BatchedArray arrays[kMaxJobArrays];  // the operands, then the results
};

// What the handlers need to know of a row of job_table.h. A table ends with a null name.
struct JobRow {
  const char* name;
  const char* signature;
  int variant;
  bool (*accepts)(const JobSizes&);
  int64_t (*steps)(const JobSizes&);
};

}  // namespace jaxcomplex
