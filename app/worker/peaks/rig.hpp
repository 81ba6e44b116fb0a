// What the measurements of one device share: its probe kernels, fitted to it, and one way of timing them.
#pragma once

#include <lathe/compute/backend.hpp>
#include <lathe/profiler/peaks.hpp>

#include <functional>

namespace lathe::worker {

class Rig {
public:
    /// Compiles nothing yet: transfers can be measured on a device whose compiler is missing.
    explicit Rig(const Hardware& hardware);

    [[nodiscard]] const Backend& backend() const { return backend_; }
    [[nodiscard]] const Hardware& hardware() const { return backend_.hardware(); }
    [[nodiscard]] bool is_cpu() const { return hardware().kind == HardwareKind::cpu; }

    /// The lanes of the vectors in which arithmetic is done, or for u32 memory is accessed. 0 for a type it lacks.
    [[nodiscard]] std::size_t lanes(ElementType type) const;
    [[nodiscard]] std::size_t group_size() const;
    /// The bytes that one item copies or updates, and those that it sums.
    [[nodiscard]] std::size_t stream_bytes() const { return (is_cpu() ? 256 : 2) * word_bytes(); }
    [[nodiscard]] std::size_t read_bytes() const { return (is_cpu() ? 256 : 8) * word_bytes(); }
    /// A power of two that no cache holds, as far as the device has room for two such buffers.
    [[nodiscard]] std::size_t large_bytes() const;

    /// best_seconds() for work that should keep every compute unit busy. It notes when other work took a CPU's.
    [[nodiscard]] double best_with_all_units(double budget_ms, const std::function<std::chrono::nanoseconds()>& timed);
    [[nodiscard]] bool crowded() const { return crowded_; }

    /// `items` is a multiple of group_size().
    Event launch(const std::string& kernel, std::size_t items, std::initializer_list<Argument> arguments);

private:
    [[nodiscard]] std::size_t word_bytes() const { return 4 * lanes(ElementType::u32); }
    [[nodiscard]] bool lists(std::string_view property, std::string_view word) const;
    [[nodiscard]] Program compile() const;

    Backend backend_;
    std::optional<Program> program_;
    std::map<std::string, Kernel> kernels_;
    bool crowded_ = false;
};

[[nodiscard]] double seconds_of(std::chrono::nanoseconds time);

/// The shortest time of a command, in seconds, when it is repeated for `budget_ms`, and three times at least. Whatever
/// else the machine does only ever adds time, so the shortest is the nearest to the peak.
[[nodiscard]] double best_seconds(double budget_ms, const std::function<std::chrono::nanoseconds()>& timed);

/// Fills a buffer with `block` over and over.
void fill_with(const Queue& queue, const Buffer& buffer, std::span<const std::byte> block);

/// Throws a device Error unless `right`: a wrong result has no speed.
void require_right(bool right, std::string_view what);

} // namespace lathe::worker
