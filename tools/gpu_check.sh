#!/usr/bin/env bash
# Checks the CUDA library on a machine with a GPU, offline and against the installed JAX. It builds
# what has changed, then runs the stages named, or else those of the verdict. See docs/contributing.md.
#
#   tools/gpu_check.sh
#   tools/gpu_check.sh bits sanitize_products
#   tools/gpu_check.sh --rehearse     with the CPU in the GPU's place, and small sizes
set -uo pipefail
cd "$(dirname "$0")/.."
logs=${LOGS:-build/gpu/logs}
cores=$(nproc)
export PYTHONPATH=$PWD${PYTHONPATH:+:$PYTHONPATH} PYTHONUNBUFFERED=1

verdict_stages=(bits founding time_elementwise time_products time_matrices time_upgraded)
other_stages=(suite sanitize_elementwise sanitize_products sanitize_matrices)

platform=gpu card=AUTO log2_size=26 width=1024 pairs=(16384 8192) products=() batch=262144 steps=(wide films)
if [[ ${1-} == --rehearse ]]; then
  platform=cpu card=90 log2_size=12 width=16 pairs=(256 256) products=(--cases narrow batch16)
  batch=64 steps=(tiny)
  shift
fi

run_tests() { python3 -m pytest -q --no-fold-skipped -n $((cores < 8 ? cores : 8)) "$@"; }

# Within XLA's memory pool an overrun lands in a neighbouring array, so each gets its own
# allocation. XLA's probing calls fail by design, and are not errors of ours.
sanitize() {
  XLA_PYTHON_CLIENT_ALLOCATOR=platform compute-sanitizer --error-exitcode 1 --padding 256 \
    --report-api-errors no python3 -m pytest -v --full -m device tests/test_cuda.py -k "$1"
}

stage_build() {
  local nvidia
  nvidia=$(python3 -c "import sysconfig; print(sysconfig.get_path('purelib'))")/nvidia
  python3 -c "import jax; assert jax.default_backend() == '$platform', 'JAX sees no $platform'" &&
    JAXCOMPLEX_NATIVE=1 cmake -S . -B build/gpu -G Ninja -DCMAKE_BUILD_TYPE=Release \
      -DPython_EXECUTABLE="$(command -v python3)" \
      -DJAXCOMPLEX_CUDA=ON -DJAXCOMPLEX_CUDA_ARCHITECTURES="$card" \
      -DCMAKE_INCLUDE_PATH="$nvidia/cu13/include;$nvidia/cublas/include" &&
    cmake --build build/gpu --parallel "$cores" && cmake --install build/gpu --prefix .
}

stage_bits() {
  # Without cuBLAS the products would pass on XLA's dot.
  python3 -m jaxcomplex | awk '1; /built, with cuBLAS/ { found = 1 } END { exit !found }' &&
    run_tests --full -m device tests/test_cuda.py -k "not products"
}

# acos under check_grads, the inverse hyperbolics, complex, polar, log1p, and cuBLAS's conjugate flags.
stage_founding() {
  local status=0
  run_tests --full -m device --ops acos,acosh,asinh,atanh,complex,polar,log1p \
    tests/test_{accuracy,derivatives,special_values,hard_cases}.py || status=1
  run_tests --full -m device tests/test_cuda.py::test_products_on_cublas \
    tests/test_products.py::test_every_flag_pair || status=1
  return $status
}

stage_time_elementwise() {
  python3 benchmarks/elementwise.py --only-jax --size "$log2_size" --rounds 2 \
    acos acosh asinh atanh log1p log exp tanh sqrt power divide abs polar
}

stage_time_products() { python3 benchmarks/products.py --peers jax.numpy --rounds 3 "${products[@]}"; }

stage_time_matrices() {
  python3 benchmarks/linalg.py solve eigh expm --only-jax --batch "$batch" --sizes 4 \
    --dtype complex64 --rounds 2 &&
    python3 benchmarks/recurrences.py "${steps[@]}" --only-scan --dtype complex64 --rounds 2
}

stage_time_upgraded() {
  python3 benchmarks/training_steps.py --dtype complex64 --size "$width" --rounds 3 \
    --steps rbm phase_retrieval thin_film state_space &&
    python3 benchmarks/pair_sums.py --dtype complex64 --size "${pairs[@]}"
}

stage_suite() { run_tests -m device; }
stage_sanitize_elementwise() { sanitize "several_elements or slices or (same_bits and (sin or power))"; }
stage_sanitize_products() { sanitize products; }
stage_sanitize_matrices() { sanitize matrices; }

run_stage() {
  local start=$SECONDS verdict=passed
  echo "== $1"
  "stage_$1" 2>&1 | tee "$logs/$1.log" || verdict=FAILED
  echo "== $1 $verdict, in $((SECONDS - start)) s" | tee -a "$logs/$1.log"
  [[ $verdict == passed ]]
}

(($#)) || set -- "${verdict_stages[@]}"
known="build ${verdict_stages[*]} ${other_stages[*]}"
for stage; do
  [[ " $known " == *" $stage "* ]] || { echo "The stages are: $known" >&2; exit 2; }
done
mkdir -p "$logs"
run_stage build || exit
failed=()
for stage; do
  [[ $stage == build ]] || run_stage "$stage" || failed+=("$stage")
done
((${#failed[@]} == 0)) || { echo "== FAILED on the $platform: ${failed[*]}"; exit 1; }
echo "== Passed on the $platform, in $SECONDS s: $*"
