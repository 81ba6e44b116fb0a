// Reads and writes .safetensors files: the length of a JSON header, the header, and then the tensors' bytes.
#include "codec.hpp"

#include <lathe/base/units.hpp>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

namespace lathe::codec {
namespace {

using Json = nlohmann::json;

constexpr std::size_t length_bytes = 8;
constexpr std::size_t max_header_bytes = 100'000'000;
constexpr std::string_view metadata_key = "__metadata__";

/// "F32", "BF16", "U8".
std::string type_name(ElementType type) {
    std::string name(to_string(type));
    for (char& c : name) {
        c = c >= 'a' ? static_cast<char>(c - 'a' + 'A') : c;
    }
    return name;
}

/// A floating type of 8 bits. f32 holds all their values.
struct Float8 {
    enum class Specials : std::uint8_t { ieee, all_ones_is_nan, minus_zero_is_nan };
    std::string_view name;
    int mantissa_bits;
    int bias;
    Specials specials;

    [[nodiscard]] float value(unsigned byte) const {
        constexpr float nan = std::numeric_limits<float>::quiet_NaN();
        if (mantissa_bits == 0) { // An exponent alone, with no sign and no zero.
            return byte == 0xFF ? nan : std::ldexp(1.0F, static_cast<int>(byte) - bias);
        }
        const int one = 1 << mantissa_bits;
        const int magnitude = static_cast<int>(byte & 0x7FU);
        const int exponent = magnitude / one;
        const int mantissa = magnitude % one;
        float result = std::ldexp(static_cast<float>(mantissa + (exponent > 0 ? one : 0)),
                                  std::max(exponent, 1) - bias - mantissa_bits);
        if (specials == Specials::ieee && exponent == 0x7F / one) {
            if (mantissa != 0) {
                return nan;
            }
            result = std::numeric_limits<float>::infinity();
        } else if (specials == Specials::minus_zero_is_nan ? byte == 0x80 : magnitude == 0x7F) {
            return nan;
        }
        return byte >= 0x80 ? -result : result;
    }

    [[nodiscard]] HostTensor widened(const Shape& shape, const Bytes& stored) const {
        std::array<float, 256> values{};
        for (unsigned byte = 0; byte < values.size(); ++byte) {
            values[byte] = value(byte);
        }
        return HostTensor::build<float>(shape, [&](std::span<float> to) {
            std::transform(stored.data(), stored.data() + stored.size(), to.begin(),
                           [&](std::byte byte) { return values[std::to_integer<std::size_t>(byte)]; });
        });
    }
};

constexpr std::array float8_types{
    Float8{"F8_E4M3", 3, 7, Float8::Specials::all_ones_is_nan},
    Float8{"F8_E5M2", 2, 15, Float8::Specials::ieee},
    Float8{"F8_E4M3FNUZ", 3, 8, Float8::Specials::minus_zero_is_nan},
    Float8{"F8_E5M2FNUZ", 2, 16, Float8::Specials::minus_zero_is_nan},
    Float8{"F8_E8M0", 0, 127, Float8::Specials::all_ones_is_nan},
};

struct Description {
    std::string name;
    std::optional<std::string> type;
    std::optional<Shape> shape;
    std::optional<Shape> range;
};

/// Takes the header apart as it is parsed, which keeps the tensors' order and refuses deep nesting at once.
class HeaderReader final : public nlohmann::json_sax<Json> {
public:
    std::vector<Description> tensors;

    bool null() override { return ignored(); }
    bool boolean(bool /*value*/) override { return ignored(); }
    bool number_integer(number_integer_t /*value*/) override { return ignored(); }
    bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return ignored(); }
    bool binary(binary_t& /*value*/) override { return ignored(); }

    bool number_unsigned(number_unsigned_t value) override {
        if (list_ == nullptr) {
            return ignored();
        }
        if (list_->size() == max_rank) {
            refuse(fmt::format("{} has more than {} dimensions", shown(tensors.back().name), max_rank));
        }
        list_->push_back(value);
        return true;
    }

    bool string(string_t& value) override {
        if (depth_ != 2 || field_ != "dtype") {
            return ignored();
        }
        tensors.back().type = value;
        return true;
    }

    bool key(string_t& value) override {
        if (depth_ == 1) {
            in_metadata_ = value == metadata_key;
            field_.clear();
            if (tensors.size() == max_tensors) {
                refuse(fmt::format("it has more than {} tensors", format_count(max_tensors)));
            }
            if (!in_metadata_) {
                tensors.push_back({value});
            }
        } else if (depth_ == 2 && !in_metadata_) {
            field_ = value;
        }
        return true;
    }

    bool start_object(std::size_t /*size*/) override { return (depth_ < 2 || ignored()) && descend(); }
    bool end_object() override { return end_array(); }

    bool start_array(std::size_t /*size*/) override {
        if (depth_ == 2 && (field_ == "shape" || field_ == "data_offsets")) {
            list_ = &(field_ == "shape" ? tensors.back().shape : tensors.back().range).emplace();
            return descend();
        }
        return ignored() && descend();
    }

    bool end_array() override {
        list_ = nullptr;
        --depth_;
        return true;
    }

    bool parse_error(std::size_t position, const std::string& /*token*/, const Json::exception& /*error*/) override {
        refuse(fmt::format("its header is damaged: it is not JSON at byte {}", format_count(length_bytes + position)));
    }

private:
    /// Refuses a value that stands where another kind is needed.
    [[nodiscard]] bool ignored() const {
        if (!tensors.empty() && !in_metadata_ &&
            (depth_ == 1 || field_ == "dtype" || field_ == "shape" || field_ == "data_offsets")) {
            refuse(fmt::format("its header is damaged: {} has no valid {}", shown(tensors.back().name),
                               depth_ == 1 ? "description" : field_));
        }
        return true;
    }

    bool descend() {
        constexpr int max_depth = 16;
        if (++depth_ > max_depth) {
            refuse(fmt::format("its header nests more than {} deep", max_depth));
        }
        return true;
    }

    int depth_ = 0;
    bool in_metadata_ = false;
    std::string field_;
    Shape* list_ = nullptr;
};

/// The tensors must follow each other with no gap and no overlap, to the end of the file.
void require_layout(const std::vector<Description>& tensors, std::size_t data_bytes) {
    std::vector<const Description*> order;
    order.reserve(tensors.size());
    for (const Description& tensor : tensors) {
        if (!tensor.type || !tensor.shape || !tensor.range || tensor.range->size() != 2 ||
            tensor.range->front() > tensor.range->back()) {
            refuse(fmt::format("its header is damaged: {} has no valid {}", shown(tensor.name),
                               !tensor.type    ? "dtype"
                               : !tensor.shape ? "shape"
                                               : "data_offsets"));
        }
        order.push_back(&tensor);
    }
    std::sort(order.begin(), order.end(), [](const auto* a, const auto* b) { return *a->range < *b->range; });
    std::size_t end = 0;
    for (const Description* tensor : order) {
        if (tensor->range->front() != end) {
            refuse(fmt::format("its header is damaged: {} {}", shown(tensor->name),
                               tensor->range->front() < end ? "overlaps another tensor"
                                                            : "follows bytes that belong to no tensor"));
        }
        end = tensor->range->back();
        if (end > data_bytes) {
            refuse(fmt::format("it is truncated: {} ends at byte {} of the data, and it holds {}", shown(tensor->name),
                               format_count(end), format_count(data_bytes)));
        }
    }
    if (end != data_bytes) {
        refuse(fmt::format("it ends with {} that no tensor has", format_count(data_bytes - end, "byte")));
    }
}

StoredTensor stored_tensor(const Description& tensor, const Bytes& data) {
    const Bytes stored = data.slice(tensor.range->front(), tensor.range->back() - tensor.range->front());
    TensorEntry entry{.name = tensor.name, .spec = {ElementType::f32, *tensor.shape}};
    const std::string& type = *tensor.type;
    const auto* const float8 =
        std::find_if(float8_types.begin(), float8_types.end(), [&](const Float8& known) { return known.name == type; });
    const auto plain = std::find_if(all_element_types().begin(), all_element_types().end(),
                                    [&](ElementType known) { return type_name(known) == type; });
    if (plain != all_element_types().end()) {
        entry.spec.type = *plain;
    } else if (type == "BOOL") {
        entry.spec.type = ElementType::u8;
        entry.note = "stored as bool";
    } else if (type == "C64") {
        entry.spec.shape.push_back(2);
        entry.note = complex_note;
    } else if (float8 != float8_types.end()) {
        entry.note = "stored as " + type;
    } else {
        entry.problem = fmt::format("its type {} cannot be read", shown(type));
        return {entry, {}};
    }
    const bool narrow = float8 != float8_types.end();
    if (const std::size_t needed = narrow ? entry.spec.size() : entry.spec.bytes(); needed != stored.size()) {
        refuse(fmt::format("its header is damaged: {} is {}{}, which takes {}, but it is given {}", shown(tensor.name),
                           type, to_string(*tensor.shape), format_count(needed, "byte"), format_count(stored.size())));
    }
    return {entry, [spec = entry.spec, stored, narrow, float8] {
                return narrow ? float8->widened(spec.shape, stored) : HostTensor(spec, stored);
            }};
}

std::string json_name(const std::string& name) {
    try {
        if (name != metadata_key) {
            return Json(name).dump();
        }
    } catch (const Json::exception&) {
        refuse(fmt::format("the name {} is not UTF-8", shown(name)));
    }
    refuse(fmt::format("the name {} is reserved", shown(name)));
}

} // namespace

Listing list_safetensors(const Bytes& contents, const ReadOptions& /*options*/) {
    if (contents.size() <= length_bytes) {
        refuse("it is truncated: it ends inside its header");
    }
    const std::string_view rest = contents.text().substr(length_bytes);
    if (rest.front() != '{') {
        refuse(contents.text().starts_with("PK") || contents.text().starts_with("\x80")
                   ? "it is not a .safetensors file: it looks pickled, as torch.save writes, and could run code when "
                     "loaded"
                   : "it is not a .safetensors file: it has no JSON header");
    }
    std::uint64_t length = 0;
    std::memcpy(&length, contents.data(), length_bytes);
    if (length > rest.size()) {
        refuse(fmt::format("it is truncated: its header takes {}, and it holds {}", format_count(length, "byte"),
                           format_count(rest.size())));
    }
    if (length > max_header_bytes) {
        refuse(fmt::format("its header has {}; the limit is {}", format_count(length, "byte"),
                           format_count(max_header_bytes)));
    }
    HeaderReader header;
    Json::sax_parse(rest.data(), rest.data() + length, &header);
    const Bytes data = contents.slice(length_bytes + length, rest.size() - length);
    require_layout(header.tensors, data.size());
    Listing listing;
    listing.reserve(header.tensors.size());
    for (const Description& tensor : header.tensors) {
        listing.push_back(stored_tensor(tensor, data));
    }
    return listing;
}

Encoded encode_safetensors(std::span<const NamedTensor> tensors) {
    // With the widest elements first, every tensor is aligned, and so can be mapped.
    Shape offsets(tensors.size());
    std::size_t total = 0;
    for (std::size_t width = sizeof(double); width > 0; width /= 2) {
        for (std::size_t index = 0; index < tensors.size(); ++index) {
            if (const HostTensor& tensor = tensors[index].tensor; size_of(tensor.type()) == width) {
                offsets[index] = std::exchange(total, total + tensor.bytes().size());
            }
        }
    }
    std::string header = "{";
    for (std::size_t index = 0; index < tensors.size(); ++index) {
        const HostTensor& tensor = tensors[index].tensor;
        header += fmt::format(R"({}{}:{{"dtype":"{}","shape":[{}],"data_offsets":[{},{}]}})", index == 0 ? "" : ",",
                              json_name(tensors[index].name), type_name(tensor.type()), fmt::join(tensor.shape(), ","),
                              offsets[index], offsets[index] + tensor.bytes().size());
    }
    header += '}';
    header.append((length_bytes - header.size() % length_bytes) % length_bytes, ' ');
    const std::uint64_t length = header.size();
    header.insert(0, reinterpret_cast<const char*>(&length), length_bytes);
    if (tensors.size() == 1) {
        return {header, tensors[0].tensor.bytes()};
    }
    return {header, Bytes::build(total, [&](std::span<std::byte> to) {
                for (std::size_t index = 0; index < tensors.size(); ++index) {
                    const Bytes& bytes = tensors[index].tensor.bytes();
                    std::copy_n(bytes.data(), bytes.size(), to.data() + offsets[index]);
                }
            })};
}

} // namespace lathe::codec
