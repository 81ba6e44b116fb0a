// args = ["x", "y", { struct = [{ i8 = 1 }, { f64 = 2 }] }, [0, 0, 1], 1, 1]
struct Line { char b; double a; };
struct Point { float u, v; };
enum Mode : short { off, on };
typedef float3 triple;
extern "C" __global__ void k(const Point* x, float2* y, Line line, triple scale, Mode mode, bool yes) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < 128 && mode == on && yes) {
        y[i] = make_float2(line.a * x[i].u + line.b, scale.z * line.a * x[i].v + line.b);
    }
}
