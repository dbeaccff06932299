// Inputs from the hazard zones of tests/zones.py, made only of exactly rounded operations so
// that they are the same on every machine.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

namespace jaxcomplex {

template <class T>
class Hazards {
 public:
  explicit Hazards(int seed) : random_(seed) {}

  void next(T& x, T& y) {
    if (below(8) > 0) {
      x = part();
      y = part();
      return;
    }
    // The unit circle about 0 or -1, from the tangent of half the angle.
    const double t = sized(-kDigits, 4), centre = -below(2);
    x = static_cast<T>(centre + (1 - t * t) / (1 + t * t));
    y = static_cast<T>(2 * t / (1 + t * t));
  }

 private:
  using Limits = std::numeric_limits<T>;
  static constexpr int kDigits = Limits::digits, kHighest = Limits::max_exponent;
  static constexpr int kLowest = Limits::min_exponent - kDigits;

  int below(int limit) { return static_cast<int>(random_() % static_cast<uint64_t>(limit)); }

  T sized(int low, int high) {
    const T fraction = static_cast<T>(random_() >> (64 - kDigits) | uint64_t{1} << (kDigits - 1));
    const T size = std::ldexp(fraction, low + below(high - low) + 1 - kDigits);
    return below(2) ? size : -size;
  }

  T part() {
    const T sign = below(2) ? 1 : -1;
    const T specials[] = {0, 0, 0, 1, 2, Limits::infinity(), Limits::quiet_NaN(), Limits::max()};
    switch (below(12)) {
      case 0:
        return sign * specials[below(8)];
      case 1:
        return sized(kLowest, kHighest);
      case 2:
        return sized(kLowest, Limits::min_exponent);
      case 3:
        return sign + sized(-kDigits, 0);  // branch points
      case 4:
        return sign * static_cast<T>(below(4096) * 1.5707963267948966);  // quarter turns
      case 5:
        return sign * static_cast<T>(kHighest * 0.6931) + sized(-2, 5);  // exp's range ends
      case 6:
        return sized(-60, 60);
      default:
        return sized(-4, 3);
    }
  }

  std::mt19937_64 random_;  // the standard fixes its output, unlike that of its distributions
};

template <class T>
std::vector<T> hazards(int64_t parts, int seed) {
  Hazards<T> source(seed);
  std::vector<T> values(parts);
  T spare;
  for (int64_t i = 0; i < parts; i += 2)
    source.next(values[i], i + 1 < parts ? values[i + 1] : spare);
  return values;
}

}  // namespace jaxcomplex
