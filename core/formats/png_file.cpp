// Reads and writes PNG images. The samples are as stored, with no gamma correction.
#include "codec.hpp"

#include <fmt/core.h>

#include <png.h>

#include <array>
#include <cstdio>
#include <cstring>

namespace lathe::codec {
namespace {

/// libpng's error pointer leads here.
using Message = std::array<char, 256>;

constexpr std::array<png_byte, 5> animation_chunk{"acTL"};

void on_error(png_structp png, png_const_charp message) {
    auto& kept = *static_cast<Message*>(png_get_error_ptr(png));
    std::snprintf(kept.data(), kept.size(), "%s", message);
    png_longjmp(png, 1);
}

void on_warning(png_structp /*png*/, png_const_charp /*message*/) {}

class PngReader {
public:
    explicit PngReader(std::span<const std::byte> file)
        : file_bytes_(file.size()), rest_(file),
          png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, &message_, on_error, on_warning)),
          info_(png_create_info_struct(png_)) {
        if (info_ == nullptr) {
            png_destroy_read_struct(&png_, nullptr, nullptr);
            throw std::bad_alloc();
        }
        png_set_read_fn(png_, this, on_read);
    }
    ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }
    PngReader(const PngReader&) = delete;
    PngReader& operator=(const PngReader&) = delete;

    TensorSpec read_header() {
        guarded([&] {
            png_set_user_limits(png_, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
            // Skips text and colour profiles, which are not used and may be compressed to any size.
            png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_NEVER, nullptr, -1);
            png_set_keep_unknown_chunks(png_, PNG_HANDLE_CHUNK_ALWAYS, animation_chunk.data(), 1);
            png_read_info(png_, info_);
        });
        Shape shape{png_get_image_height(png_, info_), png_get_image_width(png_, info_)};
        require_pixels(shape[1], shape[0]);
        if (png_get_rowbytes(png_, info_) * shape[0] / max_deflate_ratio > file_bytes_) {
            refuse_truncated_image(shape[1], shape[0], file_bytes_);
        }
        guarded([&] {
            if (png_get_color_type(png_, info_) == PNG_COLOR_TYPE_PALETTE) {
                png_set_palette_to_rgb(png_);
            } else if (png_get_bit_depth(png_, info_) < 8) {
                png_set_expand_gray_1_2_4_to_8(png_);
            }
            png_set_swap(png_);
            passes_ = png_set_interlace_handling(png_);
            png_read_update_info(png_, info_);
        });
        if (const std::size_t channels = png_get_channels(png_, info_); channels > 1) {
            shape.push_back(channels);
        }
        return {png_get_bit_depth(png_, info_) == 16 ? ElementType::u16 : ElementType::u8, shape};
    }

    /// Known once the header is read. The chunk that announces an animation is the only one kept.
    [[nodiscard]] bool is_animated() const {
        png_unknown_chunkp chunks = nullptr;
        return png_get_unknown_chunks(png_, info_, &chunks) > 0;
    }

    void read_pixels(std::span<std::byte> pixels) {
        guarded([&] {
            const std::size_t row_bytes = png_get_rowbytes(png_, info_);
            for (int pass = 0; pass < passes_; ++pass) {
                for (std::size_t offset = 0; offset < pixels.size(); offset += row_bytes) {
                    png_read_row(png_, reinterpret_cast<png_bytep>(pixels.data() + offset), nullptr);
                }
            }
            png_read_end(png_, nullptr);
        });
    }

private:
    /// libpng leaves `calls` by longjmp on an error, so they must hold nothing that has a destructor.
    template <typename Calls>
    void guarded(const Calls& calls) {
        if (setjmp(png_jmpbuf(png_)) != 0) {
            refuse(fmt::format("it is a damaged PNG file: {}", message_.data()));
        }
        calls();
    }

    static void on_read(png_structp png, png_bytep to, std::size_t bytes) {
        auto& rest = static_cast<PngReader*>(png_get_io_ptr(png))->rest_;
        if (rest.size() < bytes) {
            png_error(png, "it is truncated");
        }
        std::memcpy(to, rest.data(), bytes);
        rest = rest.subspan(bytes);
    }

    std::size_t file_bytes_;
    std::span<const std::byte> rest_;
    Message message_{};
    png_structp png_;
    png_infop info_;
    int passes_ = 1;
};

HostTensor read_png(const Bytes& contents) {
    PngReader reader(contents.view());
    const TensorSpec spec = reader.read_header();
    return {spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> to) { reader.read_pixels(to); })};
}

/// As u8 if that loses nothing, else as u16.
HostTensor whole_samples(const HostTensor& tensor) {
    if (tensor.type() == ElementType::u16) {
        return tensor;
    }
    if (const auto offset = first_misfit(tensor, ElementType::u16)) {
        refuse(fmt::format("PNG holds whole numbers from 0 to 65,535, and the tensor has {} at {}; TIFF holds any",
                           format_scalar(tensor.at(*offset), tensor.type()),
                           to_string(unravel(*offset, tensor.shape()))));
    }
    return tensor.converted(first_misfit(tensor, ElementType::u8) ? ElementType::u16 : ElementType::u8);
}

/// False after an error. It holds nothing that has a destructor, since libpng leaves by longjmp.
bool write_rows(png_structp png, png_infop info, const ImageSize& size, const HostTensor& samples) {
    constexpr std::array colours{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GRAY_ALPHA, PNG_COLOR_TYPE_RGB,
                                 PNG_COLOR_TYPE_RGBA};
    if (setjmp(png_jmpbuf(png)) != 0) {
        return false;
    }
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_IHDR(png, info, size.width, size.height, samples.type() == ElementType::u8 ? 8 : 16,
                 colours[size.channels - 1], PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_write_info(png, info);
    png_set_swap(png);
    const std::size_t row_bytes = samples.bytes().size() / size.height;
    for (std::size_t row = 0; row < size.height; ++row) {
        png_write_row(png, reinterpret_cast<png_const_bytep>(samples.bytes().data() + row * row_bytes));
    }
    png_write_end(png, nullptr);
    return true;
}

} // namespace

Listing list_png(const Bytes& contents, const ReadOptions& /*options*/) {
    if (png_sig_cmp(reinterpret_cast<png_const_bytep>(contents.data()), 0, contents.size()) != 0) {
        refuse("it is not a PNG file: it does not start with PNG's signature");
    }
    PngReader reader(contents.view());
    const TensorSpec spec = reader.read_header();
    return {{{.spec = spec, .note = reader.is_animated() ? "the first picture of an animation" : ""},
             [contents] { return read_png(contents); }}};
}

Encoded encode_png(std::span<const NamedTensor> tensors) {
    const ImageSize size = image_size(tensors[0].tensor.shape());
    const HostTensor samples = whole_samples(tensors[0].tensor);
    Encoded file;
    Message message{};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &message, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp from, png_bytep bytes, std::size_t count) {
        static_cast<std::string*>(png_get_io_ptr(from))->append(reinterpret_cast<const char*>(bytes), count);
    };
    png_set_write_fn(png, &file.head, append, [](png_structp /*png*/) {});
    const bool written = info != nullptr && write_rows(png, info, size, samples);
    png_destroy_write_struct(&png, &info);
    if (!written) {
        refuse(fmt::format("libpng failed: {}", message.data()));
    }
    return file;
}

} // namespace lathe::codec
