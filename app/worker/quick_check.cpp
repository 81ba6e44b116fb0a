#include "quick_check.hpp"

#include <lathe/base/directories.hpp>

namespace lathe::worker {
namespace {

Kernel compile_for(const Device& device, ElementType type) {
    const Source source = Source::from_file(shared_directory() / "kernels/worker/quick_check.cl");
    return Program(device, source, {{{"T", type == ElementType::f32 ? "float" : "double"}}, {}, {"quick_check"}})
        .kernel();
}

} // namespace

std::unique_ptr<QuickCheck> QuickCheck::make(const Expectation& expected, const TensorSet::Slot& slot) {
    const TensorSpec& spec = slot.recipe.spec;
    if (!slot.first_device || slot.first_device->is_host()) {
        return nullptr;
    }
    const Hardware& hardware = slot.first_device->hardware();
    const std::size_t least = std::size_t{1} << (hardware.kind == HardwareKind::cpu ? 22U : 18U);
    if (spec.size() < least ||
        !(spec.type == ElementType::f32 || (spec.type == ElementType::f64 && hardware.has_f64))) {
        return nullptr;
    }
    try {
        return std::make_unique<QuickCheck>(*slot.first_device, spec.type, expected);
    } catch (const Error&) {
        return nullptr; // There is no room for the reference, or no compiler.
    }
}

QuickCheck::QuickCheck(const Device& device, ElementType type, const Expectation& expected)
    : device_(device), kernel_(compile_for(device, type)),
      reference_(device.allocate(expected.reference.values.size() * size_of(type))),
      flag_(device.allocate(sizeof(std::int32_t))), atol_(0.999 * expected.tolerance.atol),
      rtol_(0.999 * expected.tolerance.rtol) {
    const HostTensor& reference = expected.reference.values;
    if (reference.type() != type) {
        rtol_ -= type == ElementType::f32 ? 0x1p-23 : 0x1p-52; // What rounding the reference may hide.
    }
    device.queue().write(reference_, reference.converted(type).bytes().view());
}

bool QuickCheck::acquits(const SharedTensor& output) {
    if (!output.is_current_on(device_)) {
        return false;
    }
    const Queue queue = device_.queue();
    const std::size_t group = std::min<std::size_t>(256, device_.hardware().limits.max_group_size);
    const auto count = static_cast<std::uint64_t>(output.size());
    queue.fill(flag_, std::int32_t{0});
    kernel_.launch(Items{std::min<std::size_t>(count, std::size_t{1} << 23U)}, GroupSize{group}, read(output),
                   reference_, count, atol_, rtol_, flag_);
    std::int32_t raised = 1;
    queue.read(flag_, std::as_writable_bytes(std::span(&raised, 1)));
    return raised == 0;
}

} // namespace lathe::worker
