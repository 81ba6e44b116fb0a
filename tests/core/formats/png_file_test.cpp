#include "support/errors.hpp"

#include <lathe/formats/tensor_file.hpp>

#include <png.h>
#include <zlib.h>

#include <array>

namespace lathe {
namespace {

using namespace std::string_literals;

struct Picture {
    unsigned width;
    std::vector<std::string> rows; ///< As the file packs them.
    int colour = PNG_COLOR_TYPE_GRAY;
    int depth = 8;
    int interlace = PNG_INTERLACE_NONE;
};

/// Declares an unusual gamma, which a reader must not apply.
std::string encode(Picture picture) {
    std::string file;
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    const auto append = [](png_structp from, png_bytep bytes, std::size_t size) {
        static_cast<std::string*>(png_get_io_ptr(from))->append(bytes, bytes + size);
    };
    png_set_write_fn(png, &file, append, [](png_structp) {});
    png_set_IHDR(png, info, picture.width, static_cast<unsigned>(picture.rows.size()), picture.depth, picture.colour,
                 picture.interlace, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_set_gAMA(png, info, 1.7);
    const std::array<png_color, 2> palette{{{1, 2, 3}, {40, 50, 60}}};
    if (picture.colour == PNG_COLOR_TYPE_PALETTE) {
        png_set_PLTE(png, info, palette.data(), palette.size());
    }
    std::vector<png_bytep> rows;
    for (std::string& row : picture.rows) {
        rows.push_back(reinterpret_cast<png_bytep>(row.data()));
    }
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, PNG_TRANSFORM_IDENTITY, nullptr);
    png_destroy_write_struct(&png, &info);
    return file;
}

HostTensor decode_picture(const std::string& file) {
    return decode_tensor(Bytes(file), "x.png");
}

void expect_tensor(const Picture& picture, std::string_view spec, const std::vector<double>& expected) {
    const HostTensor tensor = decode_picture(encode(picture));
    std::vector<double> values(tensor.size());
    tensor.widen(0, values);
    EXPECT_EQ(to_string(tensor.spec()), spec);
    EXPECT_EQ(values, expected);
}

TEST(Png, GreyKeepsItsStoredValues) {
    expect_tensor({3, {"\1\2\3", "\4\x80\xff"}}, "u8[2, 3]", {1, 2, 3, 4, 128, 255});
    expect_tensor({2, {"\1\2\xff\0"s}, PNG_COLOR_TYPE_GRAY, 16}, "u16[1, 2]", {258, 65280});
}

TEST(Png, ChannelsAreTheLastDimension) {
    expect_tensor({1, {"\1\2"}, PNG_COLOR_TYPE_GRAY_ALPHA}, "u8[1, 1, 2]", {1, 2});
    expect_tensor({2, {"\1\2\3\4\5\6"}, PNG_COLOR_TYPE_RGB}, "u8[1, 2, 3]", {1, 2, 3, 4, 5, 6});
    expect_tensor({1, {"\7\6\5\0"s}, PNG_COLOR_TYPE_RGBA}, "u8[1, 1, 4]", {7, 6, 5, 0});
}

TEST(Png, PalettesAndLowDepthsAreExpanded) {
    expect_tensor({2, {"\x80"}, PNG_COLOR_TYPE_PALETTE, 1}, "u8[1, 2, 3]", {40, 50, 60, 1, 2, 3});
    expect_tensor({4, {"\x1b"}, PNG_COLOR_TYPE_GRAY, 2}, "u8[1, 4]", {0, 85, 170, 255});
}

TEST(Png, InterlacingIsUndone) {
    expect_tensor({3, {"\1\2\3", "\4\5\6", "\7\10\11"}, PNG_COLOR_TYPE_GRAY, 8, PNG_INTERLACE_ADAM7}, "u8[3, 3]",
                  {1, 2, 3, 4, 5, 6, 7, 8, 9});
}

TEST(Png, SaysThatAnAnimationHasMorePictures) {
    std::string file = encode({3, {"\1\2\3"}});
    EXPECT_EQ(TensorFile(Bytes(file), "x.png").entries()[0].note, "");
    // Two frames, repeated for ever.
    std::string chunk = "acTL\0\0\0\2\0\0\0\0"s;
    std::array<png_byte, 4> checksum{};
    png_save_uint_32(checksum.data(),
                     static_cast<png_uint_32>(crc32_z(0, reinterpret_cast<const Bytef*>(chunk.data()), chunk.size())));
    chunk.append(checksum.begin(), checksum.end());
    file.insert(file.find("IDAT") - 4, "\0\0\0\10"s + chunk);
    const TensorFile animated(Bytes(file), "x.png");
    EXPECT_EQ(animated.entries()[0].note, "the first picture of an animation");
    EXPECT_EQ(animated.read().values<std::uint8_t>()[2], 3);
}

TEST(Png, DamageIsRefused) {
    std::string file = encode({3, {"\1\2\3"}});
    for (std::size_t size = 1; size < file.size(); ++size) {
        EXPECT_REFUSED(decode_picture(file.substr(0, size)), "truncated") << size;
    }
    file[file.find("IDAT") + 7] ^= 1;
    EXPECT_REFUSED(decode_picture(file), "x.png: it is a damaged PNG file");
    EXPECT_REFUSED(decode_picture("\xff\xd8\xff\xe0 a JPEG"), "not a PNG file");
}

TEST(Png, ASmallFileThatClaimsAHugePictureIsRefused) {
    std::string file = encode({1, {"\1"}});
    auto* const chunk = reinterpret_cast<png_bytep>(&file[file.find("IHDR")]);
    png_save_uint_32(chunk + 4, 2'000'000);
    png_save_uint_32(chunk + 8, 1'000'000);
    png_save_uint_32(chunk + 17, static_cast<png_uint_32>(crc32(0, chunk, 17)));
    EXPECT_REFUSED(decode_picture(file), "2000000×1000000 pixels; the limit is 268,435,456");
}

} // namespace
} // namespace lathe
