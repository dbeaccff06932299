// The register of the product kernels. It holds numbers as memory does, so complex ones have their
// parts side by side.
#pragma once

#include <cstdint>

#include "xla_kernels/lanes/lanes.h"
#include "xla_kernels/products/cpu/copy.h"

#if defined(JAXCOMPLEX_LANES_AVX512) || defined(JAXCOMPLEX_LANES_AVX2) || \
    defined(JAXCOMPLEX_LANES_NEON)
#define JC_HAS_VECTORS
#endif

namespace jaxcomplex::JC_TARGET {

using products::divide_up;
using products::larger;
using products::Matrices;
using products::Run;
using products::smaller;

constexpr int kLineBytes = 64;

#if defined(JC_HAS_VECTORS)

template <class T>
using Vector = Lanes<T>;

template <class T>
JC_INLINE Lanes<T> multiply_add(Lanes<T> a, Lanes<T> b, Lanes<T> c) {
  return fma(a, b, c);
}
template <class T>
JC_INLINE void zip(Lanes<T>& first, Lanes<T>& second) {
  Register<T>::zip(first.v, second.v);
}
template <class T>
JC_INLINE void unzip(Lanes<T>& first, Lanes<T>& second) {
  Register<T>::unzip(first.v, second.v);
}

#else

// Without vector instructions, a Vector is two numbers, so that it still holds one complex number.
template <class T>
struct Vector {
  static constexpr int kWidth = 2;
  T even, odd;

  Vector() = default;
  Vector(T x) : even(x), odd(x) {}
  Vector(T even, T odd) : even(even), odd(odd) {}
  static Vector load(const T* from) { return {from[0], from[1]}; }
  void store(T* to) const { to[0] = even, to[1] = odd; }

  friend Vector operator+(Vector a, Vector b) { return {a.even + b.even, a.odd + b.odd}; }
  friend Vector operator*(Vector a, Vector b) { return {a.even * b.even, a.odd * b.odd}; }
  // Where there are no vectors there may be no fma instruction either, and emulating it is slow.
  friend Vector multiply_add(Vector a, Vector b, Vector c) { return a * b + c; }
  friend Vector swap_parts(Vector a) { return {a.odd, a.even}; }
  friend void zip(Vector& first, Vector& second) {
    const T odd = first.odd;
    first.odd = second.even, second.even = odd;
  }
  friend void unzip(Vector& first, Vector& second) { zip(first, second); }
};

#endif

// load_first and store_first touch only `count` numbers, from 0 to a whole vector. Loading fills
// the other lanes with zeros.
#if defined(JAXCOMPLEX_LANES_AVX512)

#define JC_PARTS(T, ps, swap)                                                      \
  JC_INLINE Vector<T> swap_parts(Vector<T> a) {                                    \
    return Vector<T>::of(_mm512_maskz_permute_##ps(Register<T>::kAll, a.v, swap)); \
  }                                                                                \
  JC_INLINE Vector<T> load_first(const T* from, int count) {                       \
    return Vector<T>::of(_mm512_maskz_loadu_##ps((1u << count) - 1, from));        \
  }                                                                                \
  JC_INLINE void store_first(T* to, int count, Vector<T> a) {                      \
    _mm512_mask_storeu_##ps(to, (1u << count) - 1, a.v);                           \
  }
JC_PARTS(float, ps, 0xb1)
JC_PARTS(double, pd, 0x55)
#undef JC_PARTS

#elif defined(JAXCOMPLEX_LANES_AVX2)

// Masked stores are slow on AMD's processors, so whole vectors avoid them.
#define JC_PARTS(T, ps, swap, ...)                                                     \
  JC_INLINE Vector<T> swap_parts(Vector<T> a) {                                        \
    return Vector<T>::of(_mm256_permute_##ps(a.v, swap));                              \
  }                                                                                    \
  JC_INLINE Vector<T> load_first(const T* from, int count) {                           \
    const auto mask = (__m256i)(Register<T>::Mask{__VA_ARGS__} < count);               \
    return Vector<T>::of(_mm256_maskload_##ps(from, mask));                            \
  }                                                                                    \
  JC_INLINE void store_first(T* to, int count, Vector<T> a) {                          \
    if (count == Vector<T>::kWidth) return a.store(to);                                \
    _mm256_maskstore_##ps(to, (__m256i)(Register<T>::Mask{__VA_ARGS__} < count), a.v); \
  }
JC_PARTS(float, ps, 0xb1, 0, 1, 2, 3, 4, 5, 6, 7)
JC_PARTS(double, pd, 0x5, 0, 1, 2, 3)
#undef JC_PARTS

#else

#if defined(JAXCOMPLEX_LANES_NEON)
JC_INLINE Vector<float> swap_parts(Vector<float> a) { return Vector<float>::of(vrev64q_f32(a.v)); }
JC_INLINE Vector<double> swap_parts(Vector<double> a) {
  return Vector<double>::of(vextq_f64(a.v, a.v, 1));
}
#endif

template <class T>
JC_INLINE Vector<T> load_first(const T* from, int count) {
  if (count == Vector<T>::kWidth) return Vector<T>::load(from);
  T numbers[Vector<T>::kWidth] = {};
  JC_UNROLL
  for (int i = 0; i < Vector<T>::kWidth - 1; ++i) {
    if (i < count) numbers[i] = from[i];
  }
  return Vector<T>::load(numbers);
}
template <class T>
JC_INLINE void store_first(T* to, int count, Vector<T> a) {
  if (count == Vector<T>::kWidth) return a.store(to);
  T numbers[Vector<T>::kWidth];
  a.store(numbers);
  JC_UNROLL
  for (int i = 0; i < Vector<T>::kWidth - 1; ++i) {
    if (i < count) to[i] = numbers[i];
  }
}

#endif

template <class T>
JC_INLINE Vector<T> alternating(T even, T odd) {
  Vector<T> first = even, second = odd;
  zip(first, second);
  return first;
}

template <class T>
JC_INLINE T imaginary_sign(const Matrices<T>& x) {
  return x.conj ? -1 : 1;
}

// Stores a run's results: scaled by its alpha, and added to what is there if it accumulates.
template <class T>
class Writer {
  using V = Vector<T>;

 public:
  explicit JC_INLINE Writer(const T* alpha)
      : alpha_re_(alpha ? alpha[0] : 1),
        alpha_im_(alpha ? alternating(-alpha[1], alpha[1]) : V(0)),
        scales_(alpha) {}

  JC_INLINE bool scales() const { return scales_; }
  JC_INLINE void write(T* to, int count, V value, bool accumulate) const {
    if (scales_) value = multiply_add(alpha_im_, swap_parts(value), alpha_re_ * value);
    // Adding zero leaves an exact zero positive, as in any other sum.
    store_first(to, count, value + (accumulate ? load_first(to, count) : V(0)));
  }

 private:
  V alpha_re_, alpha_im_;
  bool scales_;
};

}  // namespace jaxcomplex::JC_TARGET
