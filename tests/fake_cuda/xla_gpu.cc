// Stands in for XLA's GPU runtime. Each trampoline is a handler for the CPU platform that moves a
// call's buffers to the device, and runs another handler on them with a stream and an allocator.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "tests/fake_cuda/device.h"
#include "xla/ffi/api/ffi.h"
#include "xla_kernels/runtime/gradual_underflow.h"
#include "xla_kernels/runtime/target_table.h"

namespace fake_cuda {
namespace {

constexpr size_t kSlots = 256, kBufferAlignment = 256;
std::array<XLA_FFI_Handler*, kSlots> handlers;

thread_local const XLA_FFI_Api* cpu_api;

XLA_FFI_Error* make_error(XLA_FFI_Error_Code code, const std::string& message) {
  XLA_FFI_Error_Create_Args args{XLA_FFI_Error_Create_Args_STRUCT_SIZE, nullptr, message.c_str(),
                                 code};
  return cpu_api->XLA_FFI_Error_Create(&args);
}

XLA_FFI_Api gpu_api() {
  XLA_FFI_Api api = *cpu_api;
  api.XLA_FFI_Stream_Get = [](XLA_FFI_Stream_Get_Args* args) -> XLA_FFI_Error* {
    args->stream = Device::stream();
    return nullptr;
  };
  api.XLA_FFI_DeviceOrdinal_Get = [](XLA_FFI_DeviceOrdinal_Get_Args* args) -> XLA_FFI_Error* {
    args->device_ordinal = 0;
    return nullptr;
  };
  api.XLA_FFI_DeviceMemory_Allocate =
      [](XLA_FFI_DeviceMemory_Allocate_Args* args) -> XLA_FFI_Error* {
    if (fake_cuda_settings.out_of_memory) {
      return make_error(XLA_FFI_Error_Code_RESOURCE_EXHAUSTED, "the fake CUDA is full");
    }
    args->data = Device::current().allocate(args->size, args->alignment);
    return nullptr;
  };
  api.XLA_FFI_DeviceMemory_Free = [](XLA_FFI_DeviceMemory_Free_Args*) -> XLA_FFI_Error* {
    return nullptr;
  };
  // With one thread, a CPU handler too has finished when it returns.
  api.XLA_FFI_ThreadPool_NumThreads =
      [](XLA_FFI_ThreadPool_NumThreads_Args* args) -> XLA_FFI_Error* {
    *args->num_threads = 1;
    return nullptr;
  };
  return api;
}

// One of XLA's buffers, and its twin on the device.
struct Twin {
  explicit Twin(void* buffer)
      : device(*static_cast<XLA_FFI_Buffer*>(buffer)),
        host(device.data),
        bytes(xla::ffi::AnyBuffer(&device).size_bytes()) {
    device.data = nullptr;
  }
  Extent extent() const { return {device.data, bytes}; }

  XLA_FFI_Buffer device;
  void* host;
  size_t bytes;
};

void place(std::vector<Twin>& operands, std::vector<Twin>& results) {
  Device& device = Device::current();
  const Settings& settings = fake_cuda_settings;
  if (settings.overlapping_operand >= 0 &&
      device.require(static_cast<size_t>(settings.overlapping_operand) < operands.size() &&
                         static_cast<size_t>(settings.overlapped_result) < results.size(),
                     "a test overlaps buffers that the call has")) {
    Twin& operand = operands[settings.overlapping_operand];
    Twin& result = results[settings.overlapped_result];
    const size_t before_operand = std::max<int64_t>(settings.shift, 0);
    const size_t before_result = std::max<int64_t>(-settings.shift, 0);
    char* block = device.allocate(
        std::max(before_operand + operand.bytes, before_result + result.bytes), kBufferAlignment);
    operand.device.data = block + before_operand, result.device.data = block + before_result;
  }
  for (Twin& result : results) {
    if (!result.device.data) result.device.data = device.allocate(result.bytes, kBufferAlignment);
  }
  for (Twin& operand : operands) {
    for (const Twin& result : results) {
      const bool aliased = operand.host == result.host && operand.bytes == result.bytes;
      // A test's overlap takes the place of XLA's aliases, or two operands would collide.
      if (aliased && settings.overlapping_operand < 0) operand.device.data = result.device.data;
    }
    if (!operand.device.data)
      operand.device.data = device.allocate(operand.bytes, kBufferAlignment);
  }
}

std::vector<void*> on_device(std::vector<Twin>& twins) {
  std::vector<void*> buffers;
  for (Twin& twin : twins) buffers.push_back(&twin.device);
  return buffers;
}

XLA_FFI_Error* run_on_device(XLA_FFI_Handler* handler, XLA_FFI_CallFrame* frame) {
  if (frame->rets.size == 0) return handler(frame);  // XLA is asking for the handler's metadata

  cpu_api = frame->api;
  const jaxcomplex::GradualUnderflow as_on_a_gpu;
  Device device;
  std::vector<Twin> operands(frame->args.args, frame->args.args + frame->args.size);
  std::vector<Twin> results(frame->rets.rets, frame->rets.rets + frame->rets.size);
  place(operands, results);
  for (const Twin& x : operands) {
    if (x.bytes > 0) std::memcpy(x.device.data, x.host, x.bytes);
  }

  const XLA_FFI_Api api = gpu_api();
  std::vector<void*> args = on_device(operands), rets = on_device(results);
  XLA_FFI_CallFrame gpu_frame = *frame;
  gpu_frame.api = &api, gpu_frame.args.args = args.data(), gpu_frame.rets.rets = rets.data();
  XLA_FFI_Error* const error = handler(&gpu_frame);

  for (const Twin& x : operands) {
    const auto overwrites = [&](const Twin& result) {
      return result.extent().overlaps(x.extent());
    };
    device.require(x.bytes == 0 || std::any_of(results.begin(), results.end(), overwrites) ||
                       std::memcmp(x.device.data, x.host, x.bytes) == 0,
                   "an operand is left as it was");
  }
  if (const std::string rule = device.broken_rule(); !rule.empty()) {
    return make_error(XLA_FFI_Error_Code_INTERNAL, "the fake CUDA requires that " + rule);
  }
  for (const Twin& x : results) {
    if (x.bytes > 0) std::memcpy(x.host, x.device.data, x.bytes);
  }
  frame->future = gpu_frame.future;
  return error;
}

template <size_t kSlot>
XLA_FFI_Error* trampoline(XLA_FFI_CallFrame* frame) {
  return run_on_device(handlers[kSlot], frame);
}

template <size_t... kIndices>
XLA_FFI_Handler* trampoline_of(size_t slot, std::index_sequence<kIndices...>) {
  return std::array{trampoline<kIndices>...}.at(slot);
}

}  // namespace
}  // namespace fake_cuda

// The slot's trampoline, which from now on runs this handler.
JAXCOMPLEX_EXPORT XLA_FFI_Handler* fake_cuda_connect(size_t slot, XLA_FFI_Handler* handler) {
  fake_cuda::handlers.at(slot) = handler;
  return fake_cuda::trampoline_of(slot, std::make_index_sequence<fake_cuda::kSlots>());
}
