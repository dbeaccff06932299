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
  uint32_t repeats;    // a bit for each batch axis along which this operand has only one item
};

struct BatchedCall {
  bool is_double;
  int variant;      // from the job's row in job_table.h
  int64_t options;  // the call's attribute of that name, or 0
  JobSizes sizes;
  int64_t count;  // of items
  int axes;
  int64_t lengths[kMaxBatchAxes];  // of the batch's axes, the innermost first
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
