// bench-launch [DEVICE]: Lathe's launches beside OpenCL's own. bench-launch-cuda has CUDA's.
#include "launch_race.hpp"

#include <CL/cl.h>

namespace lathe::bench {
namespace {

template <typename Handle>
using Owner = std::shared_ptr<std::remove_pointer_t<Handle>>;

Owner<cl_program> load(cl_command_queue queue, const std::string& binary) {
    cl_context context = nullptr;
    cl_device_id device = nullptr;
    require_success(clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, nullptr),
                    "clGetCommandQueueInfo");
    require_success(clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr),
                    "clGetCommandQueueInfo");
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    cl_program program = clCreateProgramWithBinary(context, 1, &device, &size, &bytes, nullptr, &status);
    require_success(status, "clCreateProgramWithBinary");
    Owner<cl_program> owner(program, clReleaseProgram);
    require_success(clBuildProgram(program, 1, &device, "", nullptr, nullptr), "clBuildProgram");
    return owner;
}

Owner<cl_kernel> find_kernel(cl_program program, const char* name) {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    require_success(status, "clCreateKernel");
    return {kernel, clReleaseKernel};
}

std::vector<Row> measure(const Backend& backend) {
    auto* const queue = static_cast<cl_command_queue>(backend.queue().handle());
    const Program program = compile_launch_kernels(backend);
    const Owner<cl_program> raw = load(queue, program.binary().text);
    const Owner<cl_kernel> empty = find_kernel(raw.get(), "empty");
    const Owner<cl_kernel> count = find_kernel(raw.get(), "count");
    const auto enqueue = [&](cl_kernel kernel) {
        const std::size_t one = 1;
        require_success(clEnqueueNDRangeKernel(queue, kernel, 1, nullptr, &one, &one, 0, nullptr, nullptr),
                        "clEnqueueNDRangeKernel");
    };
    const auto enqueue_count = [&](void* step, void* total, int factor) {
        require_success(clSetKernelArg(count.get(), 0, sizeof(cl_mem), &step), "clSetKernelArg");
        require_success(clSetKernelArg(count.get(), 1, sizeof(cl_mem), &total), "clSetKernelArg");
        require_success(clSetKernelArg(count.get(), 2, sizeof(factor), &factor), "clSetKernelArg");
        enqueue(count.get());
    };
    return race_launches(program, {"clEnqueueNDRangeKernel", [&] { enqueue(empty.get()); }, enqueue_count});
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    return lathe::bench::run({argv, argv + argc}, {"opencl"}, lathe::bench::measure);
}
