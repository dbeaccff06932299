#!/usr/bin/env bash
# On a machine with a GPU: builds offline against the installed JAX, runs the whole suite on the
# device (which compares its bits with the CPU's), runs compute-sanitizer, and benchmarks.
# Needs nvcc, CMake, JAX for CUDA and the packages of the `test` extra. Logs go to $1, or build/gpu.
set -uo pipefail
cd "$(dirname "$0")/.."
logs=${1:-build/gpu}
mkdir -p "$logs"
export PYTHONPATH=$PWD XLA_PYTHON_CLIENT_PREALLOCATE=false

python3 -c "import jax; assert jax.default_backend() == 'gpu', 'JAX sees no GPU'" || exit
cublas=$(python3 -c "import sysconfig; print(sysconfig.get_path('purelib'))")/nvidia
cmake -S . -B build/gpu -DCMAKE_BUILD_TYPE=Release -DPython_EXECUTABLE="$(command -v python3)" \
  -DJAXCOMPLEX_CUDA=ON -DJAXCOMPLEX_CUDA_ARCHITECTURES=native \
  -DCMAKE_INCLUDE_PATH="$cublas/cu13/include;$cublas/cublas/include" &&
  cmake --build build/gpu --parallel && cmake --install build/gpu --prefix . || exit

status=0
stage() {
  "${@:2}" 2>&1 | tee "$logs/$1.log" | tail -n 25 || status=1
}
stage tests python3 -m pytest -q -n 8
stage sanitizer compute-sanitizer --error-exitcode 1 \
  python3 -m pytest -q tests/test_cuda.py -k "several_elements or (same_bits and (sin or power))"
stage elementwise python3 benchmarks/elementwise.py --size 26 --rounds 2
stage products python3 benchmarks/products.py
exit $status
