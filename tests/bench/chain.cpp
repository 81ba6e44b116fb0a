// A kernel. Each addition waits for the one before, so the time follows `steps`.
extern "C" void chain(const float* x, float* y, int steps, long n) {
    for (long i = 0; i < n; ++i) {
        float value = x[i];
        for (int step = 0; step < steps; ++step) {
            value += 1.0F;
        }
        y[i] = value;
    }
}
