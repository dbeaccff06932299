// Single steps of the arithmetic and the real functions, for tests/test_arithmetic.py.
#include <string_view>

#include "xla_kernels/math/real/atan2.h"
#include "xla_kernels/math/real/exp.h"
#include "xla_kernels/math/real/log.h"
#include "xla_kernels/math/real/trig.h"

namespace jaxcomplex::scalar {
namespace {

// The result is (hi + lo) 2^k.
template <class V>
struct Outcome {
  Dw<V> words;
  V k = 0;
};

template <Accuracy kAccuracy, class V>
Outcome<V> real_function(std::string_view name, V a, V b, V c, V d) {
  if (name == "exp") {
    const Exponential<V> x = exponential<kAccuracy>(a);
    return {x.fraction(), x.k};
  }
  if (name == "expm1") return {exponential<kAccuracy>(a).minus_one()};
  if (name == "sin") return {sin_cos<kAccuracy>(reduce_angle(a)).sin};
  if (name == "cos") return {sin_cos<kAccuracy>(reduce_angle(a)).cos};
  if (name == "sin_of_sum") return {sin_cos<kAccuracy>(reduce_angle(Dw<V>{a, b})).sin};
  if (name == "one_minus_cos") return {sin_cos<kAccuracy>(reduce_angle(a)).one_minus_cos()};
  if (name == "one_plus_cos") return {sin_cos<kAccuracy>(reduce_angle(a)).one_plus_cos()};
  if (name == "half_log") return {half_log<kAccuracy>(reduce_log(V(0), Dw<V>{a, 0}))};
  if (name == "half_log1p") return {half_log<kAccuracy>(reduce_log(V(1), Dw<V>{a, b}))};
  if (name == "atan2") return {upper_angle<kAccuracy>(a, b)};
  if (name == "atan2_of_sums") return {upper_angle<kAccuracy>(Dw<V>{a, b}, Dw<V>{c, d})};
  return {{kNaN, kNaN}};
}

template <class V>
Outcome<V> step(std::string_view name, V a, V b, V c, V d) {
  const Dw<V> x{a, b}, y{c, d};
  V terms[] = {a, b, c, d};
  if (name == "exact_sum") return {exact_sum(a, b)};
  if (name == "ordered_sum") return {ordered_sum(a, b)};
  if (name == "exact_product") return {product(a, b)};
  if (name == "cancelling_sum") return {cancelling_sum(terms)};
  if (name == "sum") return {x + y};
  if (name == "product") return {x * y};
  if (name == "square") return {square(x)};
  if (name == "nudged") return {nudged(a, b, c)};
  if (name == "quotient") return {quotient(x, divisor(y))};
  if (name == "inverse") return {reciprocal(x)};
  if (name == "root") return {root(x).value};
  if (name == "hypot") return {root(sum_of_squares(x, y)).value};
  if (name == "rough_reciprocal") return {{rough_reciprocal(a), 0}};
  if (name == "rough_rsqrt") return {{rough_rsqrt(a), 0}};
  if (name == "near_reciprocal") return {{near_reciprocal(a), 0}};
  if (name == "near_rsqrt") return {{near_rsqrt(a), 0}};
  if (name == "fma") return {{fma(a, b, c), 0}};
  if (name == "add") return {{a + b, 0}};
  if (name == "multiply") return {{a * b, 0}};
  if (name == "max") return {{max(a, b), 0}};
  if (name == "round") return {{round(a), 0}};
  if (name == "sinh") return {hyperbolic(a).sinh, hyperbolic(a).k - 1};
  if (name == "cosh") return {hyperbolic(a).cosh, hyperbolic(a).k - 1};
  if (name == "log_modulus") return {log_modulus(a, b)};
  if (name == "log1p_modulus") return {log1p_modulus(a, b)};
  if (name.substr(0, 5) == "high ")
    return real_function<Accuracy::kHigh>(name.substr(5), a, b, c, d);
  return real_function<Accuracy::kStandard>(name, a, b, c, d);
}

// Numbers pass as a double and a power of two, so that they can lie outside a double's range.
template <class T>
void convert(const double* from, Lanes<T>& to) {
  to = std::ldexp(from[0], static_cast<int>(from[1]));
}
void convert(const double* from, Unbounded& to) { to = scale(Unbounded::of(from[0]), from[1]); }

template <class T>
void convert(Lanes<T> from, double* to) {
  to[0] = from.v, to[1] = 0;
}
void convert(Unbounded from, double* to) {
  to[0] = from.fraction.v, to[1] = to[0] == 0 ? 0 : from.power.v;
}

template <class V>
void run(std::string_view name, const double* in, double* out) {
  V x[4];
  for (int i = 0; i < 4; ++i) convert(in + 2 * i, x[i]);
  const Outcome<V> outcome = step(name, x[0], x[1], x[2], x[3]);
  convert(outcome.words.hi, out), convert(outcome.words.lo, out + 2), convert(outcome.k, out + 4);
}

}  // namespace
}  // namespace jaxcomplex::scalar

extern "C" __attribute__((visibility("default"))) void probe_step(const char* name,
                                                                  const char* type,
                                                                  const double* in, double* out) {
  using namespace jaxcomplex::scalar;
  const std::string_view chosen = type;
  (chosen == "float"    ? run<Lanes<float>>
   : chosen == "double" ? run<Lanes<double>>
                        : run<Unbounded>)(name, in, out);
}
