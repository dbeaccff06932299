// The job that gives the first n orders of a Riccati-Bessel function, for each z.
#pragma once

#include "xla_kernels/math/batched/sizes.h"
#include "xla_kernels/math/special/shared/riccati.h"

namespace jaxcomplex::JC_TARGET {

struct RiccatiOrders {
  enum Variant { kPsi, kXi, kLogDerivative };

  template <class T>
  using Element = double;

  // Past Python's limit by the orders that derivatives add.
  static bool accepts(const JobSizes& sizes) {
    return sizes.of[kLetter<'n'>] >= 1 && sizes.of[kLetter<'n'>] <= 20100;
  }
  static int64_t steps(const JobSizes& sizes) { return sizes.of[kLetter<'n'>] + 31; }

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using V = Lanes<double>;
    using A = std::conditional_t<sizeof(T) == sizeof(double), Dw<V>, V>;
    const auto orders = items.result(0);
    const Riccati<A> riccati(items.operand(0).load(0), static_cast<int>(items.size('n') - 1));
    if (items.variant() != kXi || riccati.xi_needs_psi()) {
      riccati.psi(items.variant() == kLogDerivative, orders);
    }
    if (items.variant() == kXi) riccati.xi(orders);
  }
};

}  // namespace jaxcomplex::JC_TARGET
