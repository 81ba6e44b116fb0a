#include "problem_guess.hpp"

#include "group_guess.hpp"
#include "scalar_names.hpp"
#include "size_terms.hpp"

#include <fmt/core.h>

#include <cmath>

namespace lathe::guessing {
namespace {

bool is_integer(const Parameter& parameter) {
    return parameter.element && !is_floating(*parameter.element);
}

class Solver {
public:
    Solver(const KernelText& text, const KernelInfo& kernel)
        : text_(text), body_(text.body()), kernel_(kernel), ranges_(body_, surroundings_) {}

    ProblemGuess solve() {
        guess_.group = guess_group(text_, kernel_);
        surroundings_.group = guess_.group.counts;
        read_parameters();
        for (const Parameter& parameter : kernel_.parameters) {
            if (parameter.kind == ParameterKind::buffer) {
                guess_.buffers[parameter.name].use = find_use(parameter.name, parameter.size, body_, ranges_);
            }
        }
        for (const Loop& loop : ranges_.outline().loops) {
            trips_.push_back(ranges_.trips(loop).value_or(1));
        }
        choose_items();
        choose_index_limits();
        choose_values();
        for (auto& entry : guess_.buffers) {
            entry.second.shape = shape_of(entry.second.use);
        }
        size_local_memory();
        spell_launch();
        return guess_;
    }

private:
    void add_scalar(const std::string& spelling, const std::string& name) {
        std::optional<int> fixed = fixed_integer(name);
        for (std::size_t at = 0; at < body_.size() && !fixed; ++at) {
            // The distances and masks of a sorting network look like sizes by their names.
            fixed = body_[at] == name && body_.is(at - 1, {"^", "&", "<<", ">>"}) ? std::optional(1) : std::nullopt;
        }
        scalars_.push_back(name);
        surroundings_.scalars[spelling] =
            fixed && *fixed < 2 ? Polynomial(*fixed) : Polynomial::symbol(fixed ? small_mark + name : name);
        if (fixed) {
            values_[name] = values_[small_mark + name] = *fixed;
            fixed_.insert(name);
        }
    }

    void read_parameters() {
        for (const Parameter& parameter : kernel_.parameters) {
            if (parameter.kind == ParameterKind::buffer && is_integer(parameter)) {
                surroundings_.integer_buffers.insert(parameter.name);
            } else if (parameter.kind == ParameterKind::value && is_integer(parameter)) {
                for (unsigned lane = 0; lane < std::min(parameter.lanes, 4U); ++lane) {
                    const std::string suffix(parameter.lanes > 1 ? 1 : 0, "xyzw"[lane]);
                    add_scalar(parameter.name + (suffix.empty() ? "" : "." + suffix),
                               parameter.name + (suffix.empty() ? "" : "_" + suffix));
                }
            } else if (parameter.kind == ParameterKind::value && !parameter.element) {
                for (const StructField& field : text_.fields_of(parameter)) {
                    if (!is_floating(field.element) && field.count == 1) {
                        add_scalar(parameter.name + "." + field.name, field.name);
                    }
                }
            }
        }
    }

    [[nodiscard]] bool grows(const std::string& name) const { return !fixed_.contains(unmarked(name)); }

    /// In `y * width + x`, x runs up to width.
    [[nodiscard]] std::optional<Polynomial> row_length(const std::string& symbol) const {
        for (const auto& entry : guess_.buffers) {
            const auto& terms = entry.second.use.extent.terms();
            const auto [names, coefficient] = term_of(entry.second.use.extent);
            const auto lone = terms.find({symbol});
            // A symbol for items sorts before any name.
            if (lone != terms.end() && lone->second > 0 && !names.empty() && names[0] != symbol && names[0][0] == '#') {
                if (names.size() == 2 && names[1][0] != '#' && !names_a_pitch(names[1])) {
                    return Polynomial({names[1]}, 1 / lone->second);
                }
                if (names.size() == 1 && coefficient >= 64 && coefficient > lone->second) {
                    return coefficient / lone->second;
                }
            }
        }
        return std::nullopt;
    }

    /// A size that no dimension and no loop has taken, or else a new one.
    std::string free_size(unsigned dimension) {
        std::vector<std::string> candidates;
        std::ranges::copy_if(scalars_, std::back_inserter(candidates), [&](const std::string& name) {
            const auto mentions = [&](const Polynomial& value) {
                return std::ranges::count(value.symbols(), name) > 0;
            };
            return names_a_size(name) && !names_a_pitch(name) && grows(name) &&
                   std::ranges::none_of(items_, mentions) && std::ranges::none_of(trips_, mentions);
        });
        if (!candidates.empty()) {
            return candidates[0];
        }
        const auto is_plain = [&](const std::string& name) { return names_a_size(name) && grows(name); };
        if (guess_.group.rank > 1 && std::ranges::count_if(scalars_, is_plain) == 1 &&
            lower_case(*std::ranges::find_if(scalars_, is_plain)) == "n") {
            return *std::ranges::find_if(scalars_, is_plain);
        }
        std::string name = guess_.group.rank == 1 ? "n" : std::array{"width", "height", "depth"}.at(dimension);
        while (std::ranges::count(scalars_, name) > 0 && !grows(name)) {
            name += "_";
        }
        made_up_.push_back(name);
        return name;
    }

    /// How many elements each item along a dimension stands for.
    [[nodiscard]] double elements_per_item(const std::string& symbol) const {
        double most = 0;
        for (const auto& entry : guess_.buffers) {
            for (const auto& [names, coefficient] : entry.second.use.extent.terms()) {
                most = std::max(most, std::ranges::count(names, symbol) > 0 ? coefficient : 0);
            }
        }
        return most > 0 && most <= 32 ? most : 1;
    }

    /// The size by which a flat index is split into a row and a column, as in `i / width` and `i % width`.
    [[nodiscard]] std::optional<std::string> flat_row_length() const {
        const auto follows = [&](const std::string& op, const std::string& name) {
            const std::array pair{op, name};
            return std::search(body_.all().begin(), body_.all().end(), pair.begin(), pair.end()) != body_.all().end();
        };
        const auto found = std::ranges::find_if(
            scalars_, [&](const std::string& name) { return grows(name) && follows("/", name) && follows("%", name); });
        return guess_.group.rank == 1 && found != scalars_.end() ? std::optional(*found) : std::nullopt;
    }

    void choose_items() {
        std::array<bool, 3> chosen{};
        for (unsigned dimension = 0; dimension < 3; ++dimension) {
            const std::optional<Polynomial> guarded = ranges_.items()[dimension];
            const std::optional<Polynomial> known = guarded ? guarded : row_length(items_symbol(dimension));
            const bool asked = text_.asks(Query::global_id, dimension) || text_.asks(Query::group_id, dimension);
            chosen[dimension] = known || (!asked && (body_.size() > 0 || dimension > 0));
            items_[dimension] = known.value_or(static_cast<double>(guess_.group[dimension]));
            one_group_ = one_group_ && !asked;
        }
        one_group_ = one_group_ && text_.asks(Query::local_id, 0);
        if (const std::optional<std::string> row = flat_row_length(); row && !chosen[0]) {
            items_[0] = Polynomial::symbol(*row);
            const bool square = std::ranges::count_if(scalars_, names_a_size) <= 1;
            items_[0] = items_[0] * Polynomial::symbol(square ? *row : free_size(0));
            chosen[0] = true;
        }
        // A kernel with a constant row length and no sizes is taken to be square.
        if (guess_.group.rank == 2 && chosen[0] != chosen[1] && std::ranges::none_of(scalars_, names_a_size)) {
            const Polynomial side = items_[chosen[0] ? 0 : 1];
            if (side.degree() == 0 && side.evaluate() > static_cast<double>(guess_.group.total())) {
                items_[0] = items_[1] = side;
                chosen[0] = chosen[1] = true;
            }
        }
        for (unsigned dimension = 0; dimension < 3; ++dimension) {
            if (!chosen[dimension]) {
                items_[dimension] = Polynomial({free_size(dimension)}, 1 / elements_per_item(items_symbol(dimension)));
            }
        }
        for (unsigned dimension = 0; dimension < 3; ++dimension) {
            substitute(items_symbol(dimension), items_[dimension]);
        }
    }

    void substitute(const std::string& symbol, const Polynomial& value) {
        substitutions_.emplace_back(symbol, value);
        for (auto& entry : guess_.buffers) {
            entry.second.use.extent = entry.second.use.extent.substituted(symbol, value);
        }
        for (Polynomial& trips : trips_) {
            trips = trips.substituted(symbol, value);
        }
    }

    /// The elements that the whole problem has, for a buffer whose own use does not tell.
    Polynomial whole_problem() {
        Polynomial largest(term_of(items_[0] * items_[1] * items_[2]).first, 1);
        for (const auto& entry : guess_.buffers) {
            const Polynomial leading(term_of(entry.second.use.extent).first, 1);
            const auto is_data = [](const std::string& name) { return name[0] == '@'; };
            largest = std::ranges::none_of(leading.symbols(), is_data) ? greater(largest, leading) : largest;
        }
        if (largest.degree() == 0 && items_[0].evaluate() > static_cast<double>(guess_.group[0])) {
            return items_[0] * items_[1] * items_[2];
        }
        if (largest.degree() == 0) {
            largest = Polynomial::symbol(free_size(0));
        }
        return largest;
    }

    [[nodiscard]] std::optional<Polynomial> bins() const {
        const auto found = std::ranges::find_if(scalars_, names_bins);
        return found != scalars_.end() ? std::optional(Polynomial::symbol(small_mark + *found)) : std::nullopt;
    }

    void choose_index_limits() {
        for (const Parameter& parameter : kernel_.parameters) {
            const std::string symbol = data_symbol(parameter.name);
            const auto mentions = [&](const Polynomial& value) {
                return std::ranges::count(value.symbols(), symbol) > 0;
            };
            if (!surroundings_.integer_buffers.contains(parameter.name)) {
                continue;
            }
            const bool indexes =
                std::ranges::any_of(guess_.buffers, [&](const auto& b) { return mentions(b.second.use.extent); });

            BufferGuess& buffer = guess_.buffers[parameter.name];
            for (const Loop& loop : ranges_.outline().loops) {
                const std::optional<Range> start = ranges_.of(loop.start);
                buffer.holds_offsets = buffer.holds_offsets || (loop.limit && start && mentions(start->high));
            }
            Polynomial limit = parameter.element == ElementType::i8 ? 128 : 256;
            if (size_of(*parameter.element) > 2 && indexes) {
                const Monomial sizes = term_of(items_[0].degree() > 0 ? items_[0] : buffer.use.extent).first;
                limit = bins().value_or(sizes.empty() || sizes[0][0] == '@' ? limit : Polynomial::symbol(sizes[0]));
            }
            buffer.holds_offsets = buffer.holds_offsets && size_of(*parameter.element) > 2;
            buffer.index_limit = indexes ? std::optional(spelled(limit)) : std::nullopt;
            substitute(symbol, limit);
        }
    }

    /// For `lda` in `row * lda + column`: the size that `column` runs up to.
    [[nodiscard]] std::optional<std::string> pitch_follows(const std::string& pitch) const {
        for (const auto& entry : guess_.buffers) {
            const Polynomial& extent = entry.second.use.extent;
            for (const auto& [names, coefficient] : extent.terms()) {
                if (names.size() == 1 && coefficient == 1 && !names_a_pitch(names[0]) && grows(names[0]) &&
                    std::ranges::count(term_of(extent).first, pitch) > 0) {
                    return names[0];
                }
            }
        }
        return std::nullopt;
    }

    [[nodiscard]] std::size_t growing_degree(const Polynomial& value) const {
        return std::ranges::count_if(term_of(value).first, [&](const std::string& name) { return grows(name); });
    }

    /// The items, times the trips of the longest nest of loops.
    [[nodiscard]] Polynomial total_work() const {
        const std::vector<Loop>& loops = ranges_.outline().loops;
        Polynomial most = (items_[0] * items_[1] * items_[2]).leading_term();
        std::vector<std::pair<std::size_t, Polynomial>> open{{body_.size() + 1, most}};
        for (std::size_t index = 0; index < loops.size(); ++index) {
            while (open.size() > 1 && open.back().first <= loops[index].extent.begin) {
                open.pop_back();
            }
            open.emplace_back(loops[index].extent.end, open.back().second * greater(trips_[index].leading_term(), 1));
            most = greater(most, open.back().second);
        }
        return most;
    }

    /// Keeps the largest buffer near a million elements, and the work at tens of millions of steps.
    [[nodiscard]] double common_extent() const {
        std::size_t degree = 1;
        for (const auto& entry : guess_.buffers) {
            degree = std::max(degree, growing_degree(entry.second.use.extent));
        }
        if (one_group_) {
            return static_cast<double>(guess_.group[0]);
        }
        const Polynomial work = total_work();
        degree = std::max(degree, growing_degree(work));
        constexpr std::array extents{1 << 20, 1024, 256, 64, 16, 8};
        const bool is_volume = degree == 3 && growing_degree(items_[0] * items_[1] * items_[2]) == 3;
        double extent = is_volume ? 128 : extents.at(std::min(degree, extents.size()) - 1);
        const auto work_at = [&](double value) {
            std::map<std::string, double> values = values_;
            for (const std::string& name : work.symbols()) {
                values.emplace(name, value);
            }
            return work.evaluate(values);
        };
        // Below 256, a size would stop being a multiple of the usual tiles.
        while (extent > 256 && work_at(extent) > 0x1p26) {
            extent /= 2;
        }
        return extent;
    }

    void choose_values() {
        std::map<std::string, std::string> pitches;
        for (const std::string& name : scalars_) {
            if (const auto follows = names_a_pitch(name) ? pitch_follows(name) : std::nullopt) {
                pitches[name] = *follows;
            } else if (contains_any(lower_case(name), {"stride"}) && fixed_.insert(name).second) {
                values_[name] = 1;
            }
        }
        for (auto& entry : guess_.buffers) {
            if (BufferUse& use = entry.second.use; use.unclear || use.extent == 0) {
                use.extent =
                    greater(use.extent, use.accumulated && bins() ? *bins() : whole_problem() * use.cast_ratio);
            }
        }
        std::set<std::string> needed(made_up_.begin(), made_up_.end());
        const auto need = [&](const Polynomial& value) {
            std::ranges::copy(term_of(value).first, std::inserter(needed, needed.end()));
        };
        std::ranges::for_each(items_, need);
        std::ranges::for_each(trips_, need);
        for (const auto& entry : guess_.buffers) {
            need(entry.second.use.extent);
        }
        for (const auto& entry : substitutions_) {
            need(entry.second);
        }
        const double extent = common_extent();
        std::vector<std::string> names = scalars_;
        names.insert(names.end(), made_up_.begin(), made_up_.end());
        for (const std::string& name : names) {
            const bool is_size = needed.contains(name) || (grows(name) ? names_a_size(name) : values_[name] > 1);
            values_.emplace(name, is_size ? extent : 1);
            const auto value = static_cast<std::int64_t>(values_[name]);
            if (!is_size) {
                guess_.integers[name] = value;
            } else if (std::ranges::count(guess_.sizes, name, &std::pair<std::string, std::string>::first) == 0) {
                const bool tied =
                    pitches.contains(name) && (needed.contains(pitches[name]) || names_a_size(pitches[name]));
                guess_.sizes.emplace_back(name, tied ? spelled({pitches[name]}, 1) : fmt::format("{}", value));
            }
        }
    }

    [[nodiscard]] std::vector<std::string> shape_of(const BufferUse& use) const {
        auto [names, coefficient] = term_of(use.extent);
        if (names.empty()) {
            const std::int64_t total = rounded_up(coefficient);
            const std::int64_t row = guess_.group.rank > 1 ? rounded_up(items_[0].constant().value_or(1)) : 1;
            return row > 1 && total > row && total % row == 0
                       ? std::vector{spelled({}, coefficient / static_cast<double>(row)),
                                     spelled({}, static_cast<double>(row))}
                       : std::vector{spelled({}, coefficient)};
        }
        // What multiplies an index is an inner dimension. Among equals, the launch's first dimension is innermost.
        std::ranges::stable_sort(names, {}, [&](const std::string& name) {
            const auto along = [&](unsigned dimension) {
                return std::ranges::count(items_[dimension].symbols(), name) > 0;
            };
            return std::tuple(use.strides.contains(unmarked(name)), !grows(name), along(0), along(1),
                              std::ranges::find(scalars_, name));
        });
        // An output of half the width and half the height shares its fraction out as the launch does.
        const auto [launched, share] = term_of(items_[0]);
        const double inner = names.size() > 1 && launched == Monomial{names.back()} && coefficient < 1
                                 ? std::clamp(share, coefficient, 1.0)
                                 : 1;
        const double outer = std::min(coefficient / inner, 1.0);
        std::vector<std::string> shape;
        for (const std::string& name : names) {
            shape.push_back(spelled({name}, shape.empty() ? outer : shape.size() + 1 == names.size() ? inner : 1));
        }
        if (coefficient > 1) {
            shape.push_back(spelled({}, coefficient));
        }
        const double held =
            Polynomial(names, coefficient > 1 ? std::ceil(coefficient - 1e-6) : coefficient).evaluate(values_);
        if (const double missing = use.extent.evaluate(values_) - held; missing >= 1) {
            const double slice = held / (values_.at(names[0]) * outer);
            shape[0] += fmt::format(" + {}", rounded_up(missing / slice));
        }
        return shape;
    }

    [[nodiscard]] std::size_t local_elements(const std::string& pointer, std::size_t element_size) {
        const BufferUse use = find_use(pointer, element_size, body_, ranges_);
        Polynomial extent = use.extent;
        for (const auto& [symbol, value] : substitutions_) {
            extent = extent.substituted(symbol, value);
        }
        // Every device has this much; a reach beyond it is more likely a poor estimate.
        const double most = 32768.0 / static_cast<double>(std::max<std::size_t>(element_size, 1));
        const auto group = static_cast<double>(guess_.group.total());
        const double wanted = std::max(extent.evaluate(values_), use.unclear ? 4 * group : group);
        return static_cast<std::size_t>(rounded_up(std::min(wanted, most)));
    }

    void size_local_memory() {
        for (const Parameter& parameter : kernel_.parameters) {
            if (parameter.kind == ParameterKind::local) {
                guess_.local_elements[parameter.name] = local_elements(parameter.name, parameter.size);
            }
        }
        const std::size_t at = std::ranges::find(body_.all(), "extern") - body_.all().begin();
        if (body_[at + 1] == "__shared__") {
            const std::size_t name = body_.forward_to(at, {"[", ";"}) - 1;
            const std::optional<BuiltinType> type = builtin_type(body_[name - 1]);
            const std::size_t size = type ? std::max<std::size_t>(size_of(type->element) * type->lanes, 4) : 8;
            guess_.dynamic_shared_bytes = size * local_elements(body_[name], size);
        }
    }

    void spell_launch() {
        for (unsigned dimension = 0; dimension < guess_.group.rank; ++dimension) {
            const auto [names, coefficient] = term_of(items_[dimension]);
            guess_.counts_groups = guess_.counts_groups || (!names.empty() && coefficient > 1);
        }
        for (unsigned dimension = 0; dimension < guess_.group.rank; ++dimension) {
            const double scale = guess_.counts_groups ? 1 / static_cast<double>(guess_.group[dimension]) : 1;
            guess_.launch.push_back(spelled(items_[dimension] * scale));
        }
    }

    const KernelText& text_;
    const Words& body_;
    const KernelInfo& kernel_;
    Surroundings surroundings_;
    IndexRanges ranges_;
    ProblemGuess guess_;
    std::vector<std::string> scalars_; ///< The integer ones, in order.
    std::vector<std::string> made_up_; ///< Sizes that no parameter stands for.
    std::set<std::string> fixed_;
    std::map<std::string, double> values_;
    std::array<Polynomial, 3> items_;
    std::vector<Polynomial> trips_; ///< One for each loop.
    std::vector<std::pair<std::string, Polynomial>> substitutions_;
    bool one_group_ = true;
};

} // namespace

ProblemGuess guess_problem(const KernelText& text, const KernelInfo& kernel) {
    return Solver(text, kernel).solve();
}

} // namespace lathe::guessing
