// Reads and writes numbers as text: CSV, TSV and what a spreadsheet puts on the clipboard.
#include "table_cell.hpp"
#include "table_layout.hpp"

#include <lathe/base/units.hpp>

#include <fmt/format.h>

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace lathe::codec {
namespace {

/// What Excel saves as "Unicode Text".
std::string from_utf16(std::string_view text) {
    std::string result(text.size() / 2 * 3, '\0');
    char* from = const_cast<char*>(text.data());
    char* to = result.data();
    std::size_t unread = text.size();
    std::size_t room = result.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if (reinterpret_cast<std::intptr_t>(converter) != -1) {
        iconv(converter, &from, &unread, &to, &room);
        iconv_close(converter);
    }
    if (unread > 0) {
        refuse(fmt::format("it starts as UTF-16 text, but byte {} cannot be read so",
                           format_count(text.size() - unread + 1)));
    }
    result.resize(result.size() - room);
    return result;
}

std::string_view mark_name(char decimal) {
    return decimal == ',' ? "comma" : "point";
}

class TableReader {
public:
    TableReader(TableLayout layout, const ReadOptions& options)
        : layout_(std::move(layout)), options_(options), decimal_(options.decimal) {}

    void add(const Row& row) {
        if (row.number < layout_.first_row || row.is_comment()) {
            return;
        }
        if (row.width() == 0 && (row.cells.size() != 1 || layout_.end != 1)) {
            ++blank_run_;
            return;
        }
        blank_rows_ += std::exchange(blank_run_, 0);
        require_extent(row);
        if (values_.size() + layout_.columns.size() > max_table_bytes / 2) {
            refuse(fmt::format("it has more than {} numbers", format_count(max_table_bytes / 2)));
        }
        row_numbers_.push_back(row.number);
        for (const std::size_t column : layout_.columns) {
            values_.push_back(value_of(row, column));
        }
    }

    StoredTensor finish() {
        settle_decimal();
        if (blank_rows_ > 0) {
            layout_.notes.push_back(format_count(blank_rows_, "blank row") + " left out");
        }
        const std::size_t columns = layout_.columns.size();
        const std::size_t rows = row_numbers_.size();
        const TensorSpec spec{options_.type ? *options_.type : natural_type(),
                              rows == 1 || columns == 1 ? Shape{values_.size()} : Shape{rows, columns}};
        const HostTensor tensor(
            spec, Bytes::build(spec.bytes(), [&](std::span<std::byte> to) {
                for (std::size_t index = 0; index < values_.size(); ++index) {
                    if (!store_scalar(spec.type, values_[index], to.data() + index * size_of(spec.type))) {
                        refuse(fmt::format("{}: {} does not fit {}", place_at(index), format_scalar(values_[index]),
                                           to_string(spec.type)));
                    }
                }
            }));
        return {{.spec = spec, .note = fmt::format("{}", fmt::join(layout_.notes, "; "))},
                [tensor] { return HostTensor(tensor.spec(), tensor.bytes()); }};
    }

private:
    [[nodiscard]] std::string place_at(std::size_t index) const {
        return place_of(row_numbers_[index / layout_.columns.size()], layout_.columns[index % layout_.columns.size()]);
    }

    void require_extent(const Row& row) const {
        if (row.cells.size() < layout_.end || row.width() > layout_.end) {
            const bool is_text = std::none_of(row.cells.begin(), row.cells.end(), is_number);
            const std::size_t count = row.cells.size() < layout_.end ? row.cells.size() : row.width();
            refuse(is_text && !row.cell(0).empty()
                       ? not_a_number(row, 0)
                       : fmt::format("row {} has {}, but row {} has {}", row.number, format_count(count, "cell"),
                                     layout_.first_row, layout_.end));
        }
        for (std::size_t column = 0; column < layout_.begin; ++column) {
            if (!row.cell(column).empty()) {
                refuse(fmt::format("{}: {} stands in a column that is empty above it", place_of(row.number, column),
                                   shown(row.cell(column))));
            }
        }
    }

    Scalar value_of(const Row& row, std::size_t column) {
        const std::string_view cell = row.cell(column);
        if (cell.empty()) {
            if (!options_.empty) {
                throw AmbiguousFile(place_of(row.number, column) + " is empty",
                                    {{"empty cells are NaN", "empty", "nan"}, {"empty cells are 0", "empty", "0"}});
            }
            return *options_.empty;
        }
        const bool single = options_.type == ElementType::f32;
        const std::optional<Scalar> value = cell_value(cell, decimal_ == 0 ? '.' : decimal_, single);
        if (value && (decimal_ != 0 || cell.find_first_of(".,") == std::string_view::npos)) {
            return *value;
        }
        const std::optional<Scalar> other = cell_value(cell, decimal_ == ',' ? '.' : ',', single);
        const auto named = [&] { return fmt::format("{}: {}", place_of(row.number, column), shown(cell)); };
        if (!value && !other) {
            refuse(is_number(cell) ? named() + " is beyond the range of f64" : not_a_number(row, column));
        }
        if (decimal_ != 0) {
            refuse(fmt::format("{} is not a number with a decimal {}{}", named(), mark_name(decimal_), evidence_));
        }
        if (!value || !other) {
            decimal_ = value ? '.' : ',';
            evidence_ = fmt::format(", which {} has in {}", shown(cell), place_of(row.number, column));
            return value ? *value : *other;
        }
        Doubt& doubt = cell.find(',') == std::string_view::npos ? point_doubt_ : comma_doubt_;
        if (doubt.cell.empty()) {
            doubt = {named(), std::string(cell), *value, *other};
        }
        comma_readings_.emplace_back(values_.size(), *other);
        return *value;
    }

    /// Where no cell tells the mark, the delimiter may: semicolons go with decimal commas, and all else with points.
    void settle_decimal() {
        if (decimal_ == 0 && !comma_readings_.empty()) {
            const bool semicolons = layout_.delimiter == ';';
            if (const Doubt& odd = semicolons ? point_doubt_ : comma_doubt_; !odd.cell.empty()) {
                const auto choice = [&](const Scalar& value, char mark) {
                    return AmbiguousFile::Choice{
                        fmt::format("it is {}", format_scalar(value, options_.type.value_or(ElementType::f64))),
                        "decimal", std::string(mark_name(mark))};
                };
                throw AmbiguousFile(odd.named + " may have a decimal mark or a separator of thousands",
                                    {choice(odd.with_point, '.'), choice(odd.with_comma, ',')});
            }
            decimal_ = semicolons ? ',' : '.';
            if (layout_.delimiter != ',') {
                layout_.notes.push_back(fmt::format("{} is read with a decimal {}",
                                                    (semicolons ? comma_doubt_ : point_doubt_).cell,
                                                    mark_name(decimal_)));
            }
        }
        for (std::size_t index = 0; decimal_ == ',' && index < comma_readings_.size(); ++index) {
            values_[comma_readings_[index].first] = comma_readings_[index].second;
        }
    }

    /// f64, unless the table is of whole numbers that it would round.
    [[nodiscard]] ElementType natural_type() const {
        const auto is_real = [](const Scalar& value) { return std::holds_alternative<double>(value); };
        const auto is_large = [](const Scalar& value) { return std::abs(to_double(value)) >= 0x1p53; };
        if (std::none_of(values_.begin(), values_.end(), is_real) &&
            std::any_of(values_.begin(), values_.end(), is_large)) {
            std::array<std::byte, sizeof(double)> scratch{};
            for (const ElementType type : {ElementType::i64, ElementType::u64}) {
                if (std::all_of(values_.begin(), values_.end(),
                                [&](const Scalar& value) { return store_scalar(type, value, scratch.data()); })) {
                    return type;
                }
            }
        }
        return ElementType::f64;
    }

    /// The first cell like 1.234, or like 1,234.
    struct Doubt {
        std::string named;
        std::string cell;
        Scalar with_point;
        Scalar with_comma;
    };

    TableLayout layout_;
    const ReadOptions& options_;
    char decimal_;         ///< 0 until a cell tells.
    std::string evidence_; ///< That cell, for messages.
    Doubt point_doubt_;
    Doubt comma_doubt_;
    std::vector<Scalar> values_;
    std::vector<std::pair<std::size_t, Scalar>>
        comma_readings_; ///< For the values that were read before the mark was known.
    std::vector<std::size_t> row_numbers_;
    std::size_t blank_rows_ = 0; ///< Between rows of numbers.
    std::size_t blank_run_ = 0;
};

} // namespace

Listing list_table(std::string_view text, const ReadOptions& options, TableOrigin origin) {
    if (text.size() > max_table_bytes) {
        refuse(fmt::format("it has {}, and a table may have at most {}; save it as .npy", format_bytes(text.size()),
                           format_bytes(max_table_bytes)));
    }
    std::string converted;
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        converted = from_utf16(text);
        text = converted;
    }
    text.remove_prefix(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
    if (text.find('\0') != std::string_view::npos) {
        refuse(text.starts_with("PK") ? "it is a workbook or an archive, not text; save the sheet as CSV"
                                      : "it is not UTF-8 text: it holds zero bytes");
    }
    const TableLayout layout = find_layout(text, options, origin);
    TableReader reader(layout, options);
    const std::size_t open_quote = for_each_row(text, layout.delimiter, [&](const Row& row) {
        reader.add(row);
        return true;
    });
    if (open_quote != 0) {
        refuse_open_quote(open_quote);
    }
    return {reader.finish()};
}

Encoded encode_table(const HostTensor& tensor, char delimiter) {
    if (tensor.shape().size() > 2 || tensor.size() == 0) {
        refuse(fmt::format("a table has up to two dimensions and at least one number, and the tensor is {}",
                           to_string(tensor.spec())));
    }
    const std::size_t columns = tensor.shape().size() == 2 ? tensor.shape()[1] : 1;
    Encoded file;
    for (std::size_t offset = 0; offset < tensor.size(); ++offset) {
        const std::string cell = format_scalar(tensor.at(offset), tensor.type());
        file.head += cell;
        // With its point, 0.0, 1.0, 2.0 cannot pass for a header.
        file.head += is_floating(tensor.type()) && cell.find_first_of(".en") == std::string::npos ? ".0" : "";
        file.head += (offset + 1) % columns == 0 ? '\n' : delimiter;
    }
    return file;
}

} // namespace lathe::codec
