// Reads a tensor file in the format that LATHE_FUZZ_FORMAT names: an extension, or "image". What is read must be as it
// was listed, and must survive being written again.
#include "fuzz.hpp"

#include <lathe/formats/codec.hpp>
#include <lathe/formats/tensor_file.hpp>

#include <algorithm>
#include <cmath>

namespace lathe::fuzz {
namespace {

/// Larger pictures only slow the search.
constexpr std::size_t most_bytes = std::size_t{1} << 20U;

/// A first line that starts with '@' holds options: "@type=f32&decimal=comma".
ReadOptions take_options(std::string_view& input) {
    ReadOptions options;
    if (!input.starts_with('@')) {
        return options;
    }
    std::string_view line = input.substr(1, input.find('\n') - 1);
    input.remove_prefix(std::min(input.size(), line.size() + 2));
    while (!line.empty()) {
        const std::string_view item = line.substr(0, line.find('&'));
        const std::string_view key = item.substr(0, item.find('='));
        const std::string_view value = item.substr(std::min(item.size(), key.size() + 1));
        if (key == "type") {
            options.type = parse_element_type(value);
        } else if (key == "shape") {
            options.shape = parse_shape(value);
        } else {
            options.set(key, value);
        }
        line.remove_prefix(std::min(line.size(), item.size() + 1));
    }
    return options;
}

/// An allocation of its own, so that the sanitizer sees a read past either end.
Bytes own_bytes(std::string_view text) {
    return Bytes::copy(std::as_bytes(std::span(text)));
}

void require_same(const HostTensor& tensor, const codec::Encoded& encoded, const std::string& name,
                  const ReadOptions& options = {}) {
    HostTensor again;
    require(accepted([&] {
                again = decode_tensor(own_bytes(encoded.head + std::string(encoded.body.text())), name, options);
            }),
            "a written file is read");
    require(again.size() == tensor.size(), "a written file keeps its size");
    for (std::size_t offset = 0; offset < tensor.size(); offset += 1 + offset / 64) {
        require(again.at(offset) == tensor.at(offset) || std::isnan(to_double(again.at(offset))),
                "a written file keeps its values");
    }
}

void write_again(const NamedTensor& named, const std::string& name) {
    const HostTensor& tensor = named.tensor;
    if (name == "a.csv") {
        require_same(tensor, codec::encode_table(tensor, ','), name, {.type = tensor.type()});
    } else if (name == "a.npz") {
        require_same(tensor, codec::encode_npz({&named, 1}), name);
    } else if (name == "a.safetensors") {
        require_same(tensor, codec::encode_safetensors({&named, 1}), name);
    } else if (name == "a.tif") {
        require_same(tensor, codec::encode_tiff({&named, 1}), name);
    } else {
        require_same(tensor, codec::encode_npy({&named, 1}), "a.npy");
    }
}

} // namespace

void try_input(std::string_view input) {
    static const std::string format = std::getenv("LATHE_FUZZ_FORMAT");
    const ReadOptions options = take_options(input);
    const char* const image = input.starts_with('\x89') ? "a.png" : input.starts_with('\xFF') ? "a.jpg" : "a.tif";
    const std::string name = format == "image" ? image : "a." + format;
    if (name == "a.csv" && input.size() % 2 == 1) {
        accepted([&] { static_cast<void>(parse_table(input, options)); });
    }
    const TensorFile file(own_bytes(input), name, options);
    for (std::size_t index = 0; index < file.entries().size(); ++index) {
        const TensorEntry& entry = file.entries()[index];
        if (!entry.problem.empty() || entry.spec.bytes() <= most_bytes) {
            accepted([&] {
                const HostTensor tensor = file.read(index);
                require(entry.problem.empty() && tensor.spec() == entry.spec, "a tensor is as it was listed");
                write_again({entry.name, tensor}, name);
            });
        }
    }
}

} // namespace lathe::fuzz
