// Keeps each measured configuration in SQLite as soon as it is known, so that a tuning resumes however it ended.
#pragma once

#include "project.hpp"
#include "tuning_result.hpp"

namespace lathe {

namespace sqlite {
class Connection;
}

/// Equal for tunings whose rows hold for each other. It covers the sources and headers, the tensor files, all of the
/// experiment that can change a result, the variant and the sizes chosen, and `machine`. It leaves out the lists of
/// values (unless an expression reads a whole list), the restrictions, comments and the file's name.
[[nodiscard]] std::string tuning_key(const Bundle& bundle, const Choices& choices, const std::string& machine);

/// A row by its values, since indices change with the lists.
struct StoredRow {
    std::map<std::string, std::string> values; ///< As TuningResult::values_of() gives them.
    TuningRow row;                             ///< Without its point.
    double launch_limit_s = 0;                 ///< The timeouts that it was measured under.
    double compile_limit_s = 0;
};

/// One problem's rows, for one thread. Any number may be open on a folder. Every function throws a storage Error.
class TuningStore {
public:
    static constexpr int format = 1;

    /// Creates the store if need be. One of a newer format is refused and left untouched.
    TuningStore(const std::filesystem::path& directory, std::string key);
    ~TuningStore();
    TuningStore(const TuningStore&) = delete;
    TuningStore& operator=(const TuningStore&) = delete;

    /// In the order in which they were added.
    [[nodiscard]] std::vector<StoredRow> rows() const;
    /// Replaces any row with the same values.
    void add(const StoredRow& row);

    /// The last final's rows, the winner first.
    [[nodiscard]] std::vector<StoredRow> final_rows() const;
    void set_final(const std::vector<StoredRow>& rows);

    /// The values of the configuration whose output the rows were checked against.
    [[nodiscard]] std::optional<std::map<std::string, std::string>> baseline() const;
    void set_baseline(const std::map<std::string, std::string>& values);

    void clear();

private:
    enum class Role : std::uint8_t { row, finalist, baseline };
    [[nodiscard]] std::vector<StoredRow> read(Role role) const;
    void write(Role role, const StoredRow& stored);
    void replace(Role role, const std::vector<StoredRow>& rows);

    std::unique_ptr<sqlite::Connection> database_;
    std::string key_;
};

} // namespace lathe
