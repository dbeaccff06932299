// h = a h + b at each step, in order. Every path takes the same fused steps, so the bits are the
// same.
#pragma once

#include <cmath>

#include "xla_kernels/math/arithmetic/complex.h"
#include "xla_kernels/math/batched/sizes.h"

namespace jaxcomplex::JC_TARGET {

// The options of the jobs that step. The numbers are a stored format.
enum StepOptions { kTransposed = 1, kReversed = 2 };

// A decaying number can stay subnormal for ever, and some processors are then many times slower.
// So it becomes a zero of its sign, as in XLA's own loops.
template <class T>
JC_INLINE Lanes<T> flushed(Lanes<T> x) {
  return select(abs(x) < kTwoTo<1 - Lanes<T>::kBias>, times_sign(Lanes<T>(0), x), x);
}

// A branch, unlike a selection, adds nothing to the time that each step waits for the last.
template <class T>
JC_INLINE T flushed(T x) {
  constexpr T kLeast = kTwoTo<1 - Lanes<T>::kBias>;
  if (JC_UNLIKELY(std::fabs(x) < kLeast)) return std::copysign(T{0}, x);
  return x;
}

// The operands are a, b and the first h. The results are h at each step, and the last h.
// Transposed, a step adds b, gives that as its result, and then multiplies by a.
struct Recurrence {
  template <class T>
  using Element = T;
  static constexpr int kRowItems = 1024;

  static bool accepts(const JobSizes&) { return true; }
  static int64_t steps(const JobSizes&) { return 1; }

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    constexpr int kWidth = Lanes<T>::kWidth;
    using Row = decltype(items.row(0));
    const Row rows[] = {items.row(0), items.row(1), items.row(2), items.row(3), items.row(4)};
    int done = 0;
    if constexpr (kWidth > 1) {
      const auto is_dense = [](const Row& row) { return row.across <= row.item_reals; };
      if (is_dense(rows[0]) && is_dense(rows[1]) && is_dense(rows[3])) {
        done = items.count / kWidth * kWidth;
        if (done) advance<Lanes<T>, kRowItems / kWidth>(items, rows, 0, done / kWidth);
      }
    }
    // Two at a time hide each other's waits. More would evict each other from the cache, unless
    // they lie side by side.
    const int most = rows[3].across < rows[3].step ? kWidth : 2;
    for (int count; done < items.count; done += count) {
      count = items.count - done < most ? items.count - done : most;
      count == 1 ? advance<T, 1>(items, rows, done, 1)
                 : advance<T, kWidth + 1>(items, rows, done, count);
    }
  }

 private:
  // N is a plain number, or a register of neighbouring sequences.
  template <class N, class T>
  static JC_INLINE Complex<N> load(const T* from, bool is_real, bool repeats) {
    if constexpr (!std::is_same_v<N, T>) {
      Complex<N> z{0, -0.0};
      if (!repeats)
        return is_real ? void(z.re = N::load(from)) : N::load_pairs(from, z.re, z.im), z;
    }
    return {from[0], is_real ? T(-0.0) : from[1]};  // adding -0 changes nothing
  }

  template <class N, class T>
  static JC_INLINE void store(T* to, bool is_real, const Complex<N>& z) {
    if constexpr (std::is_same_v<N, T>) {
      to[0] = z.re;
      if (!is_real) to[1] = z.im;
    } else {
      is_real ? z.re.store(to) : N::store_pairs(to, z.re, z.im);
    }
  }

  template <class N, int kMost, class Items, class Row>
  static JC_OUTLINE void advance(const Items& items, const Row* rows, int first, int count) {
    using std::fma;
    constexpr int kWidth = sizeof(N) / sizeof(*rows->start);
    if (kMost == 1) count = 1;
    const int64_t length = items.length();
    const bool is_transposed = items.options() & kTransposed,
               reverses = items.options() & kReversed;
    const auto from_first = [&](int k) JC_INLINE_LAMBDA {
      Row row = rows[k];
      row.start += first * row.across + (reverses ? (length - 1) * row.step : 0);
      row.across *= kWidth, row.step = reverses ? -row.step : row.step;
      return row;
    };
    const auto read = [](const Row& row, int i) JC_INLINE_LAMBDA {
      return load<N>(row.start + i * row.across, row.item_reals == 1, row.across == 0);
    };
    Row a = from_first(0), b = from_first(1), h = from_first(3);
    const Row initial = from_first(2), last = from_first(4);

    Complex<N> states[kMost];
    for (int i = 0; i < count; ++i) states[i] = read(initial, i);
    for (int64_t t = 0; t < length; ++t, a.start += a.step, b.start += b.step, h.start += h.step) {
      for (int i = 0; i < count; ++i) {
        const Complex<N> factor = read(a, i);
        Complex<N> x = states[i], term = read(b, i);
        if (is_transposed) {
          x = x + term, term = {-0.0, -0.0};
          store(h.start + i * h.across, h.item_reals == 1, x);
        }
        term = {fma(factor.re, x.re, term.re), fma(factor.re, x.im, term.im)};
        if (a.item_reals == 2)
          term = {fma(-factor.im, x.im, term.re), fma(factor.im, x.re, term.im)};
        states[i] = x = {flushed(term.re), flushed(term.im)};
        if (!is_transposed) store(h.start + i * h.across, h.item_reals == 1, x);
      }
    }
    for (int i = 0; i < count; ++i)
      store(last.start + i * last.across, last.item_reals == 1, states[i]);
  }
};

}  // namespace jaxcomplex::JC_TARGET
