#include "tests/fake_cuda/device.h"

#include <algorithm>
#include <utility>

namespace fake_cuda {
namespace {

constexpr char kFiller = 0x7f;
constexpr size_t kMargin = 4096;  // a block of threads, each with a complex128

thread_local Device* current_device = nullptr;

}  // namespace

Settings fake_cuda_settings;

Device::Device() { current_device = this; }
Device::~Device() { current_device = nullptr; }
Device& Device::current() { return *current_device; }

cudaStream_t Device::stream() {
  thread_local char identity;
  return reinterpret_cast<cudaStream_t>(&identity);
}

char* Device::allocate(size_t bytes, size_t alignment) {
  std::vector<char> storage(bytes + 2 * (kMargin + alignment), kFiller);
  char* data = storage.data() + kMargin;
  data += (3 * alignment - reinterpret_cast<uintptr_t>(data) % (2 * alignment)) % (2 * alignment);
  blocks_.push_back({std::move(storage), {data, bytes}});
  memory_.emplace_back(data, bytes);
  return data;
}

bool Device::holds(const Extent& extent) const {
  return std::any_of(memory_.begin(), memory_.end(), [&](const Extent& block) {
    return block.begin <= extent.begin && extent.end <= block.end;
  });
}

bool Device::require(bool kept, const char* rule) {
  if (!kept && broken_rule_.empty()) broken_rule_ = rule;
  return kept;
}

std::string Device::broken_rule() {
  const auto untouched = [](const char* begin, const char* end) {
    return std::count(begin, end, kFiller) == end - begin;
  };
  for (const auto& [storage, used] : blocks_) {
    require(untouched(storage.data(), used.begin) &&
                untouched(used.end, storage.data() + storage.size()),
            "nothing is written outside an allocation");
  }
  return broken_rule_;
}

}  // namespace fake_cuda
