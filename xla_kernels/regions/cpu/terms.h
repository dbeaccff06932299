// The first step of a sum, which adds a few terms in order, straight from the command's inputs. A
// term that is a product is never stored.
#pragma once

#include "xla_kernels/regions/cpu/frame.h"

namespace jaxcomplex::JC_TARGET::interpreter {

// The points in four cache lines. A sum along a row keeps a total for each, so that its order is
// the same on every instruction set.
template <class T>
constexpr int kGroup = 256 / sizeof(T);

template <class T, int kParts, bool kIsProduct>
class Terms {
  using V = ChunkLanes<T>;

 public:
  JC_INLINE Terms(const Command& command, const Frame& frame) : count_(frame.points()) {
    for (int k = 0; k < kInputs; ++k) {
      inputs_[k] = frame.at<T>(command.inputs[k]), masks_[k] = -command.inputs[k].varies;
    }
  }

  // Adds each point's term to its own total. The parts of the totals are `gap` apart.
  JC_INLINE void add_each(T* totals, int64_t gap, bool is_first) const {
    for (int i = 0; i < count_; i += V::kWidth) {
      V re = 0, im = 0;
      if (!is_first) re = V::load(totals + i), im = V::load(totals + (kParts - 1) * gap + i);
      add(i, re, im);
      re.store(totals + i);
      if (kParts == 2) im.store(totals + gap + i);
    }
  }

  // Adds up the groups of points, into kGroup totals.
  JC_INLINE void add_groups(T* totals, int64_t gap) const {
    for (int first = 0; first < kGroup<T>; first += V::kWidth) {
      V re = 0, im = 0;
      int i = first;
      for (; i + V::kWidth <= count_; i += kGroup<T>) add(i, re, im);
      if (i < count_) {
        const auto inside = places<V>() < V(count_ - i);
        V last_re = re, last_im = im;
        add(i, last_re, last_im);
        re = select(inside, last_re, re), im = select(inside, last_im, im);
      }
      re.store(totals + first);
      if (kParts == 2) im.store(totals + gap + first);
    }
  }

 private:
  static constexpr int kInputs = kParts * (1 + kIsProduct);

  JC_INLINE void add(int i, V& re, V& im) const {
    const auto input = [&](int k)
                           JC_INLINE_LAMBDA { return V::load(inputs_[k] + (i & masks_[k])); };
    if constexpr (kInputs == 4) {
      const V a = input(0), b = input(1), c = input(2), d = input(3);
      re = fnma(b, d, fma(a, c, re)), im = fma(b, c, fma(a, d, im));
    } else if constexpr (kIsProduct) {
      re = fma(input(0), input(1), re);
    } else {
      re = re + input(0), im = im + input(kParts - 1);
    }
  }

  const T* inputs_[kInputs];
  int masks_[kInputs];
  const int count_;
};

template <class T>
JC_OUTLINE void add_each_term(const Command& command, const Frame& frame, int parts, T* totals,
                              int64_t gap, bool is_first) {
  const auto add = [&](auto terms) JC_INLINE_LAMBDA { terms.add_each(totals, gap, is_first); };
  if (command.input_count == 1) return add(Terms<T, 1, false>(command, frame));
  if (command.input_count == 4) return add(Terms<T, 2, true>(command, frame));
  parts == 1 ? add(Terms<T, 1, true>(command, frame)) : add(Terms<T, 2, false>(command, frame));
}

template <class T>
JC_OUTLINE void add_groups_of_products(const Command& command, const Frame& frame, T* totals,
                                       int64_t gap) {
  command.input_count == 4 ? Terms<T, 2, true>(command, frame).add_groups(totals, gap)
                           : Terms<T, 1, true>(command, frame).add_groups(totals, gap);
}

}  // namespace jaxcomplex::JC_TARGET::interpreter
