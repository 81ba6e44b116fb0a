#include "gzip_file.hpp"

#include <lathe/base/files.hpp>

#include <zlib.h>

#include <algorithm>
#include <array>
#include <string>

namespace lathe {
namespace {

std::string gzipped(std::string_view text) {
    constexpr int gzip_wrapper = 16;
    z_stream stream{};
    if (deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + gzip_wrapper, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK) {
        throw std::bad_alloc();
    }
    const std::unique_ptr<z_stream, int (*)(z_streamp)> owner(&stream, deflateEnd);
    std::string packed;
    std::array<char, 65536> chunk{};
    for (int code = Z_OK; code != Z_STREAM_END;) {
        stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(text.data()));
        const std::size_t offered = std::min(text.size(), chunk.size());
        stream.avail_in = static_cast<uInt>(offered);
        stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
        stream.avail_out = chunk.size();
        code = deflate(&stream, text.empty() ? Z_FINISH : Z_NO_FLUSH);
        text.remove_prefix(offered - stream.avail_in);
        packed.append(chunk.data(), chunk.size() - stream.avail_out);
    }
    return packed;
}

} // namespace

void write_plain_or_gzipped(const std::filesystem::path& path, std::string_view text) {
    if (path.extension() == ".gz" || path.extension() == ".GZ") {
        write_file(path, {gzipped(text)});
    } else {
        write_file(path, {text});
    }
}

} // namespace lathe
