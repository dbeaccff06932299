"""Compiler flags, read by both Bazel and CMake. Keep each list on one line."""

# Contraction would fuse products differently on each machine, and so change the bits.
HOST_FLAGS = ["-O2", "-ffp-contract=off", "-fno-math-errno", "-Wall", "-Wextra"]
NVCC_FLAGS = ["--fmad=false", "--ftz=false", "--prec-div=true", "--prec-sqrt=true"]

AVX2_FLAGS = ["-mavx2", "-mfma"]
AVX512_FLAGS = ["-mavx512f", "-mavx512dq", "-mfma"]
