// Keeps runs in SQLite, and their tensors as files named by content.
#pragma once

#include "run.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace lathe {

/// A row of a run list.
struct RunSummary {
    std::int64_t id = 0;
    std::int64_t number = 0;
    std::int64_t started_at = 0;
    Status status = Status::invalid;
    std::string device_id;
    std::string device_name;
    std::string variant;
    Timing time;
    bool pinned = false;

    [[nodiscard]] bool passed() const { return status == Status::correct || status == Status::unchecked; }
};

/// Files named by their content. Past the quota the least recently used go, so a stored run may outlive its tensors.
class BlobStore {
public:
    static constexpr std::uintmax_t default_quota = std::uintmax_t{2} << 30U;

    explicit BlobStore(std::filesystem::path directory, std::uintmax_t quota = default_quota);

    /// Also marks it as just used.
    [[nodiscard]] bool contains(const std::string& id) const;
    void put(const std::string& id, const Bytes& bytes) const;
    /// Maps the file. Nothing when it was not kept, has been evicted or is damaged.
    [[nodiscard]] std::optional<HostTensor> tensor(const StoredTensor& stored) const;
    /// Evicts down to the quota.
    void trim() const;
    [[nodiscard]] std::uintmax_t quota() const { return quota_; }

private:
    [[nodiscard]] std::filesystem::path path_of(const std::string& id) const;

    std::filesystem::path directory_;
    std::uintmax_t quota_;
};

/// One connection, for one thread at a time. Any number may be open on a folder, in any number of processes.
/// Every function throws a storage Error on failure.
class RunStore {
public:
    static constexpr int format = 1;

    /// Creates the store if need be. One of a newer format is refused and left untouched.
    explicit RunStore(const std::filesystem::path& directory);
    ~RunStore();
    RunStore(RunStore&&) noexcept;
    RunStore& operator=(RunStore&&) noexcept;

    /// Sets the run's id and number.
    void add(Run& run);
    [[nodiscard]] Run load(std::int64_t id) const;
    /// Newest first.
    [[nodiscard]] std::vector<RunSummary> list(const std::string& experiment, std::size_t most = 500) const;
    /// What a stored run is compared with: the pinned run with its problem_key(), or else the latest earlier one
    /// that passed. Nothing for a run that did not pass.
    [[nodiscard]] std::optional<RunSummary> baseline_for(const Run& run) const;
    /// Pinning a run unpins the experiment's other runs of the same problem.
    void set_pinned(std::int64_t id, bool pinned);
    /// Moves a history along with its experiment, for Save As. It is numbered after any that `to` has.
    void move_history(const std::string& from, const std::string& to);

    [[nodiscard]] const BlobStore& blobs() const { return blobs_; }

private:
    class Database;
    std::unique_ptr<Database> database_;
    BlobStore blobs_;
};

} // namespace lathe
