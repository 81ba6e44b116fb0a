#include "launch_race.hpp"

#include <lathe/base/directories.hpp>

namespace lathe::bench {
namespace {

/// Too few to fill a driver's queue, which would make the launches wait for the device.
constexpr std::size_t launches = 500;
constexpr std::size_t rounds = 200;
/// A launch through Lathe may take 1.15 times as long as the driver's.
constexpr double target = 1 / 1.15;

template <typename Launch>
std::function<void()> repeated(const Queue& queue, Launch launch) {
    return [queue, launch] {
        for (std::size_t i = 0; i < launches; ++i) {
            launch();
        }
        queue.finish();
    };
}

} // namespace

Program compile_launch_kernels(const Backend& backend) {
    return backend.compile(Source::from_file(shared_directory() / "bench" / "launch.cl"));
}

std::vector<Row> race_launches(const Program& program, const DirectLaunches& direct) {
    const Queue queue = program.device().queue();
    Kernel empty = program.kernel("empty");
    const Result bare = race(repeated(queue, [&] { empty.launch(Items{1}, GroupSize{1}); }),
                             repeated(queue, [&] { direct.empty(); }), rounds, launches);

    constexpr int factor = 2;
    Kernel count = program.kernel("count");
    const SharedTensor step = SharedTensor::from<int>({}, {3});
    SharedTensor ours = SharedTensor::from<int>({}, {0});
    SharedTensor theirs = SharedTensor::from<int>({}, {0});
    Result with_tensors;
    {
        const TensorGuard step_guard = step.read(queue);
        const TensorGuard total_guard = theirs.read_write(program.device());
        void* const step_handle = step_guard.buffer().handle();
        void* const total_handle = total_guard.buffer().handle();
        with_tensors =
            race(repeated(queue, [&] { count.launch(Items{1}, GroupSize{1}, read(step), read_write(ours), factor); }),
                 repeated(queue, [&] { direct.count(step_handle, total_handle, factor); }), rounds, launches);
    }
    const int total = ours.read<int>()[0];
    if (total != theirs.read<int>()[0] || total < static_cast<int>(rounds * launches) * 3 * factor) {
        throw Error(ErrorCategory::device, "some launches did not run");
    }
    return {{"empty kernel", direct.name, bare, target}, {"two tensors", direct.name, with_tensors, target}};
}

} // namespace lathe::bench
