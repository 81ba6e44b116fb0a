// The header of NumPy's .npy format: a magic string, a version, and a Python dictionary that describes the array.
#pragma once

#include <lathe/compute/shape.hpp>

#include <string>
#include <string_view>

namespace lathe {

struct NpyHeader {
    TensorSpec spec;  ///< As it is read: booleans are u8, and complex numbers add a last dimension of 2.
    std::string note; ///< Says so.
    bool complex = false;
    bool extended = false; ///< The numbers are long doubles, of 16 bytes each.
    bool big_endian = false;
    bool fortran_order = false;
    std::size_t data_offset = 0;

    [[nodiscard]] std::size_t data_bytes() const { return spec.bytes() * (extended ? 2 : 1); }
};

/// So many of a file's bytes tell the length of its header.
inline constexpr std::size_t npy_preamble_bytes = 12;
inline constexpr std::size_t max_npy_header_bytes = std::size_t{1} << 20U;

/// Where the elements start. Throws an Error that names the cause.
[[nodiscard]] std::size_t npy_data_offset(std::string_view file);

/// `file` holds at least the header. Reads versions 1 to 3. Throws an Error that names the cause.
[[nodiscard]] NpyHeader parse_npy_header(std::string_view file);

/// All that stands before the elements of a little-endian, row-major array. The type is not bf16.
[[nodiscard]] std::string format_npy_header(const TensorSpec& spec);

} // namespace lathe
