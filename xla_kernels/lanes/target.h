// What this translation unit is compiled for. Each target's code lives in its own namespace, or
// the linker could hand an AVX-512 copy of an inline function to a machine without AVX-512.
#pragma once

#if defined(JAXCOMPLEX_LANES_AVX512)
#define JC_TARGET avx512
#elif defined(JAXCOMPLEX_LANES_AVX2)
#define JC_TARGET avx2
#elif defined(JAXCOMPLEX_LANES_NEON)
#define JC_TARGET neon
#else
#define JC_TARGET scalar
#endif

#if defined(__CUDACC__)
#define JC_INLINE __host__ __device__ __forceinline__
#define JC_INLINE_LAMBDA
#define JC_OUTLINE __host__ __device__ __noinline__
#elif defined(__GNUC__)
// Forcing everything inline is slow to compile, and pays only in the vector loops.
#if defined(JAXCOMPLEX_COLD_CODE) || defined(JAXCOMPLEX_LANES_SCALAR)
#define JC_INLINE inline
#define JC_INLINE_LAMBDA
#else
#define JC_INLINE inline __attribute__((always_inline))
#define JC_INLINE_LAMBDA __attribute__((always_inline))
#endif
#define JC_OUTLINE __attribute__((noinline))
#else
#define JC_INLINE inline
#define JC_INLINE_LAMBDA
#define JC_OUTLINE
#endif

#if defined(__GNUC__)
#define JC_UNLIKELY(condition) __builtin_expect(condition, 0)
#define JC_ALIGNED(address, bytes) __builtin_assume_aligned(address, bytes)
#define JC_PREFETCH(address) __builtin_prefetch(address)
#else
#define JC_UNLIKELY(condition) (condition)
#define JC_ALIGNED(address, bytes) (address)
#define JC_PREFETCH(address) (void)(address)
#endif

#if defined(__GNUC__) && !defined(__CUDACC__)
#define JC_UNROLL _Pragma("GCC unroll 8")
#else
#define JC_UNROLL
#endif

// For a step so long that a call costs little, and many copies would be slow to compile. CUDA's
// hot kernels still inline it, since a call would cost them registers.
#if defined(__CUDACC__) && !defined(JAXCOMPLEX_COLD_CODE)
#define JC_SHARED_BY_OPS JC_INLINE
#else
#define JC_SHARED_BY_OPS JC_OUTLINE
#endif

// For a step that is short only in vectors. nvcc would copy it into every unrolled loop.
#if defined(__CUDACC__)
#define JC_CALLED_ON_CUDA JC_OUTLINE
#else
#define JC_CALLED_ON_CUDA JC_INLINE
#endif

// For a shorter step. Only CUDA's code for rare elements calls it, since nvcc is slow on long
// functions.
#if defined(__CUDACC__) && defined(JAXCOMPLEX_COLD_CODE)
#define JC_SHARED_WHEN_COLD JC_OUTLINE
#else
#define JC_SHARED_WHEN_COLD JC_INLINE
#endif
