#include "cuda_queue.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace lathe::cuda {
namespace {

CUdeviceptr address_of(const driver::Memory& memory, std::size_t offset) {
    return reinterpret_cast<CUdeviceptr>(memory.handle()) + offset;
}

struct DestroyEvent {
    void operator()(CUevent event) const { cuEventDestroy(event); }
};
using OwnedEvent = std::unique_ptr<CUevent_st, DestroyEvent>;

OwnedEvent make_event() {
    CUevent event = nullptr;
    check(cuEventCreate(&event, CU_EVENT_DEFAULT), "cuEventCreate");
    return OwnedEvent(event);
}

/// A CUDA event is an instant, so a command has one before it and one after. A barrier has only the second.
class CudaEvent final : public driver::Event {
public:
    explicit CudaEvent(bool lasts) : start_(lasts ? make_event() : nullptr), end_(make_event()) {}

    void wait() const override { check(cuEventSynchronize(end()), "cuEventSynchronize"); }
    [[nodiscard]] bool done() const override {
        const CUresult status = cuEventQuery(end());
        check(status == CUDA_ERROR_NOT_READY ? CUDA_SUCCESS : status, "cuEventQuery");
        return status == CUDA_SUCCESS;
    }
    [[nodiscard]] std::int64_t nanoseconds_since(const Event& first) const override {
        float milliseconds = 0;
        check(cuEventElapsedTime(&milliseconds, static_cast<const CudaEvent&>(first).start(), end()),
              "cuEventElapsedTime");
        return std::llround(static_cast<double>(milliseconds) * 1e6);
    }

    [[nodiscard]] CUevent start() const { return start_ ? start_.get() : end(); }
    [[nodiscard]] CUevent end() const { return end_.get(); }

private:
    OwnedEvent start_;
    OwnedEvent end_;
};

class CudaQueue final : public driver::Queue {
public:
    explicit CudaQueue(CUcontext context) : context_(context) {
        activate(context_);
        check(cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING), "cuStreamCreate");
    }
    ~CudaQueue() override {
        cuStreamSynchronize(stream_);
        cuStreamDestroy(stream_);
    }

    void write(driver::Memory& to, std::size_t offset, std::span<const std::byte> from,
               const driver::Ordering& ordering) override {
        enqueue(ordering, true, [&] {
            check(cuMemcpyHtoDAsync(address_of(to, offset), from.data(), from.size(), stream_), "cuMemcpyHtoDAsync");
        });
    }
    void read(const driver::Memory& from, std::size_t offset, std::span<std::byte> to,
              const driver::Ordering& ordering) override {
        enqueue(ordering, true, [&] {
            check(cuMemcpyDtoHAsync(to.data(), address_of(from, offset), to.size(), stream_), "cuMemcpyDtoHAsync");
        });
    }
    void copy(const driver::Memory& from, std::size_t from_offset, driver::Memory& to, std::size_t to_offset,
              std::size_t bytes, const driver::Ordering& ordering) override {
        enqueue(ordering, true, [&] { copy_within(address_of(to, to_offset), address_of(from, from_offset), bytes); });
    }
    void fill(driver::Memory& to, std::size_t offset, std::size_t bytes, std::span<const std::byte> pattern,
              const driver::Ordering& ordering) override {
        enqueue(ordering, true, [&] { fill_range(address_of(to, offset), bytes, pattern); });
    }
    void launch(driver::Kernel& kernel, const driver::Launch& launch, const driver::Ordering& ordering) override {
        enqueue(ordering, true, [&] { static_cast<CudaKernel&>(kernel).launch(stream_, launch); });
    }
    void barrier(const driver::Ordering& ordering) override {
        enqueue(ordering, false, [] {});
    }
    void finish() override { check(cuStreamSynchronize(stream_), "cuStreamSynchronize"); }
    [[nodiscard]] void* handle() const override { return stream_; }

private:
    template <typename Command>
    void enqueue(const driver::Ordering& ordering, bool lasts, Command&& command) {
        activate(context_);
        for (const driver::Event* event : ordering.after) {
            check(cuStreamWaitEvent(stream_, static_cast<const CudaEvent*>(event)->end(), 0), "cuStreamWaitEvent");
        }
        if (ordering.signal == nullptr) {
            command();
            return;
        }
        auto event = std::make_shared<CudaEvent>(lasts);
        if (lasts) {
            check(cuEventRecord(event->start(), stream_), "cuEventRecord");
        }
        command();
        check(cuEventRecord(event->end(), stream_), "cuEventRecord");
        *ordering.signal = std::move(event);
    }

    void copy_within(CUdeviceptr to, CUdeviceptr from, std::size_t bytes) {
        check(cuMemcpyDtoDAsync(to, from, bytes, stream_), "cuMemcpyDtoDAsync");
    }

    void fill_range(CUdeviceptr to, std::size_t bytes, std::span<const std::byte> pattern) {
        std::array<std::uint32_t, 2> words{};
        std::memcpy(words.data(), pattern.data(), pattern.size());
        if (pattern.size() == 1) {
            check(cuMemsetD8Async(to, static_cast<unsigned char>(words[0]), bytes, stream_), "cuMemsetD8Async");
        } else if (pattern.size() == 2) {
            check(cuMemsetD16Async(to, static_cast<unsigned short>(words[0]), bytes / 2, stream_), "cuMemsetD16Async");
        } else if (pattern.size() == 4 || words[0] == words[1]) {
            check(cuMemsetD32Async(to, words[0], bytes / 4, stream_), "cuMemsetD32Async");
        } else {
            // The driver has no 8-byte fill: one element is written, and what is filled doubles from there.
            check(cuMemsetD32Async(to, words[0], 1, stream_), "cuMemsetD32Async");
            check(cuMemsetD32Async(to + 4, words[1], 1, stream_), "cuMemsetD32Async");
            for (std::size_t done = pattern.size(); done < bytes; done *= 2) {
                copy_within(to + done, to, std::min(done, bytes - done));
            }
        }
    }

    CUcontext context_;
    CUstream stream_ = nullptr;
};

} // namespace

CudaMemory::~CudaMemory() {
    if (owner_ != nullptr && cuCtxSetCurrent(owner_) == CUDA_SUCCESS) {
        cuMemFree(address_);
    }
}

CudaKernel::CudaKernel(CUfunction function)
    : function_(function), max_group_size_(attribute(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK)),
      max_shared_bytes_(attribute(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES)) {
#if CUDA_VERSION >= 11080
    // Past 8 blocks, __cluster_dims__ needs a permission. Before Hopper, a driver may not know the attributes.
    int blocks = 1;
    for (const auto axis : {CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT,
                            CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH}) {
        int extent = 0;
        blocks *= cuFuncGetAttribute(&extent, axis, function_) == CUDA_SUCCESS ? extent : 0;
    }
    if (constexpr int portable = 8; blocks > portable) {
        check(cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1),
              "cuFuncSetAttribute");
    }
#endif
}

std::size_t CudaKernel::attribute(CUfunction_attribute which) const {
    int value = 0;
    check(cuFuncGetAttribute(&value, which, function_), "cuFuncGetAttribute");
    return static_cast<std::size_t>(value);
}

void CudaKernel::describe(KernelInfo& info) const {
    info.max_group_size = max_group_size_;
    info.registers = attribute(CU_FUNC_ATTRIBUTE_NUM_REGS);
    info.local_bytes = attribute(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    info.private_bytes = attribute(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
}

void CudaKernel::launch(CUstream stream, const driver::Launch& launch) {
    launch_.prepare(launch, std::min<std::size_t>(max_group_size_, 256));
    const std::size_t shared_bytes = launch_.shared_bytes;
    if (shared_bytes > max_shared_bytes_) {
        check(cuFuncSetAttribute(function_, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                 static_cast<int>(shared_bytes)),
              "cuFuncSetAttribute");
        max_shared_bytes_ = shared_bytes;
    }

    const auto size = [&](std::size_t axis) { return static_cast<unsigned>(launch_.group_size[axis]); };
    const auto groups = [&](std::size_t axis) {
        return static_cast<unsigned>(std::min<std::size_t>(launch_.groups[axis], ~0U));
    };
    check(cuLaunchKernel(function_, groups(0), groups(1), groups(2), size(0), size(1), size(2),
                         static_cast<unsigned>(shared_bytes), stream, launch_.values.data(), nullptr),
          "cuLaunchKernel");
}

std::unique_ptr<driver::Queue> make_queue(CUcontext context) {
    return std::make_unique<CudaQueue>(context);
}

} // namespace lathe::cuda
