#include "sqlite.hpp"

#include <lathe/base/error.hpp>

#include <fmt/core.h>

#include <sqlite3.h>

namespace lathe::sqlite {
namespace {

constexpr int patience_ms = 10'000;

int bind_value(sqlite3_stmt* statement, int index, const Binding& value) {
    if (const auto* integer = std::get_if<std::int64_t>(&value)) {
        return sqlite3_bind_int64(statement, index, *integer);
    }
    if (const auto* real = std::get_if<double>(&value)) {
        return sqlite3_bind_double(statement, index, *real);
    }
    if (const auto* text = std::get_if<std::string_view>(&value)) {
        // A null pointer would bind NULL.
        return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(), SQLITE_TRANSIENT,
                                   SQLITE_UTF8);
    }
    const auto blob = std::get<std::span<const std::uint8_t>>(value);
    return sqlite3_bind_blob64(statement, index, blob.data(), blob.size(), SQLITE_TRANSIENT);
}

} // namespace

Connection::Connection(std::filesystem::path path, const char* noun)
    : noun_(noun), path_(std::move(path)), handle_(nullptr, sqlite3_close_v2) {
    std::error_code error;
    path_ = std::filesystem::absolute(path_, error);
    if (std::filesystem::create_directories(path_.parent_path(), error); error) {
        fail(error.message());
    }
    sqlite3* opened = nullptr;
    const int code = sqlite3_open_v2(path_.c_str(), &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE, nullptr);
    handle_.reset(opened);
    check(code);
    check(sqlite3_busy_timeout(handle(), patience_ms));
}

Connection::Connection(std::filesystem::path path, const Layout& layout) : Connection(std::move(path), layout.noun) {
    // Nothing is written until the file is known to be one that this version may change.
    keep_log_on_close(true);
    const bool empty = needs_schema(layout);
    keep_log_on_close(false);
    use_write_ahead_log();
    if (!empty) {
        return;
    }
    Transaction transaction(*this);
    if (needs_schema(layout)) {
        execute(layout.schema);
        execute(
            fmt::format("PRAGMA user_version = {}; PRAGMA application_id = {}", layout.format, layout.application_id)
                .c_str());
    }
    transaction.commit();
}

bool Connection::needs_schema(const Layout& layout) const {
    // One statement, so that all three are read at one moment while another process creates the store.
    Statement header(*this, "SELECT user_version, application_id, (SELECT count(*) FROM sqlite_schema) "
                            "FROM pragma_user_version, pragma_application_id");
    header.step();
    const std::int64_t version = header.integer(0);
    if (version > layout.format) {
        fail(newer_format("it", static_cast<double>(version), static_cast<double>(layout.format)));
    }
    const bool empty = version == 0 && header.integer(2) == 0;
    if (!empty && (version != layout.format || header.integer(1) != layout.application_id)) {
        fail("it is some other database; move it away to start a history");
    }
    return empty;
}

void Connection::fail(std::string_view cause) const {
    throw Error(ErrorCategory::storage, fmt::format("cannot use the {} {}: {}", noun_, path_.string(), cause));
}

void Connection::check(int code) const {
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB) {
        fail(fmt::format("it is damaged ({}); move it away to start a new history", sqlite3_errmsg(handle())));
    }
    if (const int cause = code == SQLITE_CANTOPEN || code == SQLITE_IOERR ? sqlite3_system_errno(handle()) : 0;
        cause != 0 && cause != ENOENT) {
        fail(fmt::format("{} ({})", sqlite3_errmsg(handle()), std::generic_category().message(cause)));
    }
    if (code == SQLITE_CANTOPEN || code == SQLITE_READONLY) {
        fail("it or its folder cannot be written");
    }
    if (code != SQLITE_OK && code != SQLITE_ROW && code != SQLITE_DONE) {
        fail(sqlite3_errmsg(handle()));
    }
}

void Connection::execute(const char* sql) const {
    check(sqlite3_exec(handle(), sql, nullptr, nullptr, nullptr));
}

void Connection::use_write_ahead_log() const {
    // Changing the mode does not wait for locks by itself, and two first starts may meet here.
    constexpr int pause_ms = 10;
    int code = SQLITE_BUSY;
    for (int waited = 0; code == SQLITE_BUSY && waited < patience_ms; waited += pause_ms) {
        sqlite3_sleep(waited > 0 ? pause_ms : 0);
        code = sqlite3_exec(handle(), "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr);
    }
    check(code);
    // A power cut may then lose the last runs but never damages the file, and adding a run waits for no disk.
    execute("PRAGMA synchronous = NORMAL");
}

void Connection::keep_log_on_close(bool keep) const {
    check(sqlite3_db_config(handle(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, keep ? 1 : 0, nullptr));
}

Statement::Statement(const Connection& connection, const std::string& sql, std::initializer_list<Binding> parameters)
    : connection_(connection), handle_(nullptr, sqlite3_finalize) {
    sqlite3_stmt* prepared = nullptr;
    connection.check(sqlite3_prepare_v2(connection.handle(), sql.c_str(), -1, &prepared, nullptr));
    handle_.reset(prepared);
    int index = 0;
    for (const Binding& parameter : parameters) {
        connection.check(bind_value(prepared, ++index, parameter));
    }
}

bool Statement::step() {
    const int code = sqlite3_step(handle_.get());
    connection_.check(code);
    return code == SQLITE_ROW;
}

std::int64_t Statement::integer(int column) const {
    return sqlite3_column_int64(handle_.get(), column);
}

double Statement::real(int column) const {
    return sqlite3_column_double(handle_.get(), column);
}

std::string_view Statement::text(int column) const {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(handle_.get(), column));
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(handle_.get(), column))};
}

Transaction::Transaction(const Connection& connection) : connection_(connection) {
    connection.execute("BEGIN IMMEDIATE");
}

Transaction::~Transaction() {
    if (!committed_) {
        sqlite3_exec(connection_.handle(), "ROLLBACK", nullptr, nullptr, nullptr);
    }
}

void Transaction::commit() {
    connection_.execute("COMMIT");
    committed_ = true;
}

} // namespace lathe::sqlite
