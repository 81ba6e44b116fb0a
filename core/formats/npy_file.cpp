// Reads and writes NumPy's .npy files. Like NumPy, it reads the first array of a file only.
#include "codec.hpp"
#include "npy_header.hpp"

#include <lathe/base/units.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

namespace lathe::codec {
namespace {

/// Copies elements of `Width` bytes from column-major into row-major order.
template <std::size_t Width>
void transpose(const Shape& extents, const std::byte* from, std::span<std::byte> to) {
    Shape strides(extents.size(), Width);
    for (std::size_t d = 1; d < extents.size(); ++d) {
        strides[d] = strides[d - 1] * extents[d - 1];
    }
    Shape index(extents.size(), 0);
    std::size_t source = 0;
    for (std::size_t target = 0; target < to.size(); target += Width) {
        std::memcpy(to.data() + target, from + source, Width);
        for (std::size_t d = extents.size(); d-- > 0;) {
            source += strides[d];
            if (++index[d] < extents[d]) {
                break;
            }
            source -= strides[d] * extents[d];
            index[d] = 0;
        }
    }
}

/// In row-major order and the host's byte order.
Bytes rearranged(const NpyHeader& header, const Bytes& stored) {
    if (!header.big_endian && !header.fortran_order) {
        return stored;
    }
    const std::size_t width = size_of(header.spec.type) * (header.extended ? 2 : 1);
    return Bytes::build(stored.size(), [&](std::span<std::byte> to) {
        if (header.fortran_order) {
            constexpr std::array by_width{transpose<1>, transpose<2>,  transpose<4>,
                                          transpose<8>, transpose<16>, transpose<32>};
            // The two parts of a complex number stay together.
            const Shape extents(header.spec.shape.begin(), header.spec.shape.end() - (header.complex ? 1 : 0));
            by_width.at(std::countr_zero(width * (header.complex ? 2 : 1)))(extents, stored.data(), to);
        } else {
            std::copy_n(stored.data(), to.size(), to.data());
        }
        if (header.big_endian) {
            swap_bytes(to, width);
        }
    });
}

HostTensor decode(const NpyHeader& header, const Bytes& stored) {
    const Bytes ordered = rearranged(header, stored);
    if (!header.extended) {
        return {header.spec, ordered};
    }
    return HostTensor::build<double>(header.spec.shape, [&](std::span<double> to) {
        for (std::size_t index = 0; index < to.size(); ++index) {
            long double value = 0;
            std::memcpy(&value, ordered.data() + index * sizeof value, sizeof value);
            to[index] = static_cast<double>(value);
        }
    });
}

} // namespace

Listing list_npy(const Bytes& contents, const ReadOptions& /*options*/) {
    const NpyHeader header = parse_npy_header(contents.text());
    const std::size_t held = contents.size() - header.data_offset;
    if (held < header.data_bytes()) {
        refuse_truncated(header.spec, header.data_bytes(), held);
    }
    const Bytes stored = contents.slice(header.data_offset, header.data_bytes());
    std::string note = header.note;
    if (const std::string_view rest = contents.text().substr(header.data_offset + stored.size()); !rest.empty()) {
        note += note.empty() ? "" : "; ";
        note += rest.starts_with("\x93NUMPY") ? "the first of several arrays; numpy.savez keeps them all readable"
                                              : format_count(rest.size(), "byte") + " after the array left out";
    }
    return {{{.spec = header.spec, .note = note}, [header, stored] { return decode(header, stored); }}};
}

Encoded encode_npy(std::span<const NamedTensor> tensors) {
    const HostTensor stored = without_bf16(tensors[0].tensor);
    return {format_npy_header(stored.spec()), stored.bytes()};
}

} // namespace lathe::codec
