// The BlobStore of run_store.hpp.
#include "run_store.hpp"

#include <lathe/base/files.hpp>

namespace lathe {
namespace fs = std::filesystem;
namespace {

/// Ids come from a worker, which may be on another machine, and they become file names.
bool is_content_id(const std::string& id) {
    return id.size() == 32 && id.find_first_not_of("0123456789abcdef") == std::string::npos;
}

} // namespace

BlobStore::BlobStore(fs::path directory, std::uintmax_t quota) : directory_(std::move(directory)), quota_(quota) {}

fs::path BlobStore::path_of(const std::string& id) const {
    if (!is_content_id(id)) {
        throw Error(ErrorCategory::storage, "a stored tensor's id must be 32 hexadecimal digits");
    }
    return directory_ / id;
}

bool BlobStore::contains(const std::string& id) const {
    if (std::error_code error; !is_content_id(id) || !fs::is_regular_file(path_of(id), error)) {
        return false;
    }
    touch_file(path_of(id));
    return true;
}

void BlobStore::put(const std::string& id, const Bytes& bytes) const {
    write_file(path_of(id), {bytes.text()}, Durability::cache);
}

std::optional<HostTensor> BlobStore::tensor(const StoredTensor& stored) const {
    if (!contains(stored.blob)) {
        return std::nullopt;
    }
    Bytes bytes;
    try {
        bytes = map_file(path_of(stored.blob));
    } catch (const Error&) {
        if (contains(stored.blob)) {
            throw;
        }
        return std::nullopt; // Another process evicted it just now.
    }
    if (bytes.size() != stored.spec.bytes() || content_id(bytes.view()) != stored.blob) {
        // Otherwise contains() would keep a good copy from ever replacing it.
        std::error_code ignored;
        fs::remove(path_of(stored.blob), ignored);
        return std::nullopt;
    }
    return HostTensor(stored.spec, std::move(bytes));
}

void BlobStore::trim() const {
    trim_directory(directory_, quota_);
}

} // namespace lathe
