// The maximum of two numbers, as `maximum` gives it for vectors.
#pragma once

#include <limits>

namespace jaxcomplex::regions {

// It is static, or the linker could give every caller a copy that needs AVX-512.
template <class T>
static T larger(T a, T b) {
  if (a != a || b != b) return std::numeric_limits<T>::quiet_NaN();
  const T most = a > b ? a : b;
  // A subnormal becomes zero, and +0 counts as above -0.
  return most != 0 ? most : a == b ? a * 0 + b * 0 : most * 0;
}

}  // namespace jaxcomplex::regions
