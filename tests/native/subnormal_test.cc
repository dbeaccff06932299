// Counts the special functions' operations that are slow on Intel's processors: those that give a
// subnormal, or multiply one. Each takes some 150 cycles there (Fog, "The microarchitecture of
// Intel, AMD and VIA CPUs"), and an ordinary register of elements takes 500 to 3000.
//
// The count needs no Intel processor and no clock. Each such instruction traps, is run by a single
// step, and is then judged by its opcode and its result. That is written for AVX2 on Linux.
#include <iostream>

#if defined(__x86_64__) && defined(__linux__)
#include <signal.h>
#include <ucontext.h>
#include <xmmintrin.h>

#include <cmath>
#include <cstring>
#include <random>
#include <vector>

#include "xla_kernels/elementwise/cpu/run.h"
#include "xla_kernels/elementwise/op_table.h"

namespace jaxcomplex {
namespace {

constexpr unsigned kUsualMode = 0x1f80, kTrapMasks = 0x900, kReadSubnormal = 2, kSingleStep = 0x100;
constexpr int kAvx2 = 1, kWidth = 4, kCount = 48;

volatile int slow_operations;
int destination;
bool multiplies, adds, read_subnormal;

void before_instruction(int, siginfo_t*, void* context) {
  mcontext_t& state = static_cast<ucontext_t*>(context)->uc_mcontext;
  const auto* code = reinterpret_cast<const unsigned char*>(state.gregs[REG_RIP]);
  const int prefix = code[0] == 0xc4 ? 3 : 2, map = prefix == 3 ? code[1] & 31 : 1;
  multiplies = map == 2 || (map == 1 && code[prefix] == 0x59);  // map 2 has the fused ones
  adds = map == 1 && (code[prefix] == 0x58 || code[prefix] == 0x5c);
  destination = (code[1] & 0x80 ? 0 : 8) + (code[prefix + 1] >> 3 & 7);
  read_subnormal = state.fpregs->mxcsr & kReadSubnormal;
  state.fpregs->mxcsr |= kTrapMasks, state.gregs[REG_EFL] |= kSingleStep;
}

void after_instruction(int, siginfo_t*, void* context) {
  mcontext_t& state = static_cast<ucontext_t*>(context)->uc_mcontext;
  constexpr int kUpperHalves = 576;  // where XSAVE puts them
  double result[kWidth];
  memcpy(result, &state.fpregs->_xmm[destination], 16);
  memcpy(result + 2, reinterpret_cast<char*>(state.fpregs) + kUpperHalves + 16 * destination, 16);
  bool gave_subnormal = false;
  for (const double x : result) gave_subnormal |= std::fpclassify(x) == FP_SUBNORMAL;
  slow_operations += read_subnormal ? multiplies : gave_subnormal && (multiplies || adds);
  state.fpregs->mxcsr = kUsualMode & ~kTrapMasks, state.gregs[REG_EFL] &= ~kSingleStep;
}

struct Function {
  const char* name;
  int op, limit;  // for a register of elements
  double order = 0;
  int kind = 0;
};

// The limits allow about three times the usual time.
constexpr Function kFunctions[] = {{"wofz", kWofz, 14},
                                   {"erfcx", kErfcx, 14},
                                   {"erf", kErf, 14},
                                   {"erfc", kErfc, 14},
                                   {"erfi", kErfi, 14},
                                   {"dawsn", kDawsn, 14},
                                   {"voigt", kVoigtProfile, 18},
                                   {"loggamma", kLoggamma, 27},
                                   {"gamma", kGamma, 24},
                                   {"rgamma", kRgamma, 24},
                                   {"digamma", kDigamma, 24},
                                   {"polygamma", kPolygamma, 30, 1},
                                   {"lambertw", kLambertw, 20},
                                   {"exp1", kExp1, 24},
                                   {"jv", kBessel, 60, 0, 0},
                                   {"yv", kBessel, 60, 1, 1},
                                   {"hankel1", kBessel, 60, 2.3, 2},
                                   {"ive", kBessel, 60, 2.3, 11},
                                   {"kv", kBessel, 60, 2.3, 4},
                                   {"spherical_jn", kBessel, 60, 5, 16}};

// With slopes, at normal deviates times these sizes.
double slow_operations_of(const Function& f, double x_size, double y_size) {
  std::mt19937_64 random(0);
  std::normal_distribution<double> deviate(0, 3);
  std::vector<double> z, x, y, width(kCount, 1), order(kCount, f.order), results[kMaxResults];
  for (int i = 0; i < kCount; ++i) {
    z.insert(z.end(), {deviate(random) * x_size, deviate(random) * y_size});
    x.push_back(z[2 * i]), y.push_back(std::abs(z[2 * i + 1]));
  }
  const std::vector<int32_t> whole(kCount, f.op == kBessel ? 0 : f.order), kind(kCount, f.kind);
  const Signature signature = scalar::signature_of(f.op);
  ElementwiseCall call{kCount, true, signature.slopes > 0, {}, {}, {}};
  std::vector<const void*> operands{z.data(), whole.data()};
  if (f.op == kBessel) operands = {order.data(), z.data(), kind.data(), whole.data()};
  if (f.op == kVoigtProfile) operands = {x.data(), width.data(), y.data()};
  for (int k = 0; k < signature.operands; ++k) call.operands[k] = operands[k];
  for (int k = 0; k < signature.values + signature.slopes; ++k) {
    results[k].resize(2 * kCount), call.results[k] = results[k].data();
  }
  slow_operations = 0;
  _mm_setcsr(kUsualMode & ~kTrapMasks);
  run_elementwise(f.op, call, 0, kCount);
  _mm_setcsr(kUsualMode);
  return slow_operations * double{kWidth} / kCount;
}

int check() {
  if (supported_isa_count() <= kAvx2) return std::cout << "skipped: needs AVX2\n", 0;
  set_active_isa(kAvx2);
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = before_instruction, sigaction(SIGFPE, &action, nullptr);
  action.sa_sigaction = after_instruction, sigaction(SIGTRAP, &action, nullptr);

  int passed = 0, failed = 0;
  // A subnormal result cannot be had otherwise, so this shows that the count works.
  ++(slow_operations_of({"erf", kErf, 0}, 1e-310, 1e-310) > 0 ? passed : failed);
  for (const Function& f : kFunctions) {
    for (const double size : {1e-310, 1e-300, 1e-200, 1e-155, 1e-100, 1e100, 1e155, 1e200, 1e306}) {
      const double sizes[][2] = {{size, size}, {size, 0}, {size, 4}, {4, size}};
      for (const auto& [x, y] : sizes) {
        const double count = slow_operations_of(f, x, y);
        ++(count > f.limit ? failed : passed);
        if (count > f.limit)
          std::cout << f.name << " at " << x << ", " << y << ": " << count << "\n";
      }
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0;
}

}  // namespace
}  // namespace jaxcomplex

int main() { return jaxcomplex::check(); }
#else
int main() { std::cout << "skipped: needs x86-64 and Linux\n"; }
#endif
