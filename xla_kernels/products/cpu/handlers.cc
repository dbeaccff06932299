// The CPU's handlers for matrix products.
#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>

#include "xla/ffi/api/ffi.h"
#include "xla_kernels/products/cpu/blas.h"
#include "xla_kernels/products/cpu/memory.h"
#include "xla_kernels/products/cpu/tasks.h"
#include "xla_kernels/products/custom_calls.h"
#include "xla_kernels/runtime/gradual_underflow.h"
#include "xla_kernels/runtime/huge_pages.h"
#include "xla_kernels/runtime/isa.h"
#include "xla_kernels/runtime/parallel.h"

namespace jaxcomplex {

namespace {

namespace ffi = xla::ffi;
using products::Run;

std::atomic<const BlasLibrary*> library{nullptr};
// Calls jaxcomplex_set_blas, or writes why it cannot.
using Loader = void(char* reason, size_t capacity);
std::atomic<Loader*> load_library{nullptr};

// Why there is no BLAS, for the products that need it. Most do not, and run all the same.
std::mutex absence_lock;
std::string absence =
    "jaxcomplex: BLAS is not loaded. Call jaxcomplex.export_checks() before running a "
    "deserialised program.";

constexpr products::Limits kLimits{1 << 17, products::kLargestInteger, 0};

// BLAS's threads spin while they wait for each other, which is ruinous when other processes hold
// the cores. So it runs only where it may have instructions that our kernels lack: any vectors at
// all, or Arm's SVE and matrix units.
template <class T>
bool needs_blas(const Run<T>& run) {
  if (active_isa() == 0) return std::max(run.m, run.n) > 16 || run.k > 128;
  return std::string_view(isa_name(active_isa())) == "neon" &&
         std::min({run.m, run.n, run.k}) >= 1024;
}

template <class T>
ffi::Future compute_as(const products::Request& request, ffi::ThreadPool& pool,
                       BlasRoutines<T> BlasLibrary::*routines) {
  HostMemory memory;
  const auto product = products::prepare<T>(request, memory);
  if (product.has_error()) return finished(product.error());
  if (product->run.k == 0) return finished();
  if (!needs_blas(product->run)) {
    prefer_huge_pages(request.out.data, request.out.buffer.size_bytes());
    const auto tasks = std::make_shared<products::Tasks<T>>(*product, request.hermitian,
                                                            pool.num_threads(), std::move(memory));
    return parallel_for(pool, tasks->count(), 1, [=](int64_t, int64_t) { tasks->compute_one(); });
  }

  const BlasLibrary* const loaded = library.load();
  if (!loaded) {
    const std::lock_guard lock(absence_lock);
    return finished({ffi::ErrorCode::kFailedPrecondition, absence});
  }
  GradualUnderflow guard;
  CpuBlas<T> blas(loaded->*routines, kLimits);
  return finished(products::run_on_blas(blas, *product, request.hermitian));
}

void load_blas() {
  Loader* const load = load_library.load();
  if (!load || library.load()) return;
  char reason[1024] = "";
  load(reason, sizeof reason);
  const std::lock_guard lock(absence_lock);
  absence =
      "jaxcomplex: on this processor a product of this size needs SciPy's BLAS, which failed "
      "to load: " +
      std::string(reason);
}

auto bind() { return ffi::Ffi::Bind().Ctx<ffi::ThreadPool>(); }

ffi::Future compute(const products::Request& request, ffi::ThreadPool& pool) {
  return request.is_single() ? compute_as(request, pool, &BlasLibrary::single)
                             : compute_as(request, pool, &BlasLibrary::double_);
}

}  // namespace
}  // namespace jaxcomplex

JAXCOMPLEX_EXPORT const jaxcomplex::Target* jaxcomplex_product_targets() {
  using jaxcomplex::products::CustomCalls;
  return CustomCalls<jaxcomplex::bind, jaxcomplex::compute, xla::ffi::ThreadPool>::kTargets;
}

// Runs as XLA compiles or loads a program that has a product, even a deserialised one. The loader
// needs Python's lock: the thread that asked for the compilation has released it, whereas one
// that waits for a result may hold it.
JAXCOMPLEX_EXPORT XLA_FFI_Error* jaxcomplex_instantiate_product(XLA_FFI_CallFrame* frame) {
  namespace ffi = xla::ffi;
  static auto* handler = ffi::Ffi::BindInstantiate()
                             .RemainingArgs()
                             .RemainingRets()
                             .Attrs()
                             .To([](ffi::RemainingArgs, ffi::RemainingRets, ffi::Dictionary) {
                               jaxcomplex::load_blas();
                               return ffi::Error::Success();
                             })
                             .release();
  return handler->Call(frame);
}

// The caller keeps alive what it passes to these.
JAXCOMPLEX_EXPORT void jaxcomplex_set_blas_loader(jaxcomplex::Loader* load) {
  jaxcomplex::load_library.store(load);
}
JAXCOMPLEX_EXPORT void jaxcomplex_set_blas(const jaxcomplex::BlasLibrary* library) {
  jaxcomplex::library.store(library);
}
