#include "rig.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/profiler/occupancy.hpp>
#include <lathe/profiler/recorder.hpp>

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <bit>
#include <ctime>
#include <fstream>

namespace lathe::worker {
namespace {

constexpr std::size_t mib = std::size_t{1} << 20U;

std::string vector_name(std::string_view lane, std::size_t lanes) {
    return lanes == 1 ? std::string(lane) : fmt::format("{}{}", lane, lanes);
}

/// The time that all cores have spent on any program, or that a hypervisor has kept from them. Specific to Linux.
double busy_seconds() {
    std::ifstream file("/proc/stat");
    std::string name;
    file >> name;
    double total = 0;
    for (const bool busy : {true, true, true, false, false, true, true, true}) { // But for idle and iowait.
        double ticks = 0;
        file >> ticks;
        total += busy ? ticks : 0;
    }
    return total / static_cast<double>(::sysconf(_SC_CLK_TCK));
}

} // namespace

Rig::Rig(const Hardware& hardware) : backend_(Backend::open(hardware)) {}

bool Rig::lists(std::string_view property, std::string_view word) const {
    return std::any_of(hardware().properties.begin(), hardware().properties.end(), [&](const Property& one) {
        return one.name == property &&
               fmt::format(" {} ", one.value).find(fmt::format(" {} ", word)) != std::string::npos;
    });
}

std::size_t Rig::lanes(ElementType type) const {
    const std::string& framework = hardware().framework;
    const Multiprocessor* nvidia = find_multiprocessor(hardware().architecture);
    const bool has_f16 = framework == "cuda" ? nvidia == nullptr || nvidia->architecture >= 60
                                             : lists("CL_DEVICE_EXTENSIONS", "cl_khr_fp16") ||
                                                   lists("flags", "avx512_fp16") || lists("Features", "asimdhp");
    if ((type == ElementType::f16 && !has_f16) || (type == ElementType::f64 && !hardware().has_f64)) {
        return 0;
    }
    if (!is_cpu()) {
        return type == ElementType::u32 ? 4 : type == ElementType::f16 ? 2 : 1;
    }
    constexpr std::string_view width = "CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT";
    const std::size_t bytes = lists("flags", "avx512f") || lists(width, "16") ? 64
                              : lists("flags", "avx") || lists(width, "8")    ? 32
                                                                              : 16;
    return std::min<std::size_t>(bytes / size_of(type), framework == "opencl" ? 16 : bytes);
}

std::size_t Rig::group_size() const {
    return is_cpu() ? 1 : std::bit_floor(std::clamp<std::size_t>(hardware().limits.max_group_size, 1, 256));
}

std::size_t Rig::large_bytes() const {
    const std::size_t wanted =
        is_cpu() ? std::clamp<std::size_t>(hardware().compute_units, 8, 32) * 32 * mib : 1024 * mib;
    const std::size_t room = std::min<std::size_t>(hardware().memory_bytes / 8, hardware().limits.max_allocation_bytes);
    return std::bit_floor(std::max(std::min(wanted, room), mib));
}

Program Rig::compile() const {
    const bool native = hardware().framework == "native";
    CompileOptions options{.defines = {{"WORDS", vector_name("uint", lanes(ElementType::u32))},
                                       {"WORD_LANES", std::to_string(lanes(ElementType::u32))},
                                       {"STREAM", std::to_string(stream_bytes() / word_bytes())},
                                       {"READ", std::to_string(read_bytes() / word_bytes())},
                                       {"F32", vector_name("float", lanes(ElementType::f32))}},
                           .kernels = {"copy_words", "update_words", "sum_words", "count_launch", "chains_f32"},
                           // PoCL takes longer to give a binary than a second measurement would save.
                           .defer_caching = true};
    if (const std::size_t count = lanes(ElementType::f64); count > 0) {
        options.defines["F64"] = vector_name("double", count);
        options.kernels.emplace_back("chains_f64");
    }
    if (const std::size_t count = lanes(ElementType::f16); count > 0) {
        options.defines["F16"] = vector_name("half", count);
        options.kernels.emplace_back("chains_f16");
    }
    if (native) {
        options.flags = {"-ffp-contract=fast"};
    }
    const std::filesystem::path folder = shared_directory() / "kernels/worker/peaks";
    return backend_.compile(Source::from_file(folder / (native ? "probes.cpp" : "probes.cl")), options);
}

Event Rig::launch(const std::string& kernel, std::size_t items, std::initializer_list<Argument> arguments) {
    auto found = kernels_.find(kernel);
    if (found == kernels_.end()) {
        found = kernels_.emplace(kernel, (program_ ? *program_ : program_.emplace(compile())).kernel(kernel)).first;
    }
    return found->second.enqueue(backend_.queue(), {Items{items}, GroupSize{std::min(items, group_size())}}, arguments);
}

double Rig::best_with_all_units(double budget_ms, const std::function<std::chrono::nanoseconds()>& timed) {
    const std::clock_t used_before = std::clock();
    const double busy_before = busy_seconds();
    const std::int64_t start_ns = now_ns();
    const double best = best_seconds(budget_ms, timed);
    const double used = static_cast<double>(std::clock() - used_before) / CLOCKS_PER_SEC;
    const double offered =
        seconds_of(std::chrono::nanoseconds(now_ns() - start_ns)) * static_cast<double>(hardware().compute_units);
    // Cores also stand idle through no other program's fault: between launches, or when there are fewer threads.
    const double others = busy_seconds() - busy_before - used;
    crowded_ = crowded_ || (is_cpu() && used < 0.7 * offered && others > 0.2 * offered);
    return best;
}

double seconds_of(std::chrono::nanoseconds time) {
    return std::chrono::duration<double>(time).count();
}

double best_seconds(double budget_ms, const std::function<std::chrono::nanoseconds()>& timed) {
    static_cast<void>(timed()); // It may compile, or touch pages for the first time.
    const std::int64_t end_ns = now_ns() + static_cast<std::int64_t>(budget_ms * 1e6);
    auto best = std::chrono::nanoseconds::max();
    for (int count = 0; count < 3 || now_ns() < end_ns; ++count) {
        best = std::min(best, timed());
    }
    if (best.count() <= 0) {
        throw Error(ErrorCategory::device, "the device's clock is too coarse to time it");
    }
    return seconds_of(best);
}

void fill_with(const Queue& queue, const Buffer& buffer, std::span<const std::byte> block) {
    queue.write(buffer, block.first(std::min(block.size(), buffer.bytes())));
    for (std::size_t done = block.size(); done < buffer.bytes(); done *= 2) {
        queue.copy(buffer, 0, buffer, done, std::min(done, buffer.bytes() - done));
    }
    queue.finish();
}

void require_right(bool right, std::string_view what) {
    if (!right) {
        throw Error(ErrorCategory::device, fmt::format("{} gave a wrong result", what));
    }
}

} // namespace lathe::worker
