// args = ["x", "y", [0, 0, 2], [7, 1]]
typedef float4 quad;
typedef int2 pair;
kernel void k(global const quad* x, global float4* y, float3 a, pair b) {
    if (get_global_id(0) < 64) {
        y[get_global_id(0)] = a.z * x[get_global_id(0)] + (float)b.y;
    }
}
