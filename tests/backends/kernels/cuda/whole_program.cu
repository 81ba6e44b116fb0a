// args = ["x", "y", 256]
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <float.h>
#include <iostream>
#include <stdint.h>
#include <stdio.h>
#include <vector>
#include <helper_for_the_host.h>
#include "timer.cuh"
using namespace std;

#define CHECK(call) do { if ((call) != cudaSuccess) { exit(1); } } while (0)
const float OFFSET = 1;
static vector<float> results;

void on_the_host(const vector<float>& x) { cout << x.size() << endl; }

__global__ void __launch_bounds__(128) line(const float* __restrict__ x, float* y, uint32_t n) {
    const uint i = blockIdx.x * blockDim.x + threadIdx.x;
    assert(n > 0);
    if (i < n) {
        y[i] = std::min(twice(x[i]) + OFFSET * std::cos(0 * (float)M_PI), FLT_MAX < INFINITY ? FLT_MAX : 0.0f);
    }
}

int main(int argc, char** argv) {
    Timer timer;
    float* x;
    CHECK(cudaMalloc(&x, 1024));
    line<<<4, 64>>>(x, x, 256);
}
