// Checks that every kernel gives the stored bits: each instruction set that this machine runs, and
// the CUDA threads run on the host, also in place. Operands that broadcast, and any set of slopes,
// must give the same bits. It needs neither Python nor XLA, so it also runs under emulators and
// sanitizers.
//
//   kernel_test xla_kernels/math/complex/*.h xla_kernels/math/special/*.h
//
// Each op's comment in those headers has a line "// Bits of NAME: HASH64 HASH128", with the hashes
// of its complex64 and complex128 results. Where that is missing or differs, the test fails and
// prints the line for the bits that it got. Copy that in for a new op, or after a deliberate
// change.
#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iostream>
#include <set>
#include <string>
#include <vector>

#include "tests/native/hazards.h"
#include "xla_kernels/elementwise/cpu/broadcast.h"
#include "xla_kernels/elementwise/cuda/locator.h"
#include "xla_kernels/elementwise/op_table.h"

namespace jaxcomplex {

#define JC_DECLARE(name, F) \
  void run_threads_of_##name(const ElementwiseCall& call, bool crowded, const Broadcast& broadcast);
JAXCOMPLEX_FOR_EACH_OP(JC_DECLARE)

namespace {

// Not a multiple of any register or block, so that tails are covered.
constexpr int64_t kCount = 4099;

#define JC_NAME(name, F) #name,
const char* const kOpNames[] = {JAXCOMPLEX_FOR_EACH_OP(JC_NAME)};

#define JC_THREADS(name, F) run_threads_of_##name,
void (*const kCudaThreads[])(const ElementwiseCall&, bool,
                             const Broadcast&) = {JAXCOMPLEX_FOR_EACH_OP(JC_THREADS)};

// FNV-1a over the elements' bits, with all NaNs made one.
template <class T>
void absorb(const std::vector<T>& parts, uint64_t& hash) {
  for (const T part : parts) {
    uint64_t bits = 0;
    if (part == part) memcpy(&bits, &part, sizeof part);
    bits += part != part;
    for (int byte = 0; byte < 8; ++byte) hash = (hash ^ (bits >> 8 * byte & 0xff)) * 0x100000001b3;
  }
}

int parts_of(Kind kind) { return kind == kComplex ? 2 : 1; }

// Whole numbers of every size, in storage that is aligned as T.
template <class T>
std::vector<T> integers(int64_t count, int seed) {
  std::mt19937_64 random(seed);
  std::vector<T> storage(count);
  for (int64_t i = 0; i < count; ++i) {
    const int shift = static_cast<int>(random() % 48);
    const int32_t n = shift < 32 ? static_cast<int32_t>(random()) >> shift : 0;
    memcpy(reinterpret_cast<char*>(storage.data()) + i * sizeof n, &n, sizeof n);
  }
  return storage;
}

// The special functions have formulas of their own there, for orders 0 and 1.
template <class T>
void move_to_the_real_axis(Kind kind, int64_t count, std::vector<T>& storage) {
  for (int64_t i = 0; i < count; ++i) {
    const int32_t whole = kind == kBranch ? static_cast<int32_t>(i / 7 % 15 - 2) : 0;
    if (kind == kComplex) {
      storage[2 * i + 1] = 0;
    } else if (kind == kReal) {
      storage[i] = static_cast<T>(i / 3 % 2);
    } else {
      memcpy(reinterpret_cast<char*>(storage.data()) + i * sizeof whole, &whole, sizeof whole);
    }
  }
}

// With and without slopes, and with each of several operands in turn a scalar. Buffers of reals
// have their exact size. If `in_place`, the first value replaces the first operand where it can.
template <class T, class Run>
uint64_t hash_of(int op, Run run, bool in_place) {
  const Signature signature = scalar::signature_of(op);
  uint64_t hash = 0xcbf29ce484222325;
  const int variants = signature.operands > 1 ? 2 + signature.operands : 2;
  for (int variant = 0; variant < variants + (op >= kWofz); ++variant) {
    ElementwiseCall call{};
    call.count = variant < 2 ? kCount : kCount / 16 + 1;
    call.is_double = sizeof(T) == 8;
    call.with_slopes = variant > 0 && signature.slopes > 0;
    std::vector<T> inputs[kMaxOperands], outputs[kMaxResults];
    for (int k = 0; k < signature.operands; ++k) {
      const Kind kind = signature.operand_kinds[k];
      call.is_scalar[k] = variant == 2 + k && variant < variants;
      inputs[k] = kind != kComplex && kind != kReal ? integers<T>(call.count, k)
                  : call.is_scalar[k]               ? std::vector<T>(parts_of(kind), T(1.25))
                                                    : hazards<T>(call.count * parts_of(kind), k);
      if (variant == variants) move_to_the_real_axis(kind, call.count, inputs[k]);
      call.operands[k] = inputs[k].data();
    }
    for (int k = 0; k < signature.values + call.with_slopes * signature.slopes; ++k) {
      outputs[k].resize(call.count * parts_of(signature.value_kinds[k]));
      call.results[k] = outputs[k].data();
    }
    if (in_place && inputs[0].size() == outputs[0].size()) {
      std::copy(inputs[0].begin(), inputs[0].end(), outputs[0].begin());
      call.operands[0] = call.results[0];
    }
    run(op, call, Broadcast{});
    for (const std::vector<T>& output : outputs) absorb(output, hash);
  }
  return hash;
}

constexpr char kLineStart[] = "// Bits of ";

template <class Run>
std::vector<std::string> hash_lines(Run run, bool in_place) {
  std::vector<std::string> lines;
  for (int op = 0; op < kOpCount; ++op) {
    char line[128];
    snprintf(line, sizeof line, "%s%s: %016" PRIx64 " %016" PRIx64, kLineStart, kOpNames[op],
             hash_of<float>(op, run, in_place), hash_of<double>(op, run, in_place));
    lines.push_back(line);
  }
  return lines;
}

void run_in_two_pieces(int op, const ElementwiseCall& call, const Broadcast& broadcast) {
  run_broadcast(op, call, broadcast, 0, call.count / 3);
  run_broadcast(op, call, broadcast, call.count / 3, call.count);
}

// A quotient of random shapes with a random set of slopes, against that of expanded operands.
template <class T, class Run>
bool broadcasts(Run run, int seed) {
  constexpr int kBytes = 2 * sizeof(T), kLengths[] = {2, 2, 3, 3, 5, 7, 13, 64, 65, 300, 1700};
  std::mt19937_64 random(seed);
  Broadcast broadcast{{}, {kBytes, kBytes}, {kBytes}};
  std::vector<int64_t> sources[2] = {{0}, {0}};  // each element's place in each operand
  int64_t count = 1, sizes[2] = {1, 1};
  while (count < 1000) {
    Broadcast::Axis axis{kLengths[random() % std::size(kLengths)], {}};
    if (count * axis.length > 6000) continue;
    const int repeating = static_cast<int>(random() % 3);
    for (int k = 0; k < 2; ++k) {
      const int64_t step = k == repeating ? 0 : sizes[k];
      for (int64_t i = count; i < count * axis.length; ++i) {
        sources[k].push_back(sources[k][i - count] + step);
      }
      axis.strides[k] = step * kBytes;
      if (step) sizes[k] *= axis.length;
    }
    broadcast.add_outer(axis);
    count *= axis.length;
  }

  ElementwiseCall call{count, sizeof(T) == 8, false, {}, {}, {}}, flat = call;
  std::vector<T> given[2], expanded[2], got[3], wanted[3];
  for (int k = 0; k < 2; ++k) {
    given[k] = hazards<T>(2 * sizes[k], k);
    for (const int64_t i : sources[k]) {
      expanded[k].insert(expanded[k].end(), {given[k][2 * i], given[k][2 * i + 1]});
    }
    call.operands[k] = given[k].data(), flat.operands[k] = expanded[k].data();
    call.is_scalar[k] = sizes[k] != count;
  }
  flat.with_slopes = true;
  for (int k = 0; k < 3; ++k) {
    wanted[k].resize(2 * count), flat.results[k] = wanted[k].data();
    if (k > 0 && random() % 2) continue;
    got[k].resize(2 * count), call.results[k] = got[k].data();
    broadcast.result_bytes[k] = kBytes, call.with_slopes = k > 0;
  }
  for (int k = 0; k < 2; ++k) {
    if (sizes[k] != count || seed % 4 < 2) continue;
    got[0] = given[k], call.operands[k] = call.results[0] = got[0].data();  // in place
    break;
  }
  run(kDivide, call, broadcast);
  run_elementwise(kDivide, flat, 0, count);
  uint64_t hashes[2] = {};
  for (int k = 0; k < 3; ++k) {
    if (call.results[k]) absorb(got[k], hashes[0]), absorb(wanted[k], hashes[1]);
  }
  return hashes[0] == hashes[1];
}

// No array in a test is long enough to reach the high words.
bool divides_exactly() {
  std::mt19937_64 random(0);
  const auto any_size = [&] {
    const int shift = 1 + random() % 63;
    return random() >> shift;
  };
  for (int i = 0; i < 10000; ++i) {
    const uint64_t d = std::max<uint64_t>(any_size(), 1), n = any_size(), multiple = n - n % d;
    for (const uint64_t x : {n, multiple, multiple - (multiple > 0)}) {
      if (scalar::IndexDivisor::of(d).quotient(x) != x / d) return false;
    }
  }
  return true;
}

int check(const std::vector<std::string>& headers) {
  int passed = 0, failed = 0;
  std::multiset<std::string> stored;
  for (const std::string& path : headers) {
    std::ifstream file(path);
    if (!file) ++failed, std::cout << "cannot read " << path << "\n";
    for (std::string line; std::getline(file, line);) {
      if (line.rfind(kLineStart, 0) == 0) stored.insert(line.substr(0, line.find('\r')));
    }
  }

  std::set<std::string> computed;
  const auto compare = [&](const char* back_end, auto run) {
    std::cout << back_end << std::endl;
    for (const bool in_place : {false, true}) {
      for (const std::string& line : hash_lines(run, in_place)) {
        ++(stored.count(line) ? passed : failed);
        computed.insert(line);
        if (stored.count(line)) continue;
        std::cout << "  not the stored bits" << (in_place ? " in place: " : ": ") << line << "\n";
      }
    }
    for (int seed = 0; seed < 24; ++seed) {
      const bool same = seed % 2 ? broadcasts<double>(run, seed) : broadcasts<float>(run, seed);
      ++(same ? passed : failed);
      if (!same) std::cout << "  other bits when broadcast, with seed " << seed << "\n";
    }
  };
  if (!divides_exactly()) ++failed, std::cout << "an IndexDivisor gives a wrong quotient\n";
  for (int isa = 0; isa < supported_isa_count(); ++isa) {
    set_active_isa(isa);
    compare(isa_name(isa), run_in_two_pieces);
  }
  for (const bool crowded : {false, true}) {
    compare(crowded ? "CUDA threads on the host, small grid" : "CUDA threads on the host",
            [crowded](int op, const ElementwiseCall& call, const Broadcast& broadcast) {
              kCudaThreads[op](call, crowded, broadcast);
            });
  }
  for (const std::string& line : stored) {
    if (computed.count(line) && stored.count(line) == 1) continue;
    ++failed, std::cout << "wrong or repeated in the headers:\n" << line << "\n";
  }
  // Two lines for one op mean that the back ends disagree, which no stored line can mend.
  for (const std::string& line : computed) {
    if (!stored.count(line)) std::cout << "missing from the headers:\n" << line << "\n";
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return failed > 0;
}

}  // namespace
}  // namespace jaxcomplex

int main(int argc, char** argv) { return jaxcomplex::check({argv + 1, argv + argc}); }
