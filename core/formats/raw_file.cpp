// Reads files that hold elements and nothing else.
#include "codec.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace lathe::codec {

Listing list_raw(const Bytes& contents, const ReadOptions& options) {
    if (options.offset == 0 && contents.text().substr(0, 256).find("/data.pkl") != std::string_view::npos) {
        refuse("it is pickled, as torch.save writes, and could run code when loaded; save it as .safetensors");
    }
    if (!options.type) {
        refuse("a raw file does not say what it holds; give its type, and its shape unless it is one row");
    }
    if (options.offset > contents.size()) {
        refuse(fmt::format("the offset {} is past its {}", format_count(options.offset),
                           format_count(contents.size(), "byte")));
    }
    const Bytes stored = contents.slice(options.offset, contents.size() - options.offset);
    const std::size_t width = size_of(*options.type);
    if (!options.shape && stored.size() % width != 0) {
        refuse(fmt::format("it holds {}, which is no whole number of {} elements", format_count(stored.size(), "byte"),
                           to_string(*options.type)));
    }
    const TensorSpec spec{*options.type, options.shape.value_or(Shape{stored.size() / width})};
    if (spec.bytes() > stored.size()) {
        refuse_truncated(spec, spec.bytes(), stored.size());
    }
    if (spec.bytes() < stored.size()) {
        refuse(fmt::format("{} takes {}, but it holds {}; if the others are a header, use the read option offset={}",
                           to_string(spec), format_count(spec.bytes(), "byte"), format_count(stored.size()),
                           contents.size() - spec.bytes()));
    }
    const auto read = [spec, stored, width, swapped = options.big_endian] {
        return HostTensor(spec, !swapped ? stored : Bytes::build(stored.size(), [&](std::span<std::byte> to) {
                              std::copy_n(stored.data(), to.size(), to.data());
                              swap_bytes(to, width);
                          }));
    };
    return {{{.spec = spec}, read}};
}

} // namespace lathe::codec
