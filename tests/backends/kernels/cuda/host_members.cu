// A class of the device's, with members for the host, and the library's names that such files use.
#include <algorithm>
#include <cuda.h>
#include <iostream>
#include <string>
#include <thrust/complex.h>
#if CUDA_VERSION < 11000
#error the version is not defined
#endif
static_assert(sizeof(CUtensorMap) == 128 && sizeof(u_int32_t) == 4);
class Cell {
public:
    explicit Cell(FILE* file);
    void save(const std::string& path) const;
    friend std::ostream& operator<<(std::ostream& out, const Cell& cell);
    float value;
};
__global__ void k(const Cell* x, float* y) {
    register int i = blockIdx.x * blockDim.x + threadIdx.x;
    const thrust::complex<float> z = thrust::complex<float>(x[i].value, 1) * thrust::complex<float>(2, -1);
    y[i] = std::clamp(std::abs(std::conj(z).real()), 0.0f, 1000.0f);
}
