#include "kernel_arguments.hpp"
#include "launch_limits.hpp"
#include "launch_watch.hpp"
#include "probe.hpp"
#include "program.hpp"

#include <lathe/base/units.hpp>
#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

#include <utility>

namespace lathe {
namespace {

const TensorArgument* tensor_of(const Argument& argument) {
    return std::get_if<TensorArgument>(&argument.value());
}

thread_local const LaunchWatch::Callback* watcher = nullptr;

} // namespace

LaunchWatch::LaunchWatch(Callback callback)
    : callback_(std::move(callback)), earlier_(std::exchange(watcher, &callback_)) {}

LaunchWatch::~LaunchWatch() {
    watcher = earlier_;
}

Kernel::Kernel(Program program, KernelInfo info, std::unique_ptr<driver::Kernel> implementation)
    : program_(std::move(program)), queue_(program_.device().queue()), info_(std::move(info)) {
    const auto held =
        std::make_shared<std::pair<Program, std::unique_ptr<driver::Kernel>>>(program_, std::move(implementation));
    implementation_ = {held, held->second.get()};
    implementation_->describe(info_);
}

driver::Launch Kernel::prepare(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) {
    const Device& device = queue_.device();
    if (queue.device() != device) {
        throw Error(ErrorCategory::program,
                    fmt::format("{} was built for {}, and cannot run on a queue of another context ({})", info_.name,
                                device.id(), queue.device().id()));
    }
    if (info_.parameters_known && arguments.size() != info_.parameters.size()) {
        throw Error(ErrorCategory::program,
                    fmt::format("{} takes {}, but got {}", to_string(info_),
                                format_count(info_.parameters.size(), "argument"), arguments.size()));
    }
    bound_.resize(arguments.size());
    converted_.resize(arguments.size());
    std::size_t local_bytes = 0;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
        bound_[index] = detail::bind_argument(device, info_, index, arguments[index], converted_[index]);
        local_bytes += bound_[index].kind == ParameterKind::local ? bound_[index].bytes : 0;
    }
    driver::Launch launch = detail::plan_launch(queue.hardware(), info_, geometry, local_bytes);
    launch.arguments = bound_;
    return launch;
}

void Kernel::submit(const Queue& queue, const driver::Launch& launch, std::span<const Argument> arguments,
                    const driver::Ordering& ordering) {
    // The guards have to end while an exception is still on its way, or they would count the writes.
    const auto release = [](std::vector<TensorGuard>* guards) { guards->clear(); };
    const std::unique_ptr<std::vector<TensorGuard>, decltype(release)> held(&guards_, release);

    for (std::size_t index = 0; index < arguments.size(); ++index) {
        const TensorArgument* own = tensor_of(arguments[index]);
        if (own == nullptr || bound_[index].value != nullptr) {
            continue;
        }
        // A tensor that is passed twice gets one guard, for all that the kernel does with it.
        Access access = own->access;
        for (std::size_t later = index + 1; later < arguments.size(); ++later) {
            const TensorArgument* other = tensor_of(arguments[later]);
            access = other != nullptr && other->tensor == own->tensor && other->access != access ? Access::read_write
                                                                                                 : access;
        }
        const Buffer& buffer = guards_.emplace_back(own->tensor->acquire(queue, access, info_.name)).buffer();
        for (std::size_t later = index; later < arguments.size(); ++later) {
            if (const TensorArgument* other = tensor_of(arguments[later]);
                other != nullptr && other->tensor == own->tensor) {
                bound_[later].memory = buffer.memory();
                bound_[later].value = &buffer; // Marks it as bound; drivers read only `memory`.
            }
        }
    }

    const Device& device = queue.device();
    detail::follow(device);
    const Span span(Activity::launch, info_.name, device.id(), 0, {}, device.is_host() ? Track::compute : Track::host);
    if (launch.items[0] == 0 || launch.items[1] == 0 || launch.items[2] == 0) {
        queue.driver().barrier(ordering);
    } else {
        queue.driver().launch(*implementation_, launch, ordering);
    }
}

void Kernel::launch(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) {
    const driver::Launch launch = prepare(queue, geometry, arguments);
    if (watcher != nullptr) {
        (*watcher)(*this, geometry, arguments);
    } else {
        submit(queue, launch, arguments, {});
    }
}

Event Kernel::enqueue(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments,
                      const WaitList& after) {
    const driver::Launch launch = prepare(queue, geometry, arguments);
    return queue.submit(after, [&](const driver::Ordering& ordering) { submit(queue, launch, arguments, ordering); });
}

void Kernel::validate(const Queue& queue, const Geometry& geometry, std::span<const Argument> arguments) {
    static_cast<void>(prepare(queue, geometry, arguments));
}

} // namespace lathe
