// Tensor files, told apart by extension. Every function throws an input Error that names the file and the cause: an
// AmbiguousFile where an option would settle it.
#pragma once

#include "read_options.hpp"
#include "tensor_entry.hpp"

#include <lathe/compute/shared_tensor.hpp>

#include <filesystem>
#include <functional>

namespace lathe {

struct TensorFormat {
    enum class Kind : std::uint8_t {
        array,     ///< One tensor, with its type and shape.
        container, ///< Any number of named tensors.
        table,     ///< Numbers as text.
        raw,       ///< Elements alone: reading needs ReadOptions::type.
        image,
    };
    std::string_view title;                   ///< "NumPy array".
    std::vector<std::string_view> extensions; ///< In lower case, with the dot; the usual one first.
    Kind kind = Kind::array;
    bool writable = true;
};

[[nodiscard]] std::span<const TensorFormat> tensor_formats();
/// By extension, with or without ":NAME" after it. Null for any other file.
[[nodiscard]] const TensorFormat* find_tensor_format(const std::filesystem::path& name);
[[nodiscard]] bool is_tensor_file(const std::filesystem::path& name);

/// FILE or FILE:NAME.
struct TensorAddress {
    std::filesystem::path file;
    std::string name; ///< A container's tensor, a table's columns, or what a raw file holds: "f32[2,3]". May be empty.

    /// Splits at the first colon that follows a known extension. Looks at no file.
    [[nodiscard]] static TensorAddress parse(const std::filesystem::path& address);
    /// Moves the name into `options`, unless it names a tensor.
    [[nodiscard]] ReadOptions take_options(ReadOptions options);
};

/// An open file. Opening reads headers only, but for a table, which is parsed. Copies share the file, and any
/// number of threads may read from it.
class TensorFile {
public:
    /// `path` has no ":NAME". A file of an unknown extension is raw if `options` give a type and a shape.
    explicit TensorFile(const std::filesystem::path& path, const ReadOptions& options = {});
    /// `name` gives the format, and starts every message.
    TensorFile(const Bytes& contents, const std::filesystem::path& name, const ReadOptions& options = {});

    [[nodiscard]] const TensorFormat& format() const { return *format_; }
    /// In the file's order.
    [[nodiscard]] const std::vector<TensorEntry>& entries() const { return entries_; }
    /// The index of a name in entries(). An empty name stands for the only tensor.
    [[nodiscard]] std::size_t find(std::string_view name) const;
    /// Shares the file's bytes where they are already as a tensor needs them.
    [[nodiscard]] HostTensor read(std::size_t index) const;
    [[nodiscard]] HostTensor read(std::string_view name = {}) const { return read(find(name)); }

private:
    std::string name_;
    const TensorFormat* format_ = nullptr;
    std::vector<TensorEntry> entries_;
    std::vector<std::function<HostTensor()>> readers_;
};

/// Files from this size on are mapped, and must not be cut short while a tensor from them is in use. Smaller ones
/// are copied, so a script may rewrite them at any time.
inline constexpr std::size_t least_mapped_bytes = std::size_t{32} << 20U;
[[nodiscard]] Bytes load_tensor_bytes(const std::filesystem::path& path);

/// `address` is FILE or FILE:NAME.
[[nodiscard]] HostTensor read_tensor(const std::filesystem::path& address, const ReadOptions& options = {});
/// The same, with the file's contents at hand.
[[nodiscard]] HostTensor decode_tensor(const Bytes& contents, const std::filesystem::path& address,
                                       const ReadOptions& options = {});
/// Text that was typed, or pasted from a spreadsheet. Gives f64 unless `options` say otherwise; one row or one column
/// gives a vector.
[[nodiscard]] HostTensor parse_table(std::string_view text, const ReadOptions& options = {});

/// Atomic. `address` is FILE, or FILE:NAME for a container. Either replaces the whole file, so FILE:NAME is refused
/// where that would lose tensors of other names. bf16 is widened to f32 where the format lacks it. Tables take up to
/// two dimensions, and PNG whole numbers up to 65,535.
void write_tensor(const std::filesystem::path& address, const HostTensor& tensor);
/// Only a container takes more than one.
void write_tensors(const std::filesystem::path& path, std::span<const NamedTensor> tensors);
/// Each tensor's name is its address. Those that share a container are written together.
void write_addressed(std::span<const NamedTensor> tensors);
/// Throws what write_addressed() would for the addresses alone, so that a long computation need not end in that.
void require_writable(const std::vector<std::string>& addresses);

[[nodiscard]] inline SharedTensor load_tensor(const std::filesystem::path& path) {
    return SharedTensor(read_tensor(path));
}
inline void save_tensor(const std::filesystem::path& path, const SharedTensor& tensor) {
    write_tensor(path, tensor.snapshot());
}

} // namespace lathe
