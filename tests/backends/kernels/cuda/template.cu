// kernel = "maths::line<float, FACTOR>"; options = ["-DFACTOR=2", "-DT=float"]
#include <limits>
#include <type_traits>
namespace maths {
template <typename Real, int A>
__global__ void line(const Real* x, T* y) {
    static_assert(std::is_same<Real, float>::value && std::numeric_limits<Real>::digits == 24, "");
    y[blockIdx.x * blockDim.x + threadIdx.x] = A * x[blockIdx.x * blockDim.x + threadIdx.x] + 1;
}
}
