// Owners for SQLite's connections, statements and transactions. Failures are storage Errors that name the file.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace lathe::sqlite {

using Binding = std::variant<std::int64_t, double, std::string_view, std::span<const std::uint8_t>>;

/// What a file holds.
struct Layout {
    const char* noun = "store";      ///< For messages.
    std::int64_t application_id = 0; ///< Tells it from other databases.
    int format = 0;
    const char* schema = "";
};

class Connection {
public:
    /// Creates the file if need be. Waits up to ten seconds for other processes' locks.
    explicit Connection(std::filesystem::path path, const char* noun = "store");
    /// Also creates the tables. A file of a newer format, or of another kind, is refused and left untouched.
    Connection(std::filesystem::path path, const Layout& layout);

    /// Statements that take no parameters.
    void execute(const char* sql) const;
    /// Turns on write-ahead logging, under which readers never wait for a writer.
    void use_write_ahead_log() const;
    /// Closing then leaves the file as it is, with its log beside it.
    void keep_log_on_close(bool keep) const;

    [[noreturn]] void fail(std::string_view cause) const;
    /// Throws unless `code` is one of success.
    void check(int code) const;
    [[nodiscard]] sqlite3* handle() const { return handle_.get(); }

private:
    [[nodiscard]] bool needs_schema(const Layout& layout) const;

    const char* noun_;
    std::filesystem::path path_;
    std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

class Statement {
public:
    /// Copies the parameters.
    Statement(const Connection& connection, const std::string& sql, std::initializer_list<Binding> parameters = {});

    /// Runs up to the next row. False when there is none.
    bool step();

    [[nodiscard]] std::int64_t integer(int column) const;
    [[nodiscard]] double real(int column) const;
    /// Also for a blob. Valid until the next step.
    [[nodiscard]] std::string_view text(int column) const;

private:
    const Connection& connection_;
    std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
};

/// Takes the write lock at once, and rolls back unless it is committed.
class Transaction {
public:
    explicit Transaction(const Connection& connection);
    ~Transaction();
    Transaction(const Transaction&) = delete;
    Transaction& operator=(const Transaction&) = delete;

    void commit();

private:
    const Connection& connection_;
    bool committed_ = false;
};

} // namespace lathe::sqlite
