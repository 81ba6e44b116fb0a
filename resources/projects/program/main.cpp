// Uses Lathe as a library: a tensor file, two ops and a kernel of its own, on every device.
#include <lathe/blas/blas.hpp>
#include <lathe/formats/tensor_file.hpp>
#include <lathe/nn/activations.hpp>

#include <iostream>

namespace {

// OpenCL, CUDA and the emulator share one source.
const char* const portable = R"(
#include <lathe/portable.h>
KERNEL void scale(GLOBAL float* x, float factor, int size) {
    if (GLOBAL_ID(0) < size) x[GLOBAL_ID(0)] *= factor;
})";

const char* const native = R"(
extern "C" void scale(float* x, float factor, int size) {
    for (int i = 0; i < size; ++i) x[i] *= factor;
})";

void run_on(const lathe::Hardware& hardware) {
    const auto device = lathe::Backend::open(hardware);
    const auto a = lathe::SharedTensor::from<float>({2, 3}, {1, 2, 3, 4, -5, 6});
    auto c = lathe::nn::relu(device, lathe::blas::matmul(device, a, lathe::load_tensor("b.npy")));

    auto scale = device.compile(hardware.framework == "native" ? native : portable).kernel("scale");
    scale.launch(lathe::Items{c.size()}, lathe::GroupSize{2}, lathe::read_write(c), 2.0F, static_cast<int>(c.size()));

    const auto host = c.read<float>();
    std::cout << hardware.id() << ": " << host[0] << ' ' << host[1] << ' ' << host[2] << ' ' << host[3] << '\n';
}

} // namespace

int main() {
    try {
        lathe::save_tensor("b.npy", lathe::SharedTensor::from<float>({3, 2}, {1, 0, -1, 2, 10, 1}));
        for (const lathe::Hardware& hardware : lathe::list_hardware().devices) {
            run_on(hardware);
        }
    } catch (const lathe::Error& error) {
        std::cerr << error.what() << '\n';
        return 1;
    }
}
