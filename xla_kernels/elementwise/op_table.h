// The elementwise ops, by family. A row gives an op its CPU and CUDA kernels and its XLA custom
// call, jaxcomplex_<name>. The second column is its struct in <family>.h, which is in
// math/complex/ or math/special/.
#pragma once

// clang-format off
#define JC_OPS_inverse_trig(X) \
  X(acos, Acos)                \
  X(asin, Asin)                \
  X(atan, Atan)                \
  X(acosh, Acosh)              \
  X(asinh, Asinh)              \
  X(atanh, Atanh)
#define JC_OPS_logarithms(X)   \
  X(log, Log)                  \
  X(log2, Log2)                \
  X(log10, Log10)              \
  X(log1p, Log1p)
#define JC_OPS_exponentials(X) \
  X(exp, Exp)                  \
  X(expm1, Expm1)              \
  X(sin, Sin)                  \
  X(cos, Cos)                  \
  X(tan, Tan)                  \
  X(sinh, Sinh)                \
  X(cosh, Cosh)                \
  X(tanh, Tanh)
#define JC_OPS_roots(X)        \
  X(sqrt, Sqrt)                \
  X(rsqrt, Rsqrt)
#define JC_OPS_division(X)     \
  X(reciprocal, Reciprocal)    \
  X(divide, Divide)
#define JC_OPS_powers(X)       \
  X(power, Power)              \
  X(whole_power, WholePower)   \
  X(small_power, SmallPower)   \
  X(cube, Cube)                \
  X(square, Square)
#define JC_OPS_polar_form(X)   \
  X(complex, FromParts)        \
  X(polar, Polar)              \
  X(cis, Cis)                  \
  X(abs, Abs)                  \
  X(abs2, Abs2)                \
  X(angle, Phase)              \
  X(sign, Sign)
#define JC_OPS_log_hyperbolic(X) \
  X(log_cosh, LogCosh)           \
  X(log_cosh_unwrapped, LogCoshUnwrapped)
#define JC_OPS_removable(X)    \
  X(exprel, Exprel)            \
  X(sinc, Sinc)
#define JC_OPS_logistic(X)     \
  X(sigmoid, Sigmoid)          \
  X(softplus, Softplus)        \
  X(logaddexp, Logaddexp)
#define JC_OPS_error_functions(X)      \
  X(wofz, Wofz)                        \
  X(erfcx, Erfcx)                      \
  X(erf, Erf)                          \
  X(erfc, Erfc)                        \
  X(erfi, Erfi)                        \
  X(dawsn, Dawsn)                      \
  X(erfcx_derivative, ErfcxDerivative) \
  X(voigt_profile, VoigtProfile)
#define JC_OPS_gamma(X)        \
  X(loggamma, Loggamma)        \
  X(gamma, Gamma)              \
  X(rgamma, Rgamma)            \
  X(digamma, Digamma)          \
  X(polygamma, Polygamma)
#define JC_OPS_lambert_w(X)    \
  X(lambertw, Lambertw)
#define JC_OPS_exponential_integral(X) \
  X(exp1, Exp1)
#define JC_OPS_bessel(X)       \
  X(bessel, Bessel)

#define JAXCOMPLEX_FOR_EACH_OP(X)                                                               \
  JC_OPS_inverse_trig(X) JC_OPS_logarithms(X) JC_OPS_exponentials(X) JC_OPS_roots(X)            \
  JC_OPS_division(X) JC_OPS_powers(X) JC_OPS_polar_form(X) JC_OPS_log_hyperbolic(X)             \
  JC_OPS_removable(X) JC_OPS_logistic(X) JC_OPS_error_functions(X) JC_OPS_gamma(X)              \
  JC_OPS_lambert_w(X) JC_OPS_exponential_integral(X) JC_OPS_bessel(X)
// clang-format on

namespace jaxcomplex {

#define JC_ENUMERATOR(name, F) k##F,
enum OpIndex { JAXCOMPLEX_FOR_EACH_OP(JC_ENUMERATOR) kOpCount };
#undef JC_ENUMERATOR

}  // namespace jaxcomplex
