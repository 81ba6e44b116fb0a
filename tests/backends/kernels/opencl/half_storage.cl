// args = ["x", "y", "h"]
typedef half storage;
__kernel void k(__global const float* x, __global float* y, __global storage* h) {
    vstore_half(x[get_global_id(0)], get_global_id(0), h);
    y[get_global_id(0)] = 2 * vload_half(get_global_id(0), h) + 1;
}
