// What an op takes and gives. Code for any instruction set may include this: it is only data.
#pragma once

namespace jaxcomplex {

// The letters are how Python reads them. An integer is stored in 32 bits, and reaches the op as a
// real number. A branch is an integer that changes sign when the argument is conjugated.
enum Kind : char { kComplex = 'c', kReal = 'r', kInteger = 'i', kBranch = 'b' };

// These size the loops' scratch arrays, and may be raised. jaxcomplex/_runtime/kernels.py repeats
// the struct.
constexpr int kMaxOperands = 4, kMaxResults = 4, kMaxFormulas = 5;

struct Signature {
  int operands, values, slopes;
  Kind operand_kinds[kMaxOperands];
  Kind value_kinds[kMaxResults];  // the slopes follow the values, and are complex
};

}  // namespace jaxcomplex
