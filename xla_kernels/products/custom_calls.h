// The operands and attributes of the product custom calls. Exported programs store them, so they
// must never change: see docs/formats.md.
#pragma once

#include "xla/ffi/api/ffi.h"
#include "xla_kernels/products/request.h"
#include "xla_kernels/runtime/target_table.h"

namespace jaxcomplex::products {

// A platform's handlers. bind() starts a binding with the platform's contexts, which arrive as
// `Contexts`; each handler then calls compute(request, contexts...).
template <auto bind, auto compute, class... Contexts>
class CustomCalls {
  using Buffer = ffi::AnyBuffer;
  using Result = ffi::Result<Buffer>;

  static auto one_operand() {
    return bind()
        .template Ret<Buffer>()
        .template Arg<Buffer>()
        .template Attr<bool>("conj_a")
        .template Attr<bool>("transpose_a");
  }
  static auto two_operands() {
    return one_operand().template Arg<Buffer>().template Attr<bool>("conj_b").template Attr<bool>(
        "transpose_b");
  }

  static auto run_matmul(Contexts... contexts, Result out, Buffer a, bool conj_a, bool transpose_a,
                         Buffer b, bool conj_b, bool transpose_b) {
    return compute({{a, conj_a, transpose_a}, {b, conj_b, transpose_b}, {*out}, {}, {}, false},
                   contexts...);
  }
  static auto run_matmul_add(Contexts... contexts, Result out, Buffer a, bool conj_a,
                             bool transpose_a, Buffer b, bool conj_b, bool transpose_b, Buffer c,
                             Buffer alpha) {
    return compute({{a, conj_a, transpose_a},
                    {b, conj_b, transpose_b},
                    {*out},
                    FlaggedBuffer{c},
                    FlaggedBuffer{alpha},
                    false},
                   contexts...);
  }
  static auto run_gram(Contexts... contexts, Result out, Buffer a, bool conj_a, bool transpose_a) {
    return compute({{a, !conj_a, !transpose_a}, {a, conj_a, transpose_a}, {*out}, {}, {}, true},
                   contexts...);
  }

  static XLA_FFI_Error* matmul(XLA_FFI_CallFrame* frame) {
    static auto* handler = two_operands().To(run_matmul).release();
    return handler->Call(frame);
  }
  static XLA_FFI_Error* matmul_add(XLA_FFI_CallFrame* frame) {
    static auto* handler =
        two_operands().template Arg<Buffer>().template Arg<Buffer>().To(run_matmul_add).release();
    return handler->Call(frame);
  }
  static XLA_FFI_Error* gram(XLA_FFI_CallFrame* frame) {
    static auto* handler = one_operand().To(run_gram).release();
    return handler->Call(frame);
  }

 public:
  static constexpr Target kTargets[] = {{"jaxcomplex_matmul", matmul},
                                        {"jaxcomplex_matmul_add", matmul_add},
                                        {"jaxcomplex_gram", gram},
                                        {nullptr, nullptr}};
};

}  // namespace jaxcomplex::products
