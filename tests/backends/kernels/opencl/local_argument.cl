// args = ["x", "y", { local_bytes = "4 * 64" }]
__kernel __attribute__((reqd_work_group_size(64, 1, 1))) void k(__constant float* x, __global float* y, __local float* tile) {
    tile[63 - get_local_id(0)] = x[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    y[get_global_id(0)] = 2 * tile[63 - get_local_id(0)] + 1;
}
