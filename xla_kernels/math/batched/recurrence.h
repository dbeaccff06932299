// h = a h + b at each step, in order. Every path takes the same fused steps, so the bits are the
// same.
#pragma once

#include <cmath>

#include "xla_kernels/lanes/transpose.h"
#include "xla_kernels/math/arithmetic/complex.h"
#include "xla_kernels/math/batched/sizes.h"

namespace jaxcomplex::JC_TARGET {

// The options of the jobs that step. The numbers are a stored format.
enum StepOptions { kTransposed = 1, kReversed = 2 };

// A decaying number can stay subnormal for ever, and some processors are then many times slower.
// So it becomes a zero of its sign, as in XLA's own loops. A branch, unlike a selection, adds
// nothing to the time that each step waits for the last.
template <class T>
JC_INLINE Lanes<T> flushed(Lanes<T> x) {
  const auto is_subnormal = (abs(x) < kTwoTo<1 - Lanes<T>::kBias>)&!(x == 0);
  if (JC_UNLIKELY(any(is_subnormal))) return select(is_subnormal, times_sign(Lanes<T>(0), x), x);
  return x;
}

template <class T>
JC_INLINE T flushed(T x) {
  constexpr T kLeast = kTwoTo<1 - Lanes<T>::kBias>;
  if (JC_UNLIKELY(std::fabs(x) < kLeast)) return std::copysign(T{0}, x);
  return x;
}

// kSteps takes a, b and the first h, and gives h at each step and the last h. Transposed, a step
// adds b, gives that as its result, and then multiplies by a.
// kTerms takes a, h and the first h, and gives each a times the h before its step. kSum adds those.
struct Recurrence {
  enum Variant { kSteps, kTerms, kSum };

  template <class T>
  using Element = T;
  static constexpr int kRowItems = 1024;

  static bool accepts(const JobSizes&) { return true; }
  static int64_t steps(const JobSizes&) { return 1; }

  template <class T, class Items>
  static JC_INLINE void run(const Items& items) {
    using Row = decltype(items.row(0));
    const bool steps = items.variant() == kSteps;
    const Row rows[] = {items.row(0), items.row(1), items.row(2), items.row(3),
                        items.row(3 + steps)};
    const bool is_complex = rows[0].item_reals == 2 && rows[1].item_reals == 2;
    if (!steps || !is_complex || Lanes<T>::kWidth == 1) return run_in<Form::kAny, T>(items, rows);
    if constexpr (Lanes<T>::kWidth > 1) {
      items.options() & kTransposed ? run_in<Form::kComplexTransposed, T>(items, rows)
                                    : run_in<Form::kComplex, T>(items, rows);
    }
  }

 private:
  // A step is so short that tests would double its time, so the commonest have their own loops.
  enum class Form { kAny, kComplex, kComplexTransposed };

  template <Form kForm, class T, class Items, class Row>
  static JC_INLINE void run_in(const Items& items, const Row* rows) {
    constexpr int kWidth = Lanes<T>::kWidth;
    int done = 0;
    if constexpr (kWidth > 1) {
      bool is_dense = true;
      for (int k = 0; k < 5; ++k) is_dense = is_dense && rows[k].across <= rows[k].item_reals;
      if (is_dense) {
        done = items.count / kWidth * kWidth;
        if (done) advance<kForm, Lanes<T>, kRowItems / kWidth>(items, rows, 0, done / kWidth);
        if (items.count - done > 2)
          return advance<kForm, Lanes<T>, 1>(items, rows, done, items.count - done);
      }
      // Two sequences hide each other's waits. More would evict each other from the cache.
      for (; done + 2 <= items.count; done += 2) advance<kForm, T, 2>(items, rows, done, 2);
    }
    for (; done < items.count; ++done) advance<kForm, T, 1>(items, rows, done, 1);
  }

  // N is a plain number, or a register of neighbouring sequences.
  template <class N, class T>
  static JC_INLINE Complex<N> load(const T* from, bool is_real, bool repeats, int lanes) {
    if constexpr (!std::is_same_v<N, T>) {
      Complex<N> z{0, -0.0};
      if (!repeats)
        return is_real ? move_first(z.re, from, lanes) : move_pairs(z.re, z.im, from, lanes), z;
    }
    return {from[0], is_real ? T(-0.0) : from[1]};  // adding -0 changes nothing
  }

  template <class N, class T>
  static JC_INLINE void store(T* to, bool is_real, Complex<N> z, int lanes) {
    if constexpr (std::is_same_v<N, T>) {
      to[0] = z.re;
      if (!is_real) to[1] = z.im;
    } else {
      is_real ? move_first(z.re, to, lanes) : move_pairs(z.re, z.im, to, lanes);
    }
  }

  template <Form kForm, class N, int kMost, class Items, class Row>
  static JC_OUTLINE void advance(const Items& items, const Row* rows, int first, int count) {
    using std::fma;
    constexpr int kWidth = sizeof(N) / sizeof(*rows->start);
    constexpr bool kAny = kForm == Form::kAny;
    const int lanes = kMost == 1 ? count : kWidth;  // a lone register may be partly filled
    if (kMost <= 2) count = kMost;
    const int64_t length = items.length();
    const int variant = kAny ? items.variant() : kSteps;
    const bool reverses = items.options() & kReversed;
    const bool is_transposed =
        kAny ? items.options() & kTransposed : kForm == Form::kComplexTransposed;
    const auto from_first = [&](int k) JC_INLINE_LAMBDA {
      Row row = rows[k];
      row.start += first * row.across + (reverses ? (length - 1) * row.step : 0);
      row.across *= kWidth, row.step = reverses ? -row.step : row.step;
      return row;
    };
    const auto read = [=](const Row& row, int i,
                          bool may_be_real = kForm == Form::kAny) JC_INLINE_LAMBDA {
      return load<N>(row.start + i * row.across, may_be_real && row.item_reals == 1,
                     row.across == 0, lanes);
    };
    const auto write = [=](const Row& row, int i, const Complex<N>& z) JC_INLINE_LAMBDA {
      store(row.start + i * row.across, kAny && row.item_reals == 1, z, lanes);
    };
    Row a = from_first(0), b = from_first(1), h = from_first(3), before = from_first(2);
    const bool has_real_factor = kAny && a.item_reals == 1;
    const auto with_product = [=](Complex<N> term, Complex<N> factor,
                                  Complex<N> x) JC_INLINE_LAMBDA {
      term = {fma(factor.re, x.re, term.re), fma(factor.re, x.im, term.im)};
      if (has_real_factor) return term;
      return Complex<N>{fma(-factor.im, x.im, term.re), fma(factor.im, x.re, term.im)};
    };

    Complex<N> states[kMost];
    for (int i = 0; i < count; ++i)
      states[i] = variant == kSteps ? read(before, i, true) : Complex<N>{0, 0};
    for (int64_t t = 0; t < length; ++t, a.start += a.step, b.start += b.step, h.start += h.step) {
      if constexpr (kWidth > 1 && kMost == 1) {  // the processor does not foresee masked moves
        JC_PREFETCH(a.start + 48 * a.step), JC_PREFETCH(b.start + 48 * b.step);
        JC_PREFETCH(h.start + 48 * h.step);
      }
      if (variant != kSteps) {
        for (int i = 0; i < count; ++i) {
          const Complex<N> total = with_product(states[i], read(a, i), read(before, i));
          variant == kSum ? void(states[i] = total) : write(h, i, total);
        }
        before = b;
        continue;
      }
      const auto step = [&](int i) JC_INLINE_LAMBDA {
        Complex<N> x = states[i], term = read(b, i);
        const Complex<N> factor = read(a, i);
        if (is_transposed) x = x + term, term = {-0.0, -0.0}, write(h, i, x);
        x = with_product(term, factor, x);
        states[i] = x = {flushed(x.re), flushed(x.im)};
        if (!is_transposed) write(h, i, x);
      };
      // Written out, so that two states stay in registers.
      if constexpr (kMost == 2) {
        step(0), step(1);
      } else {
        for (int i = 0; i < count; ++i) step(i);
      }
    }
    if (variant == kTerms) return;
    JC_UNROLL
    for (int i = 0; i < count; ++i) write(from_first(4), i, states[i]);
  }
};

}  // namespace jaxcomplex::JC_TARGET
