"""What to compile, as patterns below this folder. Bazel, CMake and the tests all read this: keep
each list on one line."""

# The CPU library. The first two lists are compiled once, and the others for each instruction set.
CPU_HANDLER_SOURCES = ["*/cpu/handlers.cc"]
CPU_SOURCES = ["regions/cpu/decode.cc", "regions/cpu/geometry.cc", "regions/cpu/job.cc", "regions/cpu/plan.cc", "runtime/*.cc"]
PER_ISA_SOURCES = ["*/cpu/per_isa/*.cc"]
ALL_FAMILIES_SOURCES = ["*/cpu/all_families/*.cc"]

# These are compiled for each family too. Each header of ops is a family.
PER_FAMILY_SOURCES = ["*/cpu/per_family/*.cc"]
ELEMENTARY_FAMILIES = ["math/complex/*.h"]
SPECIAL_FAMILIES = ["math/special/*.h"]

# The CUDA library, and the part of it that needs cuBLAS's headers.
CUDA_SOURCES = ["elementwise/cuda/*.cc", "elementwise/cuda/*.cu", "batched/cuda/*.cc", "batched/cuda/*.cu", "runtime/version.cc"]
CUBLAS_SOURCES = ["products/cuda/*.cc", "products/cuda/*.cu"]
