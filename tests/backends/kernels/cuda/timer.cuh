#ifndef TIMER_CUH
#define TIMER_CUH
#include <chrono>
#define BOTH __host__ __device__ inline
class Timer {
public:
    Timer() : start_{std::chrono::steady_clock::now()} {}
private:
    std::chrono::steady_clock::time_point start_;
};
BOTH float twice(float v) { return 2 * v; }
#endif
