// Every batched job. A row is its name, its signature, its struct and a number for that struct to
// tell rows apart by. Names and signatures are a stored format.
//
// A signature lists the operands, "->", and the results. Each is c for complex or r for real, a
// colon, and a character for each axis of one item: 1, or a letter that names a size. So a solve
// would be "c:nn c:nk -> c:nk". The batch's axes come before those, and operands broadcast.
//
// The struct, in math/batched/, has:
//   Element<T>      the type to compute in, for arrays of T
//   accepts(sizes)  whether it can take items of these sizes
//   steps(sizes)    roughly how many steps of some 10 ns an item takes
//   run<T>(items)   the work, with one item in each lane; see items.h
#pragma once

#include "xla_kernels/math/batched/riccati.h"

// clang-format off
#define JAXCOMPLEX_FOR_EACH_JOB(X)                                                \
  X(riccati_psi, "c:1 -> c:n", RiccatiOrders, RiccatiOrders::kPsi)                \
  X(riccati_xi, "c:1 -> c:n", RiccatiOrders, RiccatiOrders::kXi)                  \
  X(riccati_log_derivative, "c:1 -> c:n", RiccatiOrders, RiccatiOrders::kLogDerivative)
// clang-format on
