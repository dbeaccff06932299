// Exits with 1 if this machine has AVX-512, and otherwise with 0.
int main() { return __builtin_cpu_supports("avx512f") != 0; }
