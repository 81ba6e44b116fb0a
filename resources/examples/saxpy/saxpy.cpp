// OpenMP shares the elements among the cores, and the compiler vectorises each share.
extern "C" void saxpy(long n, float a, const float* x, float* y) {
#pragma omp parallel for simd
    for (long i = 0; i < n; ++i) {
        y[i] = a * x[i] + y[i];
    }
}
