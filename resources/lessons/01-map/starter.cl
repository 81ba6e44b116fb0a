// Celsius in x, Fahrenheit in y.
__kernel void convert(__global const float* x,
                      __global float* y) {
    // TODO: give each thread an element of its own.
    int i = get_local_id(0);
    y[i] = 1.8f * x[i] + 32.0f;
}
