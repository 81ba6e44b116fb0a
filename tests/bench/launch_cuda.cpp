// bench-launch-cuda [DEVICE]: Lathe's launches beside the CUDA driver's own.
#include "driver_launches.hpp"

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"cuda"}, lathe::bench::race_cuda_launches);
}
