// The functions that `lathe selftest` launches on the CPU. self_test.cl has them for OpenCL and CUDA.
#include <cstdint>

struct Pair {
    int whole;
    float real;
};

// Writes down the arguments that it received.
extern "C" void echo(float* seen, const float* buffer, std::uint8_t narrow, int negative, std::uint64_t wide,
                     float real, Pair pair) {
    seen[0] = buffer[0];
    seen[1] = buffer[1];
    seen[2] = narrow;
    seen[3] = static_cast<float>(negative);
    seen[4] = static_cast<float>(wide >> 32U);
    seen[5] = static_cast<float>(static_cast<std::uint32_t>(wide));
    seen[6] = real;
    seen[7] = static_cast<float>(pair.whole);
    seen[8] = pair.real;
}

// The digits record which launches an element has been through, and in which order.
extern "C" void append_digit(int* x, int n, int digit) {
    for (int i = 0; i < n; ++i) {
        x[i] = 10 * x[i] + digit;
    }
}
