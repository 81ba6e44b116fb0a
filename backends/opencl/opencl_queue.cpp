#include "opencl_queue.hpp"

#include "queue_log.hpp"

#include <algorithm>

namespace lathe::opencl {
namespace {

cl_mem buffer_of(const driver::Memory& memory) {
    return static_cast<cl_mem>(memory.handle());
}

class OpenClEvent final : public driver::Event {
public:
    /// A `marker` is a command whose own running time does not count.
    OpenClEvent(Owned<cl_event> event, bool marker) : event_(std::move(event)), marker_(marker) {}

    void wait() const override {
        cl_event event = event_.get();
        const cl_int status = clWaitForEvents(1, &event);
        static_cast<void>(done()); // The command's own status says more than "an event failed".
        check(status, "clWaitForEvents");
    }
    [[nodiscard]] bool done() const override {
        const auto state = query<cl_int>(clGetEventInfo, event_.get(), CL_EVENT_COMMAND_EXECUTION_STATUS);
        check(std::min(state, CL_SUCCESS), "a queued command");
        return state == CL_COMPLETE;
    }
    [[nodiscard]] std::int64_t nanoseconds_since(const Event& first) const override {
        const auto& earlier = static_cast<const OpenClEvent&>(first);
        if (marker_ && &earlier == this) {
            return 0;
        }
        return profiled_time(get(), marker_ ? CL_PROFILING_COMMAND_START : CL_PROFILING_COMMAND_END) -
               profiled_time(earlier.get(), earlier.marker_ ? CL_PROFILING_COMMAND_END : CL_PROFILING_COMMAND_START);
    }
    [[nodiscard]] cl_event get() const { return event_.get(); }

private:
    Owned<cl_event> event_;
    bool marker_;
};

std::vector<cl_event> events_of(const driver::Ordering& ordering) {
    std::vector<cl_event> events(ordering.after.size());
    std::transform(ordering.after.begin(), ordering.after.end(), events.begin(),
                   [](const driver::Event* event) { return static_cast<const OpenClEvent*>(event)->get(); });
    return events;
}

class OpenClQueue final : public driver::Queue {
public:
    OpenClQueue(Owned<cl_command_queue> queue, Owned<cl_mem> scratch, std::string device)
        : scratch_(std::move(scratch)), queue_(std::move(queue)), device_(std::move(device)) {}
    ~OpenClQueue() override { clFinish(queue_.get()); }

    void write(driver::Memory& to, std::size_t offset, std::span<const std::byte> from,
               const driver::Ordering& ordering) override {
        enqueue({Track::copy, "to device", from.size()}, ordering, "clEnqueueWriteBuffer", clEnqueueWriteBuffer,
                buffer_of(to), CL_FALSE, offset, from.size(), from.data());
    }
    void read(const driver::Memory& from, std::size_t offset, std::span<std::byte> to,
              const driver::Ordering& ordering) override {
        enqueue({Track::copy, "from device", to.size()}, ordering, "clEnqueueReadBuffer", clEnqueueReadBuffer,
                buffer_of(from), CL_FALSE, offset, to.size(), to.data());
    }
    void copy(const driver::Memory& from, std::size_t from_offset, driver::Memory& to, std::size_t to_offset,
              std::size_t bytes, const driver::Ordering& ordering) override {
        enqueue({Track::copy, "within device", bytes}, ordering, "clEnqueueCopyBuffer", clEnqueueCopyBuffer,
                buffer_of(from), buffer_of(to), from_offset, to_offset, bytes);
    }
    void fill(driver::Memory& to, std::size_t offset, std::size_t bytes, std::span<const std::byte> pattern,
              const driver::Ordering& ordering) override {
        enqueue({Track::copy, "fill", bytes}, ordering, "clEnqueueFillBuffer", clEnqueueFillBuffer, buffer_of(to),
                pattern.data(), pattern.size(), offset, bytes);
    }

    void launch(driver::Kernel& kernel, const driver::Launch& launch, const driver::Ordering& ordering) override {
        if (launch.shared_bytes != 0) {
            throw Error(ErrorCategory::program,
                        "shared_bytes is CUDA's; in OpenCL, pass local_bytes for a __local parameter");
        }
        cl_kernel handle = static_cast<OpenClKernel&>(kernel).get();
        cl_uint index = 0;
        for (const driver::Argument& argument : launch.arguments) {
            void* buffer = argument.memory != nullptr ? argument.memory->handle() : nullptr;
            const bool is_buffer = argument.kind == ParameterKind::buffer;
            check(clSetKernelArg(handle, index++, is_buffer ? sizeof buffer : argument.bytes,
                                 is_buffer ? &buffer : argument.value),
                  "clSetKernelArg");
        }
        enqueue({}, ordering, "clEnqueueNDRangeKernel", clEnqueueNDRangeKernel, handle, launch.rank,
                launch.offset.data(), launch.items.data(),
                launch.group_size[0] != 0 ? launch.group_size.data() : nullptr);
    }

    void barrier(const driver::Ordering& ordering) override {
        // With a wait list, a barrier waits for that list alone, so a second one waits for everything.
        if (const std::vector<cl_event> after = events_of(ordering); !after.empty()) {
            check(clEnqueueBarrierWithWaitList(queue_.get(), static_cast<cl_uint>(after.size()), after.data(), nullptr),
                  "clEnqueueBarrierWithWaitList");
        }
        const std::shared_ptr<QueueLog> log = active_log();
        Owned<cl_event> event(enqueue_marker(queue_.get(), ordering.signal != nullptr ? scratch_.get() : nullptr));
        publish({.marker = true}, std::move(event), ordering, ordering.signal != nullptr ? log.get() : nullptr);
    }
    void finish() override { check(clFinish(queue_.get()), "clFinish"); }
    [[nodiscard]] void* handle() const override { return queue_.get(); }

private:
    /// Null while nothing is recorded.
    std::shared_ptr<QueueLog> active_log() {
        if (!Recorder::active()) {
            return nullptr;
        }
        const std::scoped_lock lock(log_mutex_);
        std::shared_ptr<QueueLog> log = log_.lock();
        if (!log) {
            log_ = log = std::make_shared<QueueLog>(queue_.get(), scratch_.get(), device_);
            add_device_log(log);
        }
        return log;
    }

    /// Calls a clEnqueue function, which takes the queue first and the events last.
    template <typename Function, typename... Arguments>
    void enqueue(const Command& command, const driver::Ordering& ordering, const char* call, Function function,
                 Arguments... arguments) {
        const std::vector<cl_event> after = events_of(ordering);
        const std::shared_ptr<QueueLog> log = active_log();
        cl_event event = nullptr;
        check(function(queue_.get(), arguments..., static_cast<cl_uint>(after.size()),
                       after.empty() ? nullptr : after.data(), ordering.signal != nullptr || log ? &event : nullptr),
              call);
        publish(command, Owned<cl_event>(event), ordering, log.get());
    }

    void publish(const Command& command, Owned<cl_event> event, const driver::Ordering& ordering, QueueLog* log) {
        if (log != nullptr) {
            log->add(command, event.get());
        }
        if (ordering.signal != nullptr) {
            *ordering.signal = std::make_shared<OpenClEvent>(std::move(event), command.marker);
            // An event that is polled, or waited for by another queue, ends only if its queue was flushed.
            check(clFlush(queue_.get()), "clFlush");
        }
    }

    Owned<cl_mem> scratch_; ///< What a GPU's barriers write; null on a CPU.
    Owned<cl_command_queue> queue_;
    std::string device_;
    std::mutex log_mutex_;
    std::weak_ptr<QueueLog> log_;
};

} // namespace

std::unique_ptr<driver::Memory> OpenClMemory::slice(std::size_t offset, std::size_t bytes) const {
    const cl_buffer_region region{origin_ + offset, bytes};
    return std::make_unique<OpenClMemory>(
        create("clCreateSubBuffer", clCreateSubBuffer, root_, 0, CL_BUFFER_CREATE_TYPE_REGION, &region), root_,
        region.origin);
}

std::unique_ptr<driver::Queue> make_queue(cl_context context, cl_device_id device, const std::string& id,
                                          QueueOrder order) {
    const auto supported = query<cl_command_queue_properties>(clGetDeviceInfo, device, CL_DEVICE_QUEUE_PROPERTIES);
    const cl_command_queue_properties properties =
        CL_QUEUE_PROFILING_ENABLE |
        (order == QueueOrder::out_of_order ? supported & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
    const bool cpu = (query<cl_device_type>(clGetDeviceInfo, device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
    return std::make_unique<OpenClQueue>(
        create("clCreateCommandQueue", clCreateCommandQueue, context, device, properties),
        cpu ? nullptr : create("clCreateBuffer", clCreateBuffer, context, CL_MEM_READ_WRITE, sizeof(cl_uint), nullptr),
        id);
}

} // namespace lathe::opencl
