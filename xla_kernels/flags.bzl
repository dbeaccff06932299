"""Compiler flags, read by both Bazel and CMake. Keep each list on one line."""

# Contraction would fuse products differently on each machine, and so change the bits.
# Without the --param, GCC keeps interleaved lanes in memory and computes slopes that nothing
# stores. The last flag lets Clang ignore it.
HOST_FLAGS = ["-O2", "-ffp-contract=off", "-fno-math-errno", "-Wall", "-Wextra", "--param=sra-max-scalarization-size-Ospeed=8192", "-Wno-unused-command-line-argument"]
NVCC_FLAGS = ["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"]

AVX2_FLAGS = ["-mavx2", "-mfma"]
AVX512_FLAGS = ["-mavx512f", "-mavx512dq", "-mfma"]
