// The sizes of a batched job's items. Code for any instruction set may include this: it is data.
#pragma once

#include <cstdint>

namespace jaxcomplex {

// By the letters of the job's signature: n is `of[kLetter<'n'>]`.
struct JobSizes {
  int64_t of[26];
};

template <char kName>
constexpr int kLetter = kName - 'a';

}  // namespace jaxcomplex
