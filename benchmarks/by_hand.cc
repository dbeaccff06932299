// The sums of pair_sums.py, each as one vectorised loop in working precision. They are what a fused
// sum could reach, so they check no range and keep no extra digits.
#include <cmath>
#include <cstdint>
#include <limits>
#include <numeric>
#include <type_traits>

#include "xla_kernels/math/arithmetic/coefficients.h"

#define INLINE inline __attribute__((always_inline))

namespace {

using namespace jaxcomplex;

template <class T>
struct Pair {
  T re, im;
};

template <class T>
struct Maths {
  using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
  static constexpr int kFraction = std::numeric_limits<T>::digits - 1, kTop = 8 * sizeof(T) - 1;
  static constexpr Bits kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr T kRounder =
      T(Bits{3} << (kFraction - 1));  // leaves an integer in the last bits

  static INLINE Bits bits(T x) { return __builtin_bit_cast(Bits, x); }
  static INLINE T number(Bits x) { return __builtin_bit_cast(T, x); }

  template <class Fit, int k = 0>
  static INLINE T horner(T x) {
    if constexpr (k + 1 == Fit::kTerms) {
      return Fit::kHi[k];
    } else {
      return horner<Fit, k + 1>(x) * x + Fit::kHi[k];
    }
  }

  static INLINE Pair<T> cis(T x) {
    const T shifted = x * TwoOverPi<T>::kWords[0] + kRounder, n = shifted - kRounder;
    const T r = (x - n * HalfPi<T>::kWords[0]) - n * HalfPi<T>::kWords[1], r2 = r * r;
    const T sin = r * horner<SineFit<T>>(r2), cos = 1 - r2 * horner<VersineFit<T>>(r2);
    const Bits quarter = bits(shifted);
    return {number(bits(quarter & 1 ? sin : cos) ^ ((quarter + 1) & 2) << (kTop - 1)),
            number(bits(quarter & 1 ? cos : sin) ^ (quarter & 2) << (kTop - 1))};
  }

  static INLINE T exp(T x) {
    const T shifted = x * Log2E<T>::kWords[0] + kRounder, k = shifted - kRounder;
    const T r = (x - k * Ln2<T>::kWords[0]) - k * Ln2<T>::kWords[1];
    return number(bits(1 + r * horner<Expm1Fit<T>>(r)) + (bits(shifted) << kFraction));
  }

  static INLINE Pair<T> log(T x, T y) {
    const T norm = x * x + y * y;
    const Bits order = (bits(norm) + (Bits{1} << (kFraction - 1))) >> kFraction;
    const T power = number(order << kFraction), s = (norm - power) / (norm + power);
    const T k = number(order + bits(kRounder)) - (kRounder + kBias);
    const T re = k * (Ln2<T>::kWords[0] / 2) + s * horner<AtanhFit<T>>(s * s);

    const T a = std::abs(x), b = std::abs(y), large = a > b ? a : b, small = a > b ? b : a;
    const bool middle = 4 * small > large, high = 4 * small > 3 * large;
    const T c = high ? 1 : middle ? T(0.5) : 0, quarter = HalfPi<T>::kWords[0];
    const T t = (small - c * large) / (large + c * small);
    T im = t * horner<AtanFit<T>>(t * t) + (high ? quarter / 2 : 2 * c * AtanHalf<T>::kWords[0]);
    im = b > a ? quarter - im : im;
    return {re, std::copysign(x < 0 ? 2 * quarter - im : im, y)};
  }
};

// sums[i] is the sum over j of weights[j] * term(i, j). The columns are a multiple of 32.
template <class T, class Term>
void sum(int rows, int columns, const T* weights, Pair<T>* sums, Term term) {
  constexpr int kLanes = 128 / sizeof(T);
#pragma omp parallel for
  for (int i = 0; i < rows; ++i) {
    T re[kLanes] = {}, im[kLanes] = {};
    for (int first = 0; first < columns; first += kLanes) {
      for (int lane = 0; lane < kLanes; ++lane) {
        const int j = first + lane;
        const Pair<T> x = term(i, j);
        re[lane] = re[lane] + weights[j] * x.re - weights[columns + j] * x.im;
        im[lane] = im[lane] + weights[j] * x.im + weights[columns + j] * x.re;
      }
    }
    sums[i] = {std::accumulate(re, re + kLanes, T{0}), std::accumulate(im, im + kLanes, T{0})};
  }
}

// Each array holds one coordinate or part after another. `k` is the Helmholtz sum's wavenumber.
template <class T>
void run(char name, int n, int m, const T* a, const T* b, const T* c, T k, Pair<T>* sums) {
  using M = Maths<T>;
#define SUM(...) \
  return sum(    \
      n, m, c, sums, [=](int i, int j) __attribute__((always_inline))->Pair<T> { __VA_ARGS__; })
  if (name == 'f') SUM(return M::cis(a[i] * b[j]));
  if (name == 'h') {
    SUM(const T x = a[i] - b[j], y = a[n + i] - b[m + j], z = a[2 * n + i] - b[2 * m + j];
        const T r = std::sqrt(x * x + y * y + z * z), size = 1 / r; const auto w = M::cis(k * r);
        return {w.re * size, w.im * size});
  }
  if (name == 'c') {
    SUM(const T x = a[i] - b[j], y = b[m + j] - a[n + i], size = 1 / (x * x + y * y);
        return {x * size, y * size});
  }
  if (name == 'v') {
    SUM(const T size = M::exp(a[i] * b[j]); const auto w = M::cis(a[i] * b[m + j]);
        return {w.re * size, w.im * size});
  }
  SUM(return M::log(a[i] - b[j], a[n + i] - b[m + j]));
}

}  // namespace

#define EXPORT(name, T)                                                                      \
  extern "C" void name(char sum, int n, int m, const T* a, const T* b, const T* c, double k, \
                       Pair<T>* sums) {                                                      \
    run<T>(sum, n, m, a, b, c, k, sums);                                                     \
  }
EXPORT(complex64, float)
EXPORT(complex128, double)
