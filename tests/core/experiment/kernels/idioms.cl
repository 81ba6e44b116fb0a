// Kernels in the styles that articles and course notes use. Each must run on guesses alone.
#define TS 16
#define IDX(i, j, ld) ((i) * (ld) + (j))
#define BINS 64

typedef float real;
typedef struct { int width, height; float gain; } Image;
typedef struct { float x, y, z; } Point;

kernel void saxpy(int n, float a, global const float* x, global float* y) {
    int i = get_global_id(0);
    if (i < n) y[i] = a * x[i] + y[i];
}

kernel void add(global const real* a, global const real* b, global real* c) {
    size_t i = get_global_id(0);
    c[i] = a[i] + b[i];
}

kernel void transpose(global float* out, global const float* in, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    out[x * height + y] = in[y * width + x];
}

kernel void gemm(int M, int N, int K, global const float* A, global const float* B, global float* C) {
    const int row = get_global_id(0);
    const int col = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < K; k++) sum += A[k * M + row] * B[col * K + k];
    C[col * M + row] = sum;
}

kernel void tiled(int M, int N, int K, global const float* A, int lda, global const float* B, int ldb, global float* C) {
    local float a[TS][TS], b[TS][TS];
    int tx = get_local_id(0), ty = get_local_id(1);
    int col = get_group_id(0) * TS + tx;
    int row = get_group_id(1) * TS + ty;
    float sum = 0;
    for (int t = 0; t < K / TS; ++t) {
        a[ty][tx] = A[IDX(row, t * TS + tx, lda)];
        b[ty][tx] = B[IDX(t * TS + ty, col, ldb)];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TS; ++k) sum += a[ty][k] * b[k][tx];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    C[row * N + col] = sum;
}

kernel void stencil(global const float* u, global float* v, int nx, int ny) {
    int i = get_global_id(0), j = get_global_id(1);
    if (i > 0 && i < nx - 1 && j > 0 && j < ny - 1) {
        int at = j * nx + i;
        v[at] = 0.25f * (u[at - 1] + u[at + 1] + u[at - nx] + u[at + nx]);
    }
}

kernel void convolve(global const float* in, constant float* taps, global float* out, int w, int h, int filter) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int j = 0; j < filter; j++)
        for (int i = 0; i < filter; i++) sum += taps[j * filter + i] * in[(y + j) * (w + filter - 1) + x + i];
    out[y * w + x] = sum;
}

kernel void reduce(global const float* in, global float* partial, local float* scratch, uint n) {
    uint lid = get_local_id(0);
    scratch[lid] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
    for (uint s = get_local_size(0) / 2; s > 0; s >>= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < s) scratch[lid] += scratch[lid + s];
    }
    if (lid == 0) partial[get_group_id(0)] = scratch[0];
}

kernel void histogram(global const uchar* pixels, global uint* counts, int n) {
    for (int i = get_global_id(0); i < n; i += get_global_size(0)) atomic_inc(&counts[pixels[i]]);
}

kernel void bucket(global const int* keys, global int* counts) {
    atomic_add(counts + keys[get_global_id(0)] % BINS, 1);
}

kernel void scatter(global const float* values, global const int* places, global float* out, int count) {
    int i = get_global_id(0);
    if (i < count) out[places[i]] = values[i];
}

kernel void spmv(int rows, global const int* starts, global const int* columns, global const float* values,
                 global const float* x, global float* y) {
    int row = get_global_id(0);
    if (row >= rows) return;
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) sum += values[j] * x[columns[j]];
    y[row] = sum;
}

kernel void nbody(global const float4* position, global float4* force, int n, float eps) {
    int i = get_global_id(0);
    float4 total = 0;
    for (int j = 0; j < n; j++) {
        float4 d = position[j] - position[i];
        total += d * rsqrt(dot(d, d) + eps);
    }
    force[i] = total;
}

kernel void gray(global const uchar* rgb, global uchar* out, Image image) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < image.width && y < image.height) {
        int i = y * image.width + x;
        out[i] = (uchar)(image.gain * (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 6);
    }
}

kernel void lengths(global const Point* points, global float* out) {
    Point p = points[get_global_id(0)];
    out[get_global_id(0)] = p.x * p.x + p.y * p.y + p.z * p.z;
}

kernel void row_sums(global const float* matrix, global float* sums, int rows, int cols) {
    int r = get_global_id(0);
    if (r >= rows) return;
    global const float* row = matrix + r * cols;
    float sum = 0;
    for (int c = 0; c < cols; c++) sum += row[c];
    sums[r] = sum;
}

kernel void wide_copy(global const float* in, global float* out) {
    vstore4(vload4(get_global_id(0), in), get_global_id(0), out);
}

kernel void mandelbrot(global int* out, int max_iter) {
    int x = get_global_id(0), y = get_global_id(1), n = 0;
    float2 c = (float2)(3.0f * x / get_global_size(0) - 2, 3.0f * y / get_global_size(1) - 1.5f), z = 0;
    for (; n < max_iter && dot(z, z) < 4; n++) z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    out[y * get_global_size(0) + x] = n;
}

kernel void bitonic(global float* data, int j, int k) {
    int i = get_global_id(0), other = i ^ j;
    if (other > i && ((i & k) == 0) == (data[i] > data[other])) {
        float held = data[i];
        data[i] = data[other];
        data[other] = held;
    }
}

kernel void heat(global const float* in, global float* out, int nx, int ny, int nz) {
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    out[(z * ny + y) * nx + x] = in[(min(z + 1, nz - 1) * ny + y) * nx + x];
}

kernel void levels(global const float* values, global int* counts, int nbins) {
    atomic_inc(&counts[(int)(values[get_global_id(0)] * nbins)]);
}

kernel void halve(global const float* in, global float* out, int width, int height) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width / 2 && y < height / 2) out[y * (width / 2) + x] = in[(2 * y + 1) * width + 2 * x + 1];
}

kernel void life(global const char* now, global char* next, int size) {
    int i = get_global_id(0), x = i % size, y = i / size, alive = 0;
    for (int dy = -1; dy < 2; dy++)
        for (int dx = -1; dx < 2; dx++) alive += now[(y + dy + size) % size * size + (x + dx + size) % size];
    next[i] = alive == 3;
}
