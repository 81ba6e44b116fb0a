#define BLOCK_X 32 // threads across: 1, 2, 4, ... 128
#define BLOCK_Y 4 // threads down: 1, 2, 4, ... 32
#define ROWS 16 // outputs of a thread: 1, 2, 4, ... 64

// Each pixel of y is the mean of five in a column of x,
// which has height + 4 rows.
__global__ void blur(const float* x, float* y, int height,
                     int width) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int strip = blockIdx.y * blockDim.y + threadIdx.y;
    int top = strip * ROWS;
    if (column >= width || top >= height) {
        return;
    }
    x += top * width + column;
    y += top * width + column;

    // The window slides down, and stays in registers.
    float a = x[0], b = x[width];
    float c = x[2 * width], d = x[3 * width];
    for (int r = 0; r < ROWS && top + r < height; ++r) {
        float e = x[(r + 4) * width];
        y[r * width] = (a + b + c + d + e) / 5.0f;
        a = b, b = c, c = d, d = e;
    }
}
