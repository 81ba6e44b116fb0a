#include "tuning_store.hpp"

#include "sqlite.hpp"

#include <lathe/base/error.hpp>

#include <fmt/format.h>

#include <charconv>
#include <sstream>

namespace lathe {
using sqlite::Statement;
namespace {

/// "LatT".
constexpr std::int64_t application_id = 0x4C617454;

constexpr const char* schema = R"(
    CREATE TABLE results (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        problem TEXT NOT NULL,
        role INTEGER NOT NULL,
        configuration TEXT NOT NULL,
        status TEXT NOT NULL,
        message TEXT NOT NULL,
        samples_ms TEXT NOT NULL,
        compile_ms REAL NOT NULL,
        finished_at INTEGER NOT NULL,
        cut_short INTEGER NOT NULL,
        tied INTEGER NOT NULL,
        launch_limit_s REAL NOT NULL,
        compile_limit_s REAL NOT NULL,
        UNIQUE (problem, role, configuration));
)";

/// A line of NAME=VALUE for each. A value is an expression's text, which holds no line break.
std::string configuration_text(const std::map<std::string, std::string>& values) {
    std::string text;
    for (const auto& [name, value] : values) {
        text += fmt::format("{}={}\n", name, value);
    }
    return text;
}

std::map<std::string, std::string> parse_configuration(std::string_view text) {
    std::map<std::string, std::string> values;
    std::istringstream lines{std::string(text)};
    for (std::string name, value; std::getline(lines, name, '=') && std::getline(lines, value);) {
        values[name] = value;
    }
    return values;
}

std::vector<double> parse_samples(std::string_view text) {
    std::vector<double> samples;
    for (std::size_t at = 0; at < text.size(); at = std::min(text.find(' ', at), text.size()) + 1) {
        std::from_chars(text.data() + at, text.data() + text.size(), samples.emplace_back());
    }
    return samples;
}

} // namespace

TuningStore::TuningStore(const std::filesystem::path& directory, std::string key)
    : database_(std::make_unique<sqlite::Connection>(directory / "tuning.sqlite",
                                                     sqlite::Layout{"tuning store", application_id, format, schema})),
      key_(std::move(key)) {}

TuningStore::~TuningStore() = default;

std::vector<StoredRow> TuningStore::read(Role role) const {
    Statement found(*database_,
                    "SELECT configuration, status, message, samples_ms, compile_ms, finished_at, cut_short, tied, "
                    "launch_limit_s, compile_limit_s FROM results WHERE problem = ? AND role = ? ORDER BY id",
                    {key_, static_cast<std::int64_t>(role)});
    std::vector<StoredRow> all;
    while (found.step()) {
        const std::vector<double> samples = parse_samples(found.text(3));
        all.push_back({parse_configuration(found.text(0)),
                       {.status = parse_status(found.text(1)),
                        .message = std::string(found.text(2)),
                        .time = summarize(samples),
                        .samples_ms = samples,
                        .compile_ms = found.real(4),
                        .finished_at = found.integer(5),
                        .cut_short = found.integer(6) != 0,
                        .resumed = true,
                        .finalist = role == Role::finalist,
                        .tied = found.integer(7) != 0},
                       found.real(8),
                       found.real(9)});
    }
    return all;
}

void TuningStore::write(Role role, const StoredRow& stored) {
    const TuningRow& row = stored.row;
    Statement(*database_, "INSERT OR REPLACE INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
              {key_, static_cast<std::int64_t>(role), configuration_text(stored.values), to_string(row.status),
               row.message, fmt::format("{}", fmt::join(row.samples_ms, " ")), row.compile_ms, row.finished_at,
               std::int64_t{row.cut_short}, std::int64_t{row.tied}, stored.launch_limit_s, stored.compile_limit_s})
        .step();
}

void TuningStore::replace(Role role, const std::vector<StoredRow>& rows) {
    sqlite::Transaction transaction(*database_);
    Statement(*database_, "DELETE FROM results WHERE problem = ? AND role = ?", {key_, static_cast<std::int64_t>(role)})
        .step();
    for (const StoredRow& row : rows) {
        write(role, row);
    }
    transaction.commit();
}

std::vector<StoredRow> TuningStore::rows() const {
    return read(Role::row);
}

void TuningStore::add(const StoredRow& row) {
    write(Role::row, row);
}

std::vector<StoredRow> TuningStore::final_rows() const {
    return read(Role::finalist);
}

void TuningStore::set_final(const std::vector<StoredRow>& rows) {
    replace(Role::finalist, rows);
}

std::optional<std::map<std::string, std::string>> TuningStore::baseline() const {
    const std::vector<StoredRow> found = read(Role::baseline);
    return found.empty() ? std::nullopt : std::optional(found.front().values);
}

void TuningStore::set_baseline(const std::map<std::string, std::string>& values) {
    replace(Role::baseline, {{values}});
}

void TuningStore::clear() {
    Statement(*database_, "DELETE FROM results WHERE problem = ?", {key_}).step();
}

} // namespace lathe
