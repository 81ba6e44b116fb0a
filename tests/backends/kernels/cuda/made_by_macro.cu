// Neither the name nor the types are plain to see.
#define MAKE(type, name) extern "C" __global__ void name##_##type(const type* x, type* y) { \
    y[blockIdx.x * blockDim.x + threadIdx.x] = 2 * x[blockIdx.x * blockDim.x + threadIdx.x] + 1; }
#if 0
__global__ void absent(int* z) {}
#endif
MAKE(float, line)
