"""What to compile for, and how. Bazel and CMake both read this: keep each list on one line."""

# Contraction would fuse products differently on each machine, and so change the bits.
# Packing a number's two parts into one register would put shuffles in a recurrence's chain.
# Without the --param, GCC keeps interleaved lanes in memory and computes slopes that nothing
# stores. The last flag lets Clang ignore it.
HOST_FLAGS = ["-O2", "-ffp-contract=off", "-fno-math-errno", "-fno-tree-slp-vectorize", "-Wall", "-Wextra", "--param=sra-max-scalarization-size-Ospeed=8192", "-Wno-unused-command-line-argument"]
NVCC_FLAGS = ["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"]

# The ops' loops are written out and inlined by hand, so most of GCC's -O2 only costs time. These
# are the parts of it that show in a benchmark. Without -fexpensive-optimizations, GCC would leave
# the upper halves of the vector registers dirty, which slows the caller's code too.
GCC_QUICK_FLAGS = ["-O1", "-fexpensive-optimizations", "-fstrict-aliasing", "-ftree-loop-vectorize", "-fvect-cost-model=very-cheap", "-fipa-sra", "-fipa-cp", "-fipa-ra", "-fcaller-saves", "-fpeephole2", "--param=max-combine-insns=2"]

# An elementary op's loop is one long function that makes no call, where these gain nothing either.
GCC_ELEMENTARY_FLAGS = ["-fno-tree-pta", "-fno-tree-ccp"]

# Each processor's instruction sets, worst to best, and their flags. Others get "scalar" alone.
ISAS_x86_64 = ["scalar", "avx2", "avx512"]
ISAS_aarch64 = ["scalar", "neon"]
FLAGS_scalar = ["-O1", "-fno-exceptions"]
FLAGS_avx2 = ["-mavx2", "-mfma", "-fno-exceptions"]
FLAGS_avx512 = ["-mavx512f", "-mavx512dq", "-mfma", "-fno-exceptions"]
FLAGS_neon = ["-fno-exceptions"]

# Machine code for T4, A100, L4 and H100. The first gives the PTX, which later cards compile.
CUDA_ARCHITECTURES = ["75", "80", "89", "90"]
