#include "npy_header.hpp"

#include "codec.hpp"

#include <lathe/base/text.hpp>
#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

namespace lathe {
namespace {

constexpr std::string_view magic = "\x93NUMPY";

using codec::refuse;

/// "f4", "u1".
std::string type_code(ElementType type) {
    return fmt::format("{}{}", to_string(type).front(), size_of(type));
}

/// `code` is a dtype without its byte order.
ElementType parse_type(std::string_view code) {
    for (const ElementType type : all_element_types()) {
        if (type != ElementType::bf16 && code == type_code(type)) {
            return type;
        }
    }
    switch (code.empty() ? '\0' : code.front()) {
    case 'O':
        refuse("it holds pickled Python objects, which can run code when loaded; save a numeric array instead");
    case 'S':
    case 'U':
        refuse("it holds text, not numbers");
    case 'M':
    case 'm':
        refuse("it holds dates or durations; save them with astype('int64')");
    case 'V':
        refuse("it holds raw bytes of no stated type, as bfloat16 arrays do; save it with astype('float32')");
    case 'f':
    case 'c':
        refuse("it holds another machine's extended-precision numbers; save it there with astype('float64')");
    default:
        refuse("its element type is not one of NumPy's numeric types");
    }
}

void set_type(NpyHeader& header, std::string_view code) {
    header.complex = code == "c8" || code == "c16" || code == "c32";
    if (header.complex) {
        code = code == "c8" ? "f4" : code == "c16" ? "f8" : "f16";
        header.spec.shape.push_back(2);
        header.note = codec::complex_note;
    } else if (code == "b1" || code == "?") {
        code = "u1";
        header.note = "stored as bool";
    }
    header.extended = code == "f16" && sizeof(long double) == 16;
    if (header.extended) {
        code = "f8";
        header.note += header.complex ? ", rounded from long double" : "rounded from long double";
    }
    header.spec.type = parse_type(code);
}

/// Reads the few Python literals that a header is made of.
class Literals {
public:
    explicit Literals(std::string_view text) : rest_(text) {}

    bool accept(std::string_view token) {
        rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
        return take_prefix(rest_, token);
    }

    void expect(std::string_view token) {
        if (!accept(token)) {
            damaged(fmt::format("'{}'", token));
        }
    }

    std::string_view string() {
        accept("u"); // Python 2's prefix.
        const char quote = accept("'") ? '\'' : accept("\"") ? '"' : '\0';
        const std::size_t end = rest_.find(quote);
        if (quote == '\0' || end == std::string_view::npos) {
            damaged("a quoted name");
        }
        const std::string_view text = rest_.substr(0, end);
        rest_.remove_prefix(end + 1);
        return text;
    }

    bool boolean() {
        const bool value = accept("True");
        if (!value && !accept("False")) {
            damaged("True or False");
        }
        return value;
    }

    Shape shape() {
        Shape extents;
        expect("(");
        items(")", [&] {
            if (extents.size() == max_rank) {
                refuse(fmt::format("it has more than {} dimensions", max_rank));
            }
            const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), extents.emplace_back());
            if (parsed.ec != std::errc()) {
                damaged("a dimension's size");
            }
            rest_.remove_prefix(static_cast<std::size_t>(parsed.ptr - rest_.data()));
            accept("L"); // Python 2's long.
        });
        return extents;
    }

    /// Calls `item` for each of a list's items, up to and including `close`. The last comma is optional.
    template <typename Item>
    void items(std::string_view close, const Item& item) {
        while (!accept(close)) {
            item();
            if (!accept(",")) {
                expect(close);
                return;
            }
        }
    }

    [[noreturn]] static void damaged(std::string_view expected) {
        refuse(fmt::format("its header is damaged: expected {}", expected));
    }

private:
    std::string_view rest_;
};

NpyHeader parse_dictionary(std::string_view text) {
    std::optional<std::string_view> descr;
    std::optional<bool> fortran_order;
    std::optional<Shape> shape;
    Literals literals(text);
    literals.expect("{");
    literals.items("}", [&] {
        const std::string_view key = literals.string();
        literals.expect(":");
        if (key == "descr") {
            if (literals.accept("[")) {
                refuse("it is a structured array; save each field as an array of its own");
            }
            descr = literals.string();
        } else if (key == "fortran_order") {
            fortran_order = literals.boolean();
        } else if (key == "shape") {
            shape = literals.shape();
        } else {
            Literals::damaged("no key but 'descr', 'fortran_order' and 'shape'");
        }
    });
    if (!descr || !fortran_order || !shape) {
        Literals::damaged(!descr ? "'descr'" : !shape ? "'shape'" : "'fortran_order'");
    }
    const bool has_order = descr->find_first_of("<>|=") == 0;
    NpyHeader header{.spec = {.shape = *shape}, .big_endian = descr->starts_with('>'), .fortran_order = *fortran_order};
    set_type(header, descr->substr(has_order ? 1 : 0));
    return header;
}

std::size_t dictionary_offset(std::string_view file) {
    return file[6] == 1 ? 10 : 12;
}

void require_header(std::string_view file, std::size_t bytes) {
    if (file.size() < bytes) {
        refuse("it is truncated: it ends inside its header");
    }
}

} // namespace

std::size_t npy_data_offset(std::string_view file) {
    if (file.starts_with("PK")) {
        refuse("it is a zip archive, as numpy.savez writes; name it .npz");
    }
    if (file.starts_with("\x80")) {
        refuse("it holds pickled Python objects, which can run code when loaded; save the array with numpy.save");
    }
    if (!magic.starts_with(file.substr(0, magic.size()))) {
        refuse("it is not a .npy file: it does not start with NumPy's signature");
    }
    const auto byte = [&](std::size_t offset) -> std::size_t { return static_cast<unsigned char>(file[offset]); };
    require_header(file, 8);
    if (byte(6) < 1 || byte(6) > 3) {
        refuse(fmt::format("it is in version {}.{} of the .npy format; versions 1 to 3 can be read", byte(6), byte(7)));
    }
    const std::size_t start = dictionary_offset(file);
    require_header(file, start);
    std::size_t length = 0;
    for (std::size_t offset = start; offset-- > 8;) {
        length = length << 8U | byte(offset);
    }
    if (length > max_npy_header_bytes) {
        refuse(fmt::format("its header claims {}; the limit is {}", format_bytes(length),
                           format_bytes(max_npy_header_bytes)));
    }
    return start + length;
}

NpyHeader parse_npy_header(std::string_view file) {
    const std::size_t end = npy_data_offset(file);
    require_header(file, end);
    NpyHeader header = parse_dictionary(file.substr(0, end).substr(dictionary_offset(file)));
    header.data_offset = end;
    return header;
}

std::string format_npy_header(const TensorSpec& spec) {
    std::string text = fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                                   size_of(spec.type) == 1 ? '|' : '<', type_code(spec.type),
                                   fmt::join(spec.shape, ", "), spec.shape.size() == 1 ? "," : "");
    // The elements start at a multiple of 64 bytes, after 10 bytes of preamble, this text and a newline.
    text.append(63 - (10 + text.size()) % 64, ' ').push_back('\n');
    const std::string preamble{'\1', '\0', static_cast<char>(text.size() & 0xFFU),
                               static_cast<char>(text.size() >> 8U)};
    return std::string(magic) + preamble + text;
}

} // namespace lathe
