#include "run_store.hpp"

#include "run_json.hpp"
#include "sqlite.hpp"

#include <fmt/core.h>

#include <limits>

namespace lathe {
using sqlite::Statement;
namespace {

/// "Lath", which tells this file from other programs' databases.
constexpr std::int64_t application_id = 0x4C617468;

// The runs' bodies have a table of their own, so that listing and renumbering never touch them.
constexpr const char* schema = R"(
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        experiment TEXT NOT NULL,
        number INTEGER NOT NULL,
        started_at INTEGER NOT NULL,
        status TEXT NOT NULL,
        problem TEXT NOT NULL,
        device_id TEXT NOT NULL,
        device_name TEXT NOT NULL,
        variant TEXT NOT NULL,
        median_ms REAL,
        low_ms REAL,
        high_ms REAL,
        samples INTEGER NOT NULL,
        pinned INTEGER NOT NULL DEFAULT 0,
        UNIQUE (experiment, number));
    CREATE INDEX runs_by_problem ON runs (experiment, problem, number);
    CREATE TABLE bodies (id INTEGER PRIMARY KEY REFERENCES runs, cbor BLOB NOT NULL);
)";

const std::string select_summaries = "SELECT id, number, started_at, status, device_id, device_name, variant, "
                                     "median_ms, low_ms, high_ms, samples, pinned FROM runs ";

RunSummary summary_of(const Statement& row) {
    return {.id = row.integer(0),
            .number = row.integer(1),
            .started_at = row.integer(2),
            .status = parse_status(row.text(3)),
            .device_id = std::string(row.text(4)),
            .device_name = std::string(row.text(5)),
            .variant = std::string(row.text(6)),
            .time = {row.real(7), row.real(8), row.real(9), static_cast<std::size_t>(row.integer(10))},
            .pinned = row.integer(11) != 0};
}

} // namespace

class RunStore::Database : public sqlite::Connection {
public:
    explicit Database(const std::filesystem::path& path)
        : Connection(path, {"run store", application_id, format, schema}) {}

    [[nodiscard]] std::int64_t integer(const std::string& sql,
                                       std::initializer_list<sqlite::Binding> values = {}) const {
        Statement statement(*this, sql, values);
        return statement.step() ? statement.integer(0) : 0;
    }

    [[nodiscard]] std::int64_t last_number(const std::string& experiment) const {
        return integer("SELECT max(number) FROM runs WHERE experiment = ?", {experiment});
    }
};

RunStore::RunStore(const std::filesystem::path& directory)
    : database_(std::make_unique<Database>(directory / "runs.sqlite")), blobs_(directory / "tensors") {}

RunStore::~RunStore() = default;
RunStore::RunStore(RunStore&&) noexcept = default;
RunStore& RunStore::operator=(RunStore&&) noexcept = default;

void RunStore::add(Run& run) {
    const std::vector<std::uint8_t> body = encode_run(run);
    sqlite::Transaction transaction(*database_);
    const std::int64_t number = database_->last_number(run.experiment) + 1;
    const std::int64_t id = database_->integer(
        "INSERT INTO runs (experiment, number, started_at, status, problem, device_id, device_name, variant, "
        "median_ms, low_ms, high_ms, samples) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
        {run.experiment, number, run.started_at, to_string(run.status), run.problem_key(),
         run.device ? run.device->id() : "", run.device ? run.device->name : "", run.choices.variant, run.time.median,
         run.time.low, run.time.high, static_cast<std::int64_t>(run.time.samples)});
    Statement(*database_, "INSERT INTO bodies VALUES (?, ?)", {id, std::span(body)}).step();
    transaction.commit();
    run.id = id;
    run.number = number;
}

Run RunStore::load(std::int64_t id) const {
    Statement row(*database_, "SELECT experiment, number, cbor FROM runs JOIN bodies USING (id) WHERE id = ?", {id});
    if (!row.step()) {
        database_->fail(fmt::format("it has no run with the id {}", id));
    }
    try {
        Run run = decode_run(row.text(2));
        run.id = id;
        run.experiment = row.text(0);
        run.number = row.integer(1);
        return run;
    } catch (const Error& error) {
        database_->fail(error.what());
    }
}

std::vector<RunSummary> RunStore::list(const std::string& experiment, std::size_t most) const {
    const auto limit = static_cast<std::int64_t>(std::min<std::size_t>(most, std::numeric_limits<std::int64_t>::max()));
    Statement rows(*database_, select_summaries + "WHERE experiment = ? ORDER BY number DESC LIMIT ?",
                   {experiment, limit});
    std::vector<RunSummary> summaries;
    while (rows.step()) {
        summaries.push_back(summary_of(rows));
    }
    return summaries;
}

std::optional<RunSummary> RunStore::baseline_for(const Run& run) const {
    if (!run.passed()) {
        return std::nullopt;
    }
    // The stored row is asked for its experiment and number, since move_history() may have changed them.
    Statement row(*database_,
                  select_summaries +
                      "WHERE experiment = coalesce((SELECT experiment FROM runs WHERE id = ?1), ?2) AND problem = ?3 "
                      "AND id != ?1 AND status IN ('correct', 'unchecked') "
                      "AND (pinned OR number < coalesce((SELECT number FROM runs WHERE id = ?1), number + 1)) "
                      "ORDER BY pinned DESC, number DESC LIMIT 1",
                  {run.id, run.experiment, run.problem_key()});
    return row.step() ? std::optional(summary_of(row)) : std::nullopt;
}

void RunStore::set_pinned(std::int64_t id, bool pinned) {
    Statement(*database_,
              pinned ? "UPDATE runs SET pinned = (id = ?1) WHERE (pinned OR id = ?1) AND (experiment, problem) = "
                       "(SELECT experiment, problem FROM runs WHERE id = ?1)"
                     : "UPDATE runs SET pinned = 0 WHERE id = ?1",
              {id})
        .step();
}

void RunStore::move_history(const std::string& from, const std::string& to) {
    if (from == to) {
        return;
    }
    sqlite::Transaction transaction(*database_);
    Statement(*database_,
              "UPDATE runs SET pinned = 0 WHERE experiment = ?2 AND problem IN "
              "(SELECT problem FROM runs WHERE experiment = ?1 AND pinned)",
              {from, to})
        .step();
    Statement(*database_, "UPDATE runs SET experiment = ?2, number = number + ?3 WHERE experiment = ?1",
              {from, to, database_->last_number(to)})
        .step();
    transaction.commit();
}

} // namespace lathe
