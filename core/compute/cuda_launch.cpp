#include "cuda_launch.hpp"

#include <algorithm>

namespace lathe {
namespace {

/// The largest group of at most `room` items whose sides divide the launch's.
std::array<std::size_t, 3> dividing_group(const driver::Launch& launch, std::size_t room) {
    std::array<std::size_t, 3> group{1, 1, 1};
    for (std::size_t axis = 0; axis < std::min(launch.rank, 2U); ++axis) {
        std::size_t& side = group.at(axis);
        for (side = std::min<std::size_t>(room, axis == 0 && launch.rank > 1 ? 32 : room);
             launch.items.at(axis) % side != 0;) {
            --side;
        }
        room /= side;
    }
    return group;
}

} // namespace

void CudaLaunch::prepare(const driver::Launch& launch, std::size_t usual_group) {
    if ((launch.offset[0] | launch.offset[1] | launch.offset[2]) != 0) {
        throw Error(ErrorCategory::program, "CUDA has no global offset; pass the offset as an argument");
    }
    shared_bytes = launch.shared_bytes;
    words_.resize(launch.arguments.size());
    values.resize(launch.arguments.size());
    for (std::size_t index = 0; index < values.size(); ++index) {
        const driver::Argument& argument = launch.arguments[index];
        values[index] = &words_[index];
        if (argument.kind == ParameterKind::buffer) {
            words_[index] =
                argument.memory != nullptr ? reinterpret_cast<std::uintptr_t>(argument.memory->handle()) : 0;
        } else if (argument.kind == ParameterKind::local) {
            words_[index] = (shared_bytes + 15) / 16 * 16; // See LOCAL_PARAMETER in <lathe/portable.h>.
            shared_bytes = words_[index] + argument.bytes;
        } else {
            values[index] = const_cast<void*>(argument.value);
        }
    }
    group_size = launch.group_size[0] != 0 ? launch.group_size : dividing_group(launch, usual_group);
    for (std::size_t axis = 0; axis < groups.size(); ++axis) {
        groups[axis] = launch.items[axis] / group_size[axis];
    }
}

} // namespace lathe
