// Reads and writes TIFF images, whose samples may have any element type.
#include "codec.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <tiffio.h>

#include <algorithm>
#include <array>
#include <cstring>

namespace lathe::codec {
namespace {

constexpr std::size_t max_pages = 65535;
/// Of the codings that libtiff has, Zstandard packs a blank picture the tightest.
constexpr std::size_t max_packing_ratio = 32768;

std::uint16_t sample_format(ElementType type) {
    return is_floating(type) ? SAMPLEFORMAT_IEEEFP : type < ElementType::u8 ? SAMPLEFORMAT_INT : SAMPLEFORMAT_UINT;
}

/// A TIFF file in memory.
class Tiff {
public:
    explicit Tiff(std::string_view contents) : contents_(contents) { open("r"); }
    Tiff(std::string& target, bool big) : target_(&target) { open(big ? "w8" : "w"); }
    ~Tiff() { TIFFCleanup(tiff_); }
    Tiff(const Tiff&) = delete;
    Tiff& operator=(const Tiff&) = delete;

    [[nodiscard]] TIFF* get() const { return tiff_; }
    [[nodiscard]] std::size_t size() const { return contents_.size(); }

    template <typename T>
    [[nodiscard]] T field(std::uint32_t tag) const {
        T value{};
        TIFFGetFieldDefaulted(tiff_, tag, &value);
        return value;
    }

    void require(bool done) const {
        if (!done) {
            refuse(target_ != nullptr ? fmt::format("libtiff failed: {}", message_.data())
                   : ran_out_         ? "it is truncated"
                                      : fmt::format("it is a damaged TIFF file: {}", message_.data()));
        }
    }

    /// False after the last.
    bool next_page() {
        if (TIFFLastDirectory(tiff_) != 0) {
            require(!ran_out_);
            return false;
        }
        require(TIFFReadDirectory(tiff_) != 0);
        return true;
    }

private:
    void open(const char* mode) {
        TIFFOpenOptions* const options = TIFFOpenOptionsAlloc();
        TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, this);
        TIFFOpenOptionsSetWarningHandlerExtR(
            options, [](TIFF*, void*, const char*, const char*, va_list) { return 1; }, nullptr);
        TIFFOpenOptionsSetMaxSingleMemAlloc(options, tmsize_t{1} << 31U);
        tiff_ = TIFFClientOpenExt(
            "", mode, this, on_read, on_write, on_seek, [](thandle_t) { return 0; },
            [](thandle_t handle) -> toff_t { return static_cast<Tiff*>(handle)->size(); }, nullptr, nullptr, options);
        TIFFOpenOptionsFree(options);
        require(tiff_ != nullptr);
    }

    static int on_error(TIFF* /*tiff*/, void* handle, const char* /*module*/, const char* format, va_list values) {
        auto& kept = static_cast<Tiff*>(handle)->message_;
        std::vsnprintf(kept.data(), kept.size(), format, values);
        return 1;
    }

    static tmsize_t on_read(thandle_t handle, void* to, tmsize_t wanted) {
        Tiff& file = *static_cast<Tiff*>(handle);
        const std::size_t count = file.contents_.copy(static_cast<char*>(to), static_cast<std::size_t>(wanted),
                                                      std::min(file.position_, file.size()));
        file.position_ += count;
        file.ran_out_ = file.ran_out_ || count < static_cast<std::size_t>(wanted);
        return static_cast<tmsize_t>(count);
    }

    static tmsize_t on_write(thandle_t handle, void* from, tmsize_t count) {
        Tiff& file = *static_cast<Tiff*>(handle);
        if (file.target_ == nullptr) {
            return -1;
        }
        file.target_->resize(std::max(file.size(), file.position_ + count));
        std::copy_n(static_cast<const char*>(from), count, file.target_->data() + file.position_);
        file.position_ += count;
        file.contents_ = *file.target_;
        return count;
    }

    static toff_t on_seek(thandle_t handle, toff_t offset, int whence) {
        Tiff& file = *static_cast<Tiff*>(handle);
        return file.position_ = offset + (whence == SEEK_CUR ? file.position_ : whence == SEEK_END ? file.size() : 0);
    }

    std::string_view contents_;
    std::string* target_ = nullptr;
    std::size_t position_ = 0;
    bool ran_out_ = false;
    std::array<char, 256> message_{"its layout is not valid"};
    TIFF* tiff_ = nullptr;
};

/// The page that a file is at. It is stored in blocks: strips or tiles, of all channels or of one each.
class Page {
public:
    explicit Page(const Tiff& file)
        : file_(file), tiled_(TIFFIsTiled(file.get()) != 0), width_(file.field<std::uint32_t>(TIFFTAG_IMAGEWIDTH)),
          height_(file.field<std::uint32_t>(TIFFTAG_IMAGELENGTH)),
          channels_(file.field<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)),
          planes_(file.field<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? channels_ : 1),
          block_width_(tiled_ ? file.field<std::uint32_t>(TIFFTAG_TILEWIDTH) : width_),
          block_height_(tiled_ ? file.field<std::uint32_t>(TIFFTAG_TILELENGTH)
                               : std::min<std::size_t>(height_, file.field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP))) {
        require_pixels(width_, height_);
        require_pixels(block_width_, block_height_);
        file.require(channels_ > 0);
        entry_.spec = {element_type(), channels_ > 1 ? Shape{height_, width_, channels_} : Shape{height_, width_}};
        const auto coding = file.field<std::uint16_t>(TIFFTAG_COMPRESSION);
        const auto colours = file.field<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
        if (colours == PHOTOMETRIC_YCBCR && coding == COMPRESSION_JPEG) {
            TIFFSetField(file.get(), TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
        } else if (colours == PHOTOMETRIC_YCBCR) {
            refuse("its colours are YCbCr; save it as RGB");
        }
        entry_.note = colours == PHOTOMETRIC_PALETTE      ? "the values are indices into a palette"
                      : colours == PHOTOMETRIC_MINISWHITE ? "0 is white"
                                                          : "";
        least_bytes_ =
            std::max(entry_.spec.bytes(), block_bytes()) / (coding == COMPRESSION_NONE ? 1 : max_packing_ratio);
        require_room(0);
    }

    [[nodiscard]] const TensorEntry& entry() const { return entry_; }

    /// The bytes that this page and those before it take at least.
    std::size_t require_room(std::size_t before) const {
        if (before + least_bytes_ > file_.size()) {
            refuse_truncated_image(width_, height_, file_.size());
        }
        return before + least_bytes_;
    }

    void read(std::byte* to) const {
        std::vector<std::byte> block(block_bytes());
        std::uint32_t index = 0;
        for (std::size_t plane = 0; plane < planes_; ++plane) {
            for (std::size_t top = 0; top < height_; top += block_height_) {
                const std::size_t rows = std::min(block_height_, height_ - top);
                const auto wanted = static_cast<tmsize_t>(tiled_ ? block.size() : block.size() / block_height_ * rows);
                for (std::size_t left = 0; left < width_; left += block_width_) {
                    file_.require((tiled_ ? TIFFReadEncodedTile : TIFFReadEncodedStrip)(
                                      file_.get(), index++, block.data(), wanted) == wanted);
                    place(block.data(), rows, std::min(block_width_, width_ - left),
                          to + ((top * width_ + left) * planes_ + plane) * cell_bytes());
                }
            }
        }
    }

private:
    [[nodiscard]] ElementType element_type() const {
        const auto bits = file_.field<std::uint16_t>(TIFFTAG_BITSPERSAMPLE);
        const auto format = file_.field<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
        for (const ElementType type : all_element_types()) {
            if (size_of(type) * 8 == bits && sample_format(type) == format) {
                return type;
            }
        }
        refuse(fmt::format(
            "its samples have {} in format {}; integers and real numbers of 8, 16, 32 or 64 bits can be read",
            format_count(bits, "bit"), format));
    }

    /// What a block holds of one pixel.
    [[nodiscard]] std::size_t cell_bytes() const { return size_of(entry_.spec.type) * channels_ / planes_; }
    [[nodiscard]] std::size_t block_bytes() const { return block_width_ * block_height_ * cell_bytes(); }

    void place(const std::byte* block, std::size_t rows, std::size_t columns, std::byte* corner) const {
        const std::size_t cell = cell_bytes();
        const std::size_t run = planes_ == 1 ? columns : 1;
        for (std::size_t row = 0; row < rows; ++row) {
            for (std::size_t column = 0; column < columns; column += run) {
                std::memcpy(corner + (row * width_ + column) * planes_ * cell,
                            block + (row * block_width_ + column) * cell, run * cell);
            }
        }
    }

    const Tiff& file_;
    bool tiled_;
    std::size_t width_;
    std::size_t height_;
    std::size_t channels_;
    std::size_t planes_;
    std::size_t block_width_;
    std::size_t block_height_;
    std::size_t least_bytes_ = 0;
    TensorEntry entry_;
};

/// Calls `visit(page)` for each one that is no thumbnail.
template <typename Visit>
void for_pages(const Bytes& contents, const Visit& visit) {
    Tiff file(contents.text());
    std::size_t count = 0;
    std::size_t taken = 0;
    do {
        if (++count > max_pages) {
            refuse(fmt::format("it has more than {} pages", format_count(max_pages)));
        }
        if ((file.field<std::uint32_t>(TIFFTAG_SUBFILETYPE) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK)) == 0) {
            const Page page(file);
            taken = page.require_room(taken);
            visit(page);
        }
    } while (file.next_page());
}

} // namespace

Listing list_tiff(const Bytes& contents, const ReadOptions& /*options*/) {
    if (const std::string_view start = contents.text().substr(0, 2);
        !std::string_view("II").starts_with(start) && !std::string_view("MM").starts_with(start)) {
        refuse("it is not a TIFF file: it does not start with TIFF's signature");
    }
    TensorEntry entry;
    std::size_t pages = 0;
    for_pages(contents, [&](const Page& page) {
        if (++pages > 1 && page.entry().spec != entry.spec) {
            refuse(fmt::format("page {} is {}, but page 1 is {}; save them as separate files", pages,
                               to_string(page.entry().spec), to_string(entry.spec)));
        }
        entry = page.entry();
    });
    if (pages == 0) {
        refuse("it holds only thumbnails");
    }
    const TensorSpec each = entry.spec;
    if (pages > 1) {
        entry.spec.shape.insert(entry.spec.shape.begin(), pages);
    }
    const auto read = [contents, each, spec = entry.spec] {
        return HostTensor(spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> to) {
                              for_pages(contents, [&](const Page& page) {
                                  if (to.empty() || page.entry().spec != each) {
                                      refuse("it changed while it was open");
                                  }
                                  page.read(to.data());
                                  to = to.subspan(each.bytes());
                              });
                          }));
    };
    return {{entry, read}};
}

Encoded encode_tiff(std::span<const NamedTensor> tensors) {
    const HostTensor samples = without_bf16(tensors[0].tensor);
    // A first dimension counts pages, unless the three can be those of one image.
    Shape shape = samples.shape();
    std::size_t pages = 1;
    if ((shape.size() == 4 || (shape.size() == 3 && shape[2] > 4)) && shape[0] > 0 && shape[0] <= max_pages) {
        pages = shape[0];
        shape.erase(shape.begin());
    }
    const ImageSize size = image_size(shape);
    const std::size_t page_bytes = samples.bytes().size() / pages;
    Encoded encoded;
    const Tiff file(encoded.head, samples.bytes().size() > INT32_MAX);
    for (std::size_t page = 0; page < pages; ++page) {
        const auto set = [&](std::uint32_t tag, auto... values) {
            file.require(TIFFSetField(file.get(), tag, values...) != 0);
        };
        set(TIFFTAG_IMAGEWIDTH, size.width);
        set(TIFFTAG_IMAGELENGTH, size.height);
        set(TIFFTAG_ROWSPERSTRIP, size.height);
        set(TIFFTAG_SAMPLESPERPIXEL, size.channels);
        set(TIFFTAG_BITSPERSAMPLE, static_cast<int>(size_of(samples.type()) * 8));
        set(TIFFTAG_SAMPLEFORMAT, sample_format(samples.type()));
        set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
        set(TIFFTAG_PHOTOMETRIC, size.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
        if (const std::uint16_t alpha = EXTRASAMPLE_UNASSALPHA; size.channels % 2 == 0) {
            set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
        }
        auto* const bytes = const_cast<std::byte*>(samples.bytes().data() + page * page_bytes);
        file.require(TIFFWriteRawStrip(file.get(), 0, bytes, static_cast<tmsize_t>(page_bytes)) >= 0);
        file.require(TIFFWriteDirectory(file.get()) != 0);
    }
    return encoded;
}

} // namespace lathe::codec
