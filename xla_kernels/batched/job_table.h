// Every batched job. A row is its name, its signature, its struct and a number for that struct to
// tell rows apart by. Names and signatures are a stored format.
//
// A signature lists the operands, "->", and the results. Each is c for complex or r for real, a
// colon, and a character for each axis of one item: 1, or a letter that names a size. The batch's
// axes come before those, and operands broadcast. An x is either kind, and an x result is complex
// if any operand is.
//
// A job may *step* along one axis of the batch, which the call names. An array that runs along that
// axis has a ~ for its colon, and the others have length 1 there.
//
// The struct, in math/batched/, has:
//   Element<T>      the type to compute in, for arrays of T
//   accepts(sizes)  whether it can take items of these sizes
//   steps(sizes)    roughly how many steps of some 10 ns a register of items takes
//   run<T>(items)   the work, with one item in each lane; see items.h
//   interleaves     if it has one: whether items of these sizes go two registers at a time, which
//                   hides the waits in a short job
//   kRowItems       if it walks the items itself: how many to give it at once, all from one row
#pragma once

#include "xla_kernels/math/batched/chain.h"
#include "xla_kernels/math/batched/linalg.h"
#include "xla_kernels/math/batched/recurrence.h"
#include "xla_kernels/math/batched/riccati.h"

// clang-format off
#define JAXCOMPLEX_FOR_EACH_JOB(X)                                                          \
  X(riccati_psi, "c:1 -> c:n", RiccatiOrders, RiccatiOrders::kPsi)                          \
  X(riccati_xi, "c:1 -> c:n", RiccatiOrders, RiccatiOrders::kXi)                            \
  X(riccati_log_derivative, "c:1 -> c:n", RiccatiOrders, RiccatiOrders::kLogDerivative)     \
  X(solve, "c:nn c:nk -> c:nk", Elimination, Elimination::kSolve)                           \
  X(inv, "c:nn -> c:nn", Elimination, Elimination::kInverse)                                \
  X(det, "c:nn -> c:", Elimination, Elimination::kDeterminant)                              \
  X(slogdet, "c:nn -> c: r:", Elimination, Elimination::kLogDeterminant)                    \
  X(adjugate, "c:nn -> c:nn", Elimination, Elimination::kAdjugate)                          \
  X(eigvalsh, "c:nn -> r:n", Eigensystem, Eigensystem::kValues)                             \
  X(eigh, "c:nn -> r:n c:nn", Eigensystem, Eigensystem::kWithVectors)                       \
  X(eigvalsh_pullback, "c:nn r:n -> c:nn", EigenPullback, EigenPullback::kValues)           \
  X(eigh_pullback, "c:nn r:n r:n c:nn -> c:nn", EigenPullback, EigenPullback::kWithVectors) \
  X(expm, "c:nn -> c:nn", Expm, Expm::kValue)                                               \
  X(expm_frechet, "c:nn c:nn -> c:nn", Expm, Expm::kSlope)                                  \
  X(recurrence, "x~ x~ x: -> x~ x:", Recurrence, Recurrence::kSteps)                        \
  X(recurrence_terms, "x~ x~ x: -> x~", Recurrence, Recurrence::kTerms)                     \
  X(recurrence_sum, "x~ x~ x: -> x:", Recurrence, Recurrence::kSum)                         \
  X(chain, "c~nn c:nk -> c:nk", Chain, Chain::kLast)                                        \
  X(chain_states, "c~nn c:nk c~nk -> c~nk c:nk", Chain, Chain::kStates)
// clang-format on
