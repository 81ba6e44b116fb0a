#include "table_rows.hpp"

#include "codec.hpp"
#include "table_cell.hpp"

#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <csv.h>

#include <algorithm>
#include <utility>

namespace lathe::codec {
namespace {

/// Collects what libcsv reports. Its callers act on that afterwards, so that their errors need not pass through C.
class Splitter {
public:
    explicit Splitter(char delimiter) : spaced_(delimiter == ' ') {
        csv_init(&parser_, CSV_REPALL_NL);
        csv_set_delim(&parser_, static_cast<unsigned char>(delimiter));
        csv_set_blk_size(&parser_, std::size_t{1} << 16U);
    }
    ~Splitter() { csv_free(&parser_); }
    Splitter(const Splitter&) = delete;
    Splitter& operator=(const Splitter&) = delete;

    void feed(std::string text) {
        if (spaced_) {
            std::replace(text.begin(), text.end(), '\t', ' ');
        }
        if (csv_parse(&parser_, text.data(), text.size(), on_cell, on_row, this) != text.size()) {
            throw std::bad_alloc();
        }
        if (widest_ > max_table_columns) {
            refuse(fmt::format("a row has more than {} cells", format_count(max_table_columns)));
        }
    }

    /// False inside a quote.
    bool finish() {
        csv_set_opts(&parser_, CSV_STRICT | CSV_STRICT_FINI);
        return csv_fini(&parser_, on_cell, on_row, this) == 0;
    }

    [[nodiscard]] std::size_t row_number() const { return number_; }

    std::vector<Row> finished;

private:
    static void on_cell(void* text, std::size_t size, void* handle) {
        Splitter& self = *static_cast<Splitter*>(handle);
        const std::string_view cell = trimmed({static_cast<const char*>(text), size});
        if (!cell.empty() || !self.spaced_) {
            self.cells_.emplace_back(cell);
            self.widest_ = std::max(self.widest_, self.cells_.size());
        }
    }

    static void on_row(int terminator, void* handle) {
        Splitter& self = *static_cast<Splitter*>(handle);
        const bool ends_crlf = self.after_return_ && terminator == '\n' && self.cells_.empty();
        self.after_return_ = terminator == '\r';
        if (!ends_crlf) {
            const std::size_t count = self.cells_.size();
            self.finished.push_back({self.number_++, std::exchange(self.cells_, {})});
            self.cells_.reserve(count);
        }
    }

    csv_parser parser_{};
    bool spaced_;
    bool after_return_ = false;
    std::size_t number_ = 1;
    std::size_t widest_ = 0;
    std::vector<std::string> cells_;
};

} // namespace

std::size_t Row::width() const {
    std::size_t count = cells.size();
    while (count > 0 && cells[count - 1].empty()) {
        --count;
    }
    return count;
}

std::string_view Row::cell(std::size_t column) const {
    return column < cells.size() ? std::string_view(cells[column]) : std::string_view();
}

bool Row::is_comment() const {
    const std::string_view first = cell(0);
    return first.starts_with('#') && (first.size() == 1 || first[1] == ' ' || (first[1] >= 'a' && first[1] <= 'z')) &&
           !is_number(first);
}

std::size_t for_each_row(std::string_view text, char delimiter, const std::function<bool(const Row&)>& visit) {
    constexpr std::size_t stretch = 4096;
    Splitter splitter(delimiter);
    bool closed = true;
    for (bool last = false; !last; text.remove_prefix(std::min(stretch, text.size()))) {
        splitter.feed(std::string(text.substr(0, stretch)));
        last = text.size() <= stretch;
        closed = !last || splitter.finish();
        if (!std::all_of(splitter.finished.begin(), splitter.finished.end(), std::cref(visit))) {
            return 0;
        }
        splitter.finished.clear();
    }
    return closed ? 0 : splitter.row_number();
}

} // namespace lathe::codec
