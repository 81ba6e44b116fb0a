// Reads JPEG images, with the rows as they are stored.
#include "codec.hpp"

#include <fmt/core.h>

#include <array>
#include <csetjmp>
#include <cstdio>

// They need <cstdio> first, and each other in this order.
#include <jerror.h>
#include <jpeglib.h>

namespace lathe::codec {
namespace {

class JpegReader {
public:
    explicit JpegReader(std::span<const std::byte> file) : file_(file) {
        jpeg_.err = jpeg_std_error(&errors_);
        jpeg_.client_data = this;
        errors_.error_exit = on_error;
        errors_.emit_message = on_message;
        progress_.progress_monitor = on_progress;
    }
    ~JpegReader() { jpeg_destroy_decompress(&jpeg_); }
    JpegReader(const JpegReader&) = delete;
    JpegReader& operator=(const JpegReader&) = delete;

    TensorEntry read_header() {
        guarded([&] {
            jpeg_create_decompress(&jpeg_);
            jpeg_.progress = &progress_;
            jpeg_mem_src(&jpeg_, reinterpret_cast<const unsigned char*>(file_.data()), file_.size());
            jpeg_read_header(&jpeg_, TRUE);
            jpeg_calc_output_dimensions(&jpeg_);
        });
        Shape shape{jpeg_.output_height, jpeg_.output_width};
        require_pixels(shape[1], shape[0]);
        // Huffman coding spends at least one bit on each block of 64 pixels.
        if (jpeg_.arith_code == FALSE && shape[0] * shape[1] / DCTSIZE2 / 8 > file_.size()) {
            refuse_truncated_image(shape[1], shape[0], file_.size());
        }
        if (jpeg_.output_components > 1) {
            shape.push_back(static_cast<std::size_t>(jpeg_.output_components));
        }
        return {.spec = {ElementType::u8, shape},
                .note = jpeg_.out_color_space != JCS_CMYK ? ""
                        : jpeg_.saw_Adobe_marker ? "the channels are CMYK, inverted as Adobe stores them: 255 is no ink"
                                                 : "the channels are CMYK"};
    }

    void read_pixels(std::span<std::byte> pixels) {
        guarded([&] {
            jpeg_start_decompress(&jpeg_);
            const std::size_t row_bytes = pixels.size() / jpeg_.output_height;
            while (jpeg_.output_scanline < jpeg_.output_height) {
                auto* row = reinterpret_cast<JSAMPROW>(pixels.data() + jpeg_.output_scanline * row_bytes);
                jpeg_read_scanlines(&jpeg_, &row, 1);
            }
            jpeg_finish_decompress(&jpeg_);
        });
    }

private:
    /// libjpeg leaves `calls` by longjmp on an error, so they must hold nothing that has a destructor.
    template <typename Calls>
    void guarded(const Calls& calls) {
        if (setjmp(exit_) != 0) {
            refuse(errors_.msg_code == JWRN_JPEG_EOF ? "it is truncated"
                                                     : fmt::format("it cannot be read as JPEG: {}", message_.data()));
        }
        calls();
    }

    static void on_error(j_common_ptr jpeg) {
        auto& reader = *static_cast<JpegReader*>(jpeg->client_data);
        jpeg->err->format_message(jpeg, reader.message_.data());
        std::longjmp(reader.exit_, 1);
    }

    /// After most warnings, libjpeg would make up the pixels that it lacks.
    static void on_message(j_common_ptr jpeg, int level) {
        const int code = jpeg->err->msg_code;
        if (level < 0 && code != JWRN_EXTRANEOUS_DATA && code != JWRN_JFIF_MAJOR && code != JWRN_NOT_SEQUENTIAL) {
            on_error(jpeg);
        }
    }

    /// Each scan passes over the whole picture, however few bytes it has.
    static void on_progress(j_common_ptr jpeg) {
        constexpr int max_scans = 100;
        auto& reader = *static_cast<JpegReader*>(jpeg->client_data);
        if (reader.jpeg_.input_scan_number > max_scans) {
            std::snprintf(reader.message_.data(), reader.message_.size(), "it has more than %d scans", max_scans);
            std::longjmp(reader.exit_, 1);
        }
    }

    std::span<const std::byte> file_;
    jpeg_decompress_struct jpeg_{};
    jpeg_error_mgr errors_{};
    jpeg_progress_mgr progress_{};
    std::jmp_buf exit_{};
    std::array<char, JMSG_LENGTH_MAX> message_{};
};

} // namespace

Listing list_jpeg(const Bytes& contents, const ReadOptions& /*options*/) {
    if (!std::string_view("\xFF\xD8").starts_with(contents.text().substr(0, 2))) {
        refuse("it is not a JPEG file: it does not start with JPEG's signature");
    }
    const auto read = [contents] {
        JpegReader reader(contents.view());
        const TensorSpec spec = reader.read_header().spec;
        return HostTensor(spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> to) { reader.read_pixels(to); }));
    };
    return {{JpegReader(contents.view()).read_header(), read}};
}

} // namespace lathe::codec
