#include "table_layout.hpp"

#include "table_cell.hpp"

#include <lathe/base/suggestion.hpp>
#include <lathe/base/units.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace lathe::codec {
namespace {

constexpr std::size_t max_sample_rows = 200;
constexpr std::size_t max_sample_cells = std::size_t{1} << 16U;

struct SampleRow : Row {
    std::size_t numbers = 0;
    std::size_t texts = 0;

    explicit SampleRow(const Row& row) : Row(row) {
        std::size_t words = 0;
        for (const std::string& text : cells) {
            (word_value(text) || is_formula_error(text) ? words
             : is_number(text)                          ? numbers
                                                        : texts) += text.empty() ? 0 : 1;
        }
        // "true" among names is a name.
        (numbers == 0 && texts > 0 ? texts : numbers) += words;
        if (is_comment()) {
            texts += std::exchange(numbers, 0);
        }
    }

    [[nodiscard]] bool is_numeric() const { return numbers > 0 && texts == 0; }
};

/// A table's first rows that are not blank, under one delimiter.
struct Sample {
    char delimiter;
    std::vector<SampleRow> rows; ///< Of those that are skipped, only the last.
    std::size_t widest = 0;      ///< The most numbers in a row.
    std::size_t open_quote = 0;

    Sample(std::string_view text, char mark, std::size_t skip) : delimiter(mark) {
        std::size_t cells = 0;
        open_quote = for_each_row(text, mark, [&](const Row& row) {
            if (row.width() == 0 && (row.cells.size() != 1 || row.number <= skip)) {
                return true;
            }
            if (row.number <= skip) {
                rows.assign(1, SampleRow(row));
                return true;
            }
            const SampleRow& added = rows.emplace_back(row);
            widest = std::max(widest, added.numbers);
            cells += row.cells.size();
            return rows.size() < max_sample_rows && (cells < max_sample_cells || rows.size() < 4);
        });
    }

    /// Counts the first `count` rows only, since another sample may have ended sooner.
    [[nodiscard]] std::pair<std::size_t, std::size_t> score(std::size_t count) const {
        std::pair<std::size_t, std::size_t> sums;
        std::size_t among_text = 0;
        for (const SampleRow& row : std::span(rows).first(std::min(count, rows.size()))) {
            sums.first += row.is_numeric() ? 1 : 0;
            (row.is_numeric() ? sums.second : among_text) += row.numbers;
        }
        // A number in a title says nothing, but a table may have text in every row.
        sums.second += sums.first == 0 ? among_text : 0;
        return sums;
    }

    [[nodiscard]] const SampleRow& first_with(std::size_t count) const {
        return *std::find_if(rows.begin(), rows.end(), [&](const SampleRow& row) { return row.numbers == count; });
    }
};

/// Whether rows such as 1,5 bear a sign of being one number each: a single name above, a row with no comma, 1,05, or
/// a mark between thousands as in 1.234,5.
bool hints_at_one_column(const Sample& split) {
    const SampleRow* above = nullptr;
    for (const SampleRow& row : split.rows) {
        const bool named = above != nullptr && above->numbers == 0 && !above->is_comment() &&
                           above->cells.size() == 1 && above->number + 1 == row.number;
        const std::string_view second = row.cell(1);
        const bool grouped = row.cell(0).find_first_not_of("+-0123456789") != std::string_view::npos ||
                             second.find('.') != std::string_view::npos;
        if (row.is_numeric() &&
            (named || row.numbers == 1 || grouped || (second.size() > 1 && second[0] == '0' && second[1] != '.'))) {
            return true;
        }
        above = &row;
    }
    return false;
}

/// Settles a table in which every row is one number, and also several.
Sample settle(Sample whole, Sample split, const ReadOptions& options, TableOrigin origin) {
    const bool commas = split.delimiter == ',';
    if (commas && (options.decimal == ',' || origin == TableOrigin::tsv)) {
        return whole;
    }
    const bool doubtful = commas ? options.decimal == 0 && (origin == TableOrigin::pasted || hints_at_one_column(split))
                                 : origin == TableOrigin::csv || origin == TableOrigin::tsv;
    if (!doubtful) {
        return split;
    }
    const SampleRow& row = split.first_with(split.widest);
    const auto same = std::find_if(whole.rows.begin(), whole.rows.end(),
                                   [&](const Row& other) { return other.number >= row.number; });
    throw AmbiguousFile(fmt::format("row {}: {} may be one number or {}", row.number,
                                    shown(same == whole.rows.end() ? "" : same->cell(0)), split.widest),
                        {{"one column", "delimiter", "tab"},
                         {format_count(split.widest, "column"), "delimiter", commas ? "comma" : "space"}});
}

/// The delimiter under which the most rows, and then the most cells, are numbers.
Sample choose_delimiter(std::string_view text, const ReadOptions& options, TableOrigin origin) {
    const std::size_t skip = options.skip_rows.value_or(0);
    if (options.delimiter != 0) {
        return {text, options.delimiter, skip};
    }
    // Excel's way to state it.
    if (text.size() > 5 && text.starts_with("sep=") && (text[5] == '\r' || text[5] == '\n')) {
        return {text, text[4], skip};
    }
    Sample best(text, '\t', skip);
    for (const char mark : {';', '|', ',', ' '}) {
        Sample other(text, mark, skip);
        const std::size_t count = std::max<std::size_t>(4, std::min(best.rows.size(), other.rows.size()));
        const auto held = best.score(count);
        const auto offered = other.score(count);
        const bool as_many_rows = offered.first == held.first && held.first > 0;
        if (offered <= held || (mark == ' ' && as_many_rows && best.widest > 1)) {
            continue;
        }
        const bool both_fit = as_many_rows && (mark == ',' || mark == ' ') && best.widest == 1 && other.widest > 1 &&
                              held.second == held.first &&
                              std::none_of(other.rows.begin(), other.rows.end(),
                                           [](const SampleRow& row) { return row.numbers > 0 && row.texts > 0; });
        best = both_fit ? settle(std::move(best), std::move(other), options, origin) : std::move(other);
    }
    return best;
}

/// Whether the cells from `first` on count up in steps of one, and from what.
std::optional<std::int64_t> counts_from(const Row& row, std::size_t first) {
    const std::optional<std::int64_t> start = plain_integer(row.cell(first));
    if (!start || *start < 0 || *start > 9999) {
        return std::nullopt;
    }
    for (std::size_t column = first; column < row.width(); ++column) {
        if (plain_integer(row.cell(column)) != *start + static_cast<std::int64_t>(column - first)) {
            return std::nullopt;
        }
    }
    return start;
}

/// Such as 1.O, 5 kg, about 1.5, full-width digits, <0.5, #NV, null or a lone dash, but not a rule of dashes.
bool resembles_number(std::string_view cell) {
    constexpr std::array gaps{"null", "NULL", "Null", "None", "none", "nil", "n/a", "N/A", "missing"};
    if (std::find(gaps.begin(), gaps.end(), cell) != gaps.end()) {
        return true;
    }
    const std::size_t start = cell.find_first_not_of("+-.,($<>~ ");
    if (start == std::string_view::npos) {
        return cell.size() < 3;
    }
    const std::string_view last_word = cell.substr(cell.rfind(' ') + 1);
    return (cell[start] >= '0' && cell[start] <= '9') || (cell.substr(start) >= "０" && cell.substr(start) < "：") ||
           (cell[0] == '#' && cell.size() > 1) || (is_number(last_word) && !plain_integer(last_word));
}

/// "1-3,5", for columns from 0.
std::string ranges_of(const std::vector<std::size_t>& columns) {
    std::string text;
    for (std::size_t first = 0, last = 0; first < columns.size(); first = ++last) {
        while (last + 1 < columns.size() && columns[last + 1] == columns[last] + 1) {
            ++last;
        }
        text += fmt::format("{}{}", first == 0 ? "" : ",", columns[first] + 1);
        text += last > first ? fmt::format("-{}", columns[last] + 1) : "";
    }
    return text;
}

class LayoutFinder {
public:
    LayoutFinder(const Sample& sample, const ReadOptions& options)
        : sample_(sample), rows_(sample.rows), options_(options) {}

    TableLayout find() {
        layout_.delimiter = sample_.delimiter;
        find_start();
        find_extent();
        if (!options_.skip_rows) {
            question_rows_above();
        }
        find_header();
        if (options_.columns.empty()) {
            question_narrow_header();
            choose_columns();
        } else {
            select_columns();
        }
        if (!options_.skip_rows) {
            question_first_row();
        }
        // A column's missing values are written as "", which must not pass for blank rows.
        while (start_ > 0 && layout_.end == 1 && rows_[start_ - 1].width() == 0) {
            --start_;
        }
        layout_.first_row = rows_[start_].number;
        if (start_ > 0) {
            layout_.notes.insert(layout_.notes.begin(), fmt::format("the numbers start in row {}", layout_.first_row));
        }
        return layout_;
    }

private:
    [[nodiscard]] std::span<const SampleRow> data() const { return std::span(rows_).subspan(start_); }

    void find_start() {
        const auto starts = [&](const SampleRow& row) {
            return options_.skip_rows ? row.number > *options_.skip_rows && row.width() > 0 && !row.is_comment()
                                      : row.is_numeric() || (row.numbers > 0 && row.numbers == sample_.widest);
        };
        start_ = static_cast<std::size_t>(std::find_if(rows_.begin(), rows_.end(), starts) - rows_.begin());
        if (start_ == rows_.size()) {
            refuse_without_numbers();
        }
        // A data frame without names has 0, 1, 2 above its columns, and nothing above the labels of its rows.
        if (!options_.skip_rows && data().size() > 1 && data()[0].cell(0).empty() && counts_from(data()[0], 1) == 0 &&
            !data()[1].cell(0).empty()) {
            ++start_;
            numbered_ = true;
        }
    }

    [[noreturn]] void refuse_without_numbers() const {
        if (sample_.open_quote != 0) {
            refuse_open_quote(sample_.open_quote);
        }
        if (rows_.empty() || options_.skip_rows || rows_.back().width() == 0) {
            refuse(options_.skip_rows ? fmt::format("there are no numbers below row {}", *options_.skip_rows)
                                      : "there are no numbers in it");
        }
        const Row& last = rows_.back();
        refuse(fmt::format(
            "row {}: {} is not a number, and there is none above it{}", last.number, shown(last.cell(last.width() - 1)),
            rows_.size() == max_sample_rows ? "; if they start further down, use the read option skip_rows=N" : ""));
    }

    void find_extent() {
        layout_.begin = rows_[start_].width();
        for (const SampleRow& row : data()) {
            if (!row.is_comment() && row.width() > 0) {
                const auto first =
                    std::find_if(row.cells.begin(), row.cells.end(), [](const auto& cell) { return !cell.empty(); });
                layout_.begin = std::min(layout_.begin, static_cast<std::size_t>(first - row.cells.begin()));
                layout_.end = std::max(layout_.end, std::min(row.width(), rows_[start_].cells.size()));
            }
        }
    }

    [[noreturn]] static void ask_if_header(const Row& row, const std::string& doubt, bool may_be_data) {
        std::vector<AmbiguousFile::Choice> choices{
            {fmt::format("row {} is a header", row.number), "skip_rows", std::to_string(row.number)}};
        if (may_be_data) {
            choices.push_back({fmt::format("row {} is data", row.number), "skip_rows", std::to_string(row.number - 1)});
        }
        throw AmbiguousFile(doubt, choices);
    }

    /// A row just above the numbers that is much like them may be data with a mistake in it.
    void question_rows_above() const {
        for (std::size_t index = numbered_ ? 0 : start_; index-- > 0;) {
            const SampleRow& row = rows_[index];
            const bool as_wide = row.width() == layout_.end;
            if (row.is_comment() || row.width() == 0) {
                continue;
            }
            if (row.numbers == 0 && !(as_wide && std::all_of(row.cells.begin(), row.cells.end(), resembles_number))) {
                return;
            }
            if (as_wide || is_number(row.cell(layout_.begin))) {
                const auto text = std::find_if(row.cells.begin(), row.cells.end(),
                                               [](const auto& cell) { return !cell.empty() && !is_number(cell); });
                const auto column = static_cast<std::size_t>(text - row.cells.begin());
                ask_if_header(row, not_a_number(row, column), false);
            }
        }
    }

    /// Names such as 0, 1, 2 or 2023, 2024 are numbers too.
    void question_first_row() const {
        if (data().size() < 2 || layout_.columns.size() < 2 || !names_.cells.empty()) {
            return;
        }
        const std::optional<std::int64_t> from = counts_from(data()[0], layout_.columns[0]);
        const bool fractions_below =
            std::all_of(layout_.columns.begin(), layout_.columns.end(), [&](std::size_t column) {
                return is_number(data()[1].cell(column)) && !plain_integer(data()[1].cell(column));
            });
        if ((from == 0 && fractions_below) ||
            (from >= 1900 && from <= 2100 && (fractions_below || data()[0].texts > 0))) {
            ask_if_header(data()[0],
                          fmt::format("row {} counts up from {}, as the names of columns do", data()[0].number, *from),
                          true);
        }
    }

    /// Too few names are a sign of unquoted commas within the numbers, or of row labels as R's write.table has them.
    void question_narrow_header() const {
        if (options_.skip_rows || start_ == 0 || !names_.cells.empty()) {
            return;
        }
        const SampleRow& row = rows_[start_ - 1];
        const bool labelled =
            row.width() + 1 == layout_.end && data().size() > 1 && data()[0].cell(0) == "1" && data()[1].cell(0) == "2";
        const bool has_names =
            sample_.delimiter == ',' && std::none_of(row.cells.begin(), row.cells.end(), [](const auto& cell) {
                return cell.empty() || cell.find(' ') != std::string::npos;
            });
        if (row.is_comment() || row.width() < 2 || row.width() >= layout_.end || !(labelled || has_names)) {
            return;
        }
        std::vector<AmbiguousFile::Choice> choices{
            {fmt::format("row {} is a title", row.number), "skip_rows", std::to_string(row.number)}};
        if (labelled) {
            choices.push_back({"column 1 labels the rows", "columns", "2-"});
        }
        throw AmbiguousFile(fmt::format("row {} names {}, but row {} has {}", row.number,
                                        format_count(row.width(), "column"), data()[0].number, layout_.end),
                            choices);
    }

    void find_header() {
        for (std::size_t index = start_; index-- > 0 && names_.cells.empty();) {
            Row row = rows_[index];
            if (row.cell(0) == "#") {
                row.cells.erase(row.cells.begin());
            } else if (row.is_comment()) {
                row.cells[0] = std::string(trimmed(row.cell(0).substr(1)));
            }
            // A named column counts even if it is empty.
            if (row.width() >= layout_.end && row.width() <= rows_[start_].cells.size()) {
                layout_.end = row.width();
                while (layout_.begin > 0 && !row.cell(layout_.begin - 1).empty()) {
                    --layout_.begin;
                }
                names_ = row;
            }
        }
    }

    template <typename Test>
    [[nodiscard]] bool any_cell(std::size_t column, const Test& test) const {
        return std::any_of(data().begin(), data().end(), [&](const SampleRow& row) {
            return row.numbers > 0 && !row.cell(column).empty() && test(row.cell(column));
        });
    }

    void choose_columns() {
        std::size_t first = layout_.begin;
        const auto is_fraction = [](std::string_view cell) { return is_number(cell) && !plain_integer(cell); };
        if (!names_.cells.empty() && names_.cell(first).empty() && !names_.cell(first + 1).empty() &&
            !any_cell(first, is_fraction)) {
            layout_.notes.push_back(fmt::format("column {} labels the rows", ++first));
        }
        std::optional<std::size_t> text;
        for (std::size_t column = first; column < layout_.end; ++column) {
            if (any_cell(column, is_number) || !any_cell(column, [](std::string_view) { return true; })) {
                layout_.columns.push_back(column);
            } else if (!text) {
                text = column;
            }
        }
        if (text) {
            const Row& row = *std::find_if(data().begin(), data().end(),
                                           [&](const SampleRow& r) { return r.numbers > 0 && !r.cell(*text).empty(); });
            const std::string cause = not_a_number(row, *text);
            if (layout_.columns.empty()) {
                refuse(cause);
            }
            throw AmbiguousFile(cause, {{"only the columns of numbers", "columns", ranges_of(layout_.columns)}});
        }
    }

    /// Returns whether a column has the name.
    bool select_named(std::string_view name) {
        const auto found = std::find(names_.cells.begin(), names_.cells.end(), name);
        if (name.empty() || found == names_.cells.end()) {
            return false;
        }
        if (std::count(found, names_.cells.end(), name) > 1) {
            refuse(fmt::format("several columns are named {}; give the number of one", shown(name)));
        }
        layout_.columns.push_back(static_cast<std::size_t>(found - names_.cells.begin()));
        return true;
    }

    void select(std::string_view item) {
        const std::size_t dash = item.find('-');
        const auto end = static_cast<std::int64_t>(layout_.end);
        const auto first = plain_integer(item.substr(0, dash));
        const auto last = dash == std::string_view::npos ? first
                          : dash + 1 == item.size()      ? end
                                                         : plain_integer(item.substr(dash + 1));
        // A name such as 2024 is no column's number.
        if (first > end && select_named(item)) {
            return;
        }
        if (first && last) {
            if (*first < 1 || *first > *last || *last > end || layout_.columns.size() > max_table_columns) {
                refuse(fmt::format("it has columns 1 to {}, not {}", layout_.end, shown(item)));
            }
            for (std::int64_t column = *first; column <= *last; ++column) {
                layout_.columns.push_back(static_cast<std::size_t>(column - 1));
            }
        } else if (!select_named(item)) {
            refuse(
                fmt::format("it has no column {}{}", shown(item),
                            names_.cells.empty() ? "; its columns have only numbers" : suggestion(item, names_.cells)));
        }
    }

    void select_columns() {
        const std::string_view list = options_.columns;
        if (list.find_first_not_of("0123456789,- ") != std::string_view::npos && select_named(list)) {
            return;
        }
        for (std::size_t from = 0, comma = 0; comma != std::string_view::npos; from = comma + 1) {
            comma = list.find(',', from);
            select(trimmed(list.substr(from, comma - from)));
        }
    }

    const Sample& sample_;
    const std::vector<SampleRow>& rows_;
    const ReadOptions& options_;
    std::size_t start_ = 0; ///< The index of the first row of numbers.
    bool numbered_ = false; ///< Whether the header is 0, 1, 2.
    Row names_;
    TableLayout layout_;
};

} // namespace

TableLayout find_layout(std::string_view text, const ReadOptions& options, TableOrigin origin) {
    const Sample sample = choose_delimiter(text, options, origin);
    return LayoutFinder(sample, options).find();
}

std::string place_of(std::size_t row, std::size_t column) {
    return fmt::format("row {}, column {}", row, column + 1);
}

std::string not_a_number(const Row& row, std::size_t column) {
    const std::string_view cell = row.cell(column);
    return fmt::format("{}: {} is {}", place_of(row.number, column), shown(cell),
                       is_formula_error(cell) ? "a spreadsheet's error; correct the formula, or put NaN in its place"
                       : is_utf8(cell)        ? "not a number"
                                              : "not a number, and not UTF-8; save the table as UTF-8");
}

void refuse_open_quote(std::size_t row) {
    refuse(fmt::format("row {} opens a quote that is never closed; the text may be truncated", row));
}

} // namespace lathe::codec
