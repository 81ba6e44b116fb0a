// Its arguments come through a host template, an enum in a namespace, and the launch's own variables.
namespace lines {
enum class Slope { flat, steep };
struct Twice {
    __device__ float operator()(float v) const { return 2 * v; }
};
template <Slope SLOPE, typename Op, typename Real>
__global__ void line(const Real* x, Real* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = SLOPE == Slope::steep ? Op()(x[i]) + 1 : 0;
}
template <Slope SLOPE>
void launch() {
    float *in, *out;
    line<SLOPE, Twice><<<4, 64>>>(in, out);
}
void run() { launch<Slope::steep>(); }
}
