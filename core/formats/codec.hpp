// What each format gives tensor_file.cpp, and what the formats share. Errors name the cause, but not the file.
#pragma once

#include "read_options.hpp"
#include "tensor_entry.hpp"

#include <functional>

namespace lathe::codec {

struct StoredTensor {
    TensorEntry entry;                ///< Unnamed if the format has no names.
    std::function<HostTensor()> read; ///< Keeps the file alive. Empty if the entry has a problem.
};
using Listing = std::vector<StoredTensor>;

[[nodiscard]] Listing list_npy(const Bytes& contents, const ReadOptions& options);
[[nodiscard]] Listing list_npz(const Bytes& contents, const ReadOptions& options);
[[nodiscard]] Listing list_safetensors(const Bytes& contents, const ReadOptions& options);
[[nodiscard]] Listing list_raw(const Bytes& contents, const ReadOptions& options);
[[nodiscard]] Listing list_png(const Bytes& contents, const ReadOptions& options);
[[nodiscard]] Listing list_jpeg(const Bytes& contents, const ReadOptions& options);
[[nodiscard]] Listing list_tiff(const Bytes& contents, const ReadOptions& options);

/// Decides between two readings that both make every cell a number.
enum class TableOrigin : std::uint8_t { csv, tsv, text, pasted };
[[nodiscard]] Listing list_table(std::string_view text, const ReadOptions& options, TableOrigin origin);

/// A file's contents, in two parts so that a tensor's bytes need not be copied.
struct Encoded {
    std::string head;
    Bytes body;
};

/// Only the containers get more or fewer tensors than one, and their names differ.
[[nodiscard]] Encoded encode_npy(std::span<const NamedTensor> tensors);
[[nodiscard]] Encoded encode_npz(std::span<const NamedTensor> tensors);
[[nodiscard]] Encoded encode_safetensors(std::span<const NamedTensor> tensors);
[[nodiscard]] Encoded encode_png(std::span<const NamedTensor> tensors);
[[nodiscard]] Encoded encode_tiff(std::span<const NamedTensor> tensors);
[[nodiscard]] Encoded encode_table(const HostTensor& tensor, char delimiter);

inline constexpr std::size_t max_tensors = std::size_t{1} << 20U;
/// As many as a picture of 16384 by 16384 has.
inline constexpr std::size_t max_pixels = std::size_t{1} << 28U;
/// No stream in the deflate format grows by more.
inline constexpr std::size_t max_deflate_ratio = 1032;
inline constexpr std::string_view complex_note = "stored as complex: the last dimension is real, imaginary";

[[noreturn]] void refuse(const std::string& cause);
[[noreturn]] void refuse_truncated(const TensorSpec& spec, std::size_t needed, std::size_t held);
[[noreturn]] void refuse_truncated_image(std::size_t width, std::size_t height, std::size_t file_bytes);
void require_pixels(std::size_t width, std::size_t height);

[[nodiscard]] bool is_utf8(std::string_view text);
/// A file's text for a message: in quotes, shortened, and with control characters escaped. So is all beyond ASCII in
/// text that is not UTF-8.
[[nodiscard]] std::string shown(std::string_view text);

/// Reverses each `width` bytes.
void swap_bytes(std::span<std::byte> bytes, std::size_t width);
/// The offset of the first element that `type` cannot hold. Rounding to a floating type is no misfit.
[[nodiscard]] std::optional<std::size_t> first_misfit(const HostTensor& tensor, ElementType type);
/// For the formats that lack bf16.
[[nodiscard]] HostTensor without_bf16(const HostTensor& tensor);

struct ImageSize {
    std::uint32_t height;
    std::uint32_t width;
    std::uint16_t channels;
};
/// Refuses a shape that is no image's.
[[nodiscard]] ImageSize image_size(const Shape& shape);

} // namespace lathe::codec
