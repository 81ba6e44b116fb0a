#define BLOCK 64 // threads in a block

// A block does one row, of n elements.
__global__ void softmax(const float* x, float* y, int n) {
    __shared__ float part[BLOCK];
    int t = threadIdx.x;
    x += blockIdx.x * n;
    y += blockIdx.x * n;

    float top = -INFINITY;
    for (int i = t; i < n; i += BLOCK) {
        top = fmaxf(top, x[i]);
    }
    part[t] = top;
    __syncthreads();
    for (int s = BLOCK / 2; s > 0; s /= 2) {
        if (t < s) {
            part[t] = fmaxf(part[t], part[t + s]);
        }
        __syncthreads();
    }
    top = part[0];
    __syncthreads(); // part is used again

    float sum = 0.0f;
    for (int i = t; i < n; i += BLOCK) {
        sum += expf(x[i] - top);
    }
    part[t] = sum;
    __syncthreads();
    for (int s = BLOCK / 2; s > 0; s /= 2) {
        if (t < s) {
            part[t] += part[t + s];
        }
        __syncthreads();
    }
    sum = part[0];

    for (int i = t; i < n; i += BLOCK) {
        y[i] = expf(x[i] - top) / sum;
    }
}
