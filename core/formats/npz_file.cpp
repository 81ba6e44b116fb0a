// Reads and writes NumPy's .npz files: zip archives of .npy files.
#include "codec.hpp"
#include "npy_header.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <zip.h>
#include <zlib.h>

#include <array>
#include <mutex>

namespace lathe::codec {
namespace {

using Source = std::unique_ptr<zip_source_t, decltype(&zip_source_free)>;
using Zip = std::unique_ptr<zip_t, decltype(&zip_discard)>;
using Member = std::unique_ptr<zip_file_t, decltype(&zip_fclose)>;

constexpr std::string_view member_suffix = ".npy";

Source source_of(std::string_view bytes) {
    Source source(zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr), zip_source_free);
    if (!source) {
        throw std::bad_alloc();
    }
    return source;
}

/// The source stays its caller's too.
Zip open_zip(const Source& source, int flags) {
    zip_error_t error;
    zip_error_init(&error);
    Zip zip(zip_open_from_source(source.get(), flags, &error), zip_discard);
    if (!zip) {
        const std::string cause = zip_error_code_zip(&error) == ZIP_ER_NOZIP
                                      ? "it is truncated: the list of its arrays, which ends it, is missing"
                                      : fmt::format("it is a damaged zip archive: {}", zip_error_strerror(&error));
        zip_error_fini(&error);
        refuse(cause);
    }
    zip_source_keep(source.get());
    return zip;
}

class Archive {
public:
    explicit Archive(Bytes contents)
        : contents_(std::move(contents)), source_(source_of(contents_.text())), zip_(open_zip(source_, ZIP_RDONLY)) {}

    [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(zip_get_num_entries(zip_.get(), 0)); }

    [[nodiscard]] zip_stat_t status(std::size_t index) const {
        zip_stat_t result;
        if (zip_stat_index(zip_.get(), index, 0, &result) != 0) {
            damaged(zip_strerror(zip_.get()));
        }
        return result;
    }

    /// Unpacks no more than the header, and checks that the archive can hold what that promises.
    [[nodiscard]] NpyHeader header(const zip_stat_t& member) const {
        if (member.encryption_method != ZIP_EM_NONE) {
            refuse("it is encrypted");
        }
        if (member.comp_method != ZIP_CM_STORE && member.comp_method != ZIP_CM_DEFLATE) {
            refuse(fmt::format("it is packed by zip's method {}; only stored and deflated arrays can be read",
                               member.comp_method));
        }
        const std::size_t ratio = member.comp_method == ZIP_CM_STORE ? 1 : max_deflate_ratio;
        if (member.comp_size > contents_.size() || member.size > member.comp_size * ratio) {
            damaged(
                fmt::format("the archive is too small for the {} that it claims", format_count(member.size, "byte")));
        }
        const Member file = open(member);
        std::string start(std::min<std::size_t>(member.size, npy_preamble_bytes), '\0');
        fill(file, std::as_writable_bytes(std::span(start)));
        const std::size_t known = start.size();
        start.resize(std::clamp<std::size_t>(npy_data_offset(start), known, member.size));
        fill(file, std::as_writable_bytes(std::span(start)).subspan(known));
        NpyHeader result = parse_npy_header(start);
        if (const std::size_t held = member.size - result.data_offset; held < result.data_bytes()) {
            refuse_truncated(result.spec, result.data_bytes(), held);
        }
        return result;
    }

    /// One that is stored as it is shares the archive's bytes.
    [[nodiscard]] Bytes unpacked(const zip_stat_t& member) {
        const std::lock_guard lock(mutex_);
        const Member file = open(member);
        Bytes bytes;
        if (member.comp_method == ZIP_CM_STORE) {
            // libzip does not tell where a member starts, but reading its first byte leaves the source just past that.
            std::array<std::byte, 1> first{};
            fill(file, first);
            const auto offset = static_cast<std::size_t>(zip_source_tell(source_.get()) - 1);
            if (offset > contents_.size() || member.size > contents_.size() - offset) {
                damaged("it reaches past the end of the archive");
            }
            bytes = contents_.slice(offset, member.size);
        } else {
            bytes = Bytes::build(member.size, [&](std::span<std::byte> to) { fill(file, to); });
        }
        if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != member.crc) {
            damaged("its checksum is wrong");
        }
        return bytes;
    }

private:
    [[noreturn]] static void damaged(std::string_view cause) { refuse(fmt::format("it is damaged: {}", cause)); }

    [[nodiscard]] Member open(const zip_stat_t& member) const {
        Member file(zip_fopen_index(zip_.get(), member.index, 0), zip_fclose);
        if (!file) {
            damaged(zip_strerror(zip_.get()));
        }
        return file;
    }

    static void fill(const Member& file, std::span<std::byte> to) {
        while (!to.empty()) {
            constexpr std::size_t most = std::size_t{1} << 30U; // zlib counts in 32 bits.
            const zip_int64_t count = zip_fread(file.get(), to.data(), std::min(to.size(), most));
            if (count <= 0) {
                damaged(count < 0 ? zip_file_strerror(file.get()) : "it ends early");
            }
            to = to.subspan(static_cast<std::size_t>(count));
        }
    }

    Bytes contents_;
    Source source_;
    Zip zip_;
    std::mutex mutex_;
};

void add_member(zip_t* zip, const std::string& name, const Encoded& array) {
    const auto fragment = [](std::string_view part) {
        return zip_buffer_fragment_t{reinterpret_cast<zip_uint8_t*>(const_cast<char*>(part.data())), part.size()};
    };
    const std::array fragments{fragment(array.head), fragment(array.body.text())};
    zip_source_t* const source = zip_source_buffer_fragment(zip, fragments.data(), array.body.size() == 0 ? 1 : 2, 0);
    const zip_int64_t index = zip_file_add(zip, (name + std::string(member_suffix)).c_str(), source, ZIP_FL_ENC_GUESS);
    if (index < 0) {
        zip_source_free(source);
    }
    // With a fixed date, the first of January 1980, equal tensors give equal files.
    constexpr zip_uint16_t date = 1U << 5U | 1U;
    if (index < 0 || zip_set_file_compression(zip, index, ZIP_CM_STORE, 0) != 0 ||
        zip_file_set_dostime(zip, index, 0, date, 0) != 0) {
        refuse(fmt::format("libzip cannot add {}: {}", shown(name), zip_strerror(zip)));
    }
}

} // namespace

Listing list_npz(const Bytes& contents, const ReadOptions& /*options*/) {
    if (!std::string_view("PK").starts_with(contents.text().substr(0, 2))) {
        refuse(contents.text().starts_with("\x93NUMPY") ? "it is one array, as numpy.save writes; name it .npy"
                                                        : "it is not a .npz file: it is no zip archive");
    }
    const auto archive = std::make_shared<Archive>(contents);
    if (archive->size() > max_tensors) {
        refuse(fmt::format("it has more than {} members", format_count(max_tensors)));
    }
    Listing listing;
    for (std::size_t index = 0; index < archive->size(); ++index) {
        const zip_stat_t member = archive->status(index);
        std::string_view name = member.name;
        if (name.ends_with('/') || name.starts_with("__MACOSX/")) {
            continue;
        }
        name.remove_suffix(name.ends_with(member_suffix) ? member_suffix.size() : 0);
        StoredTensor& stored = listing.emplace_back(StoredTensor{{.name = std::string(name)}, {}});
        try {
            const NpyHeader header = archive->header(member);
            stored.entry.spec = header.spec;
            stored.entry.note = header.note;
            stored.read = [archive, member] { return list_npy(archive->unpacked(member), {})[0].read(); };
        } catch (const Error& error) {
            stored.entry.problem = error.what();
        }
    }
    return listing;
}

Encoded encode_npz(std::span<const NamedTensor> tensors) {
    if (tensors.empty()) {
        // libzip writes no archive that has no members. This is the record that ends one, with all counts 0.
        return {"PK\5\6" + std::string(18, '\0'), {}};
    }
    std::vector<Encoded> arrays;
    arrays.reserve(tensors.size()); // libzip points into them until it closes the archive.
    const Source file = source_of({});
    Zip zip = open_zip(file, ZIP_TRUNCATE);
    for (const NamedTensor& tensor : tensors) {
        if (tensor.name.find('\0') != std::string::npos || tensor.name.size() + member_suffix.size() > UINT16_MAX) {
            refuse(fmt::format("a zip archive cannot hold the name {}", shown(tensor.name)));
        }
        add_member(zip.get(), tensor.name, arrays.emplace_back(encode_npy({&tensor, 1})));
    }
    if (zip_close(zip.get()) != 0) {
        refuse(fmt::format("libzip failed: {}", zip_strerror(zip.get())));
    }
    static_cast<void>(zip.release());
    zip_stat_t status;
    const auto require = [&](bool done) {
        if (!done) {
            refuse(fmt::format("libzip failed: {}", zip_error_strerror(zip_source_error(file.get()))));
        }
    };
    require(zip_source_stat(file.get(), &status) == 0 && zip_source_open(file.get()) == 0);
    return {{}, Bytes::build(status.size, [&](std::span<std::byte> to) {
                require(zip_source_read(file.get(), to.data(), to.size()) == static_cast<zip_int64_t>(to.size()));
            })};
}

} // namespace lathe::codec
