#include "index_ranges.hpp"

#include "kernel_text.hpp"

#include <charconv>
#include <cmath>

namespace lathe::guessing {
namespace {

using Estimate = std::optional<Range>;

Range exactly(const Polynomial& value) {
    return {value, value};
}

Estimate either(const Estimate& a, const Estimate& b) {
    return a && b ? Estimate({lesser(a->low, b->low), greater(a->high, b->high)}) : std::nullopt;
}

/// From the loosest. -1 for a word that is no binary operator.
int precedence(const std::string& word) {
    static const std::map<std::string, int> levels{
        {"?", 0}, {"||", 1}, {"&&", 1}, {"|", 2},  {"^", 2}, {"&", 3}, {"==", 4}, {"!=", 4}, {"<", 4}, {"<=", 4},
        {">", 4}, {">=", 4}, {"<<", 5}, {">>", 5}, {"+", 6}, {"-", 6}, {"*", 7},  {"/", 7},  {"%", 7}};
    const auto found = levels.find(word);
    return found == levels.end() ? -1 : found->second;
}

/// The operator that is applied last; phrase.end when there is none.
std::size_t last_operator(const Words& words, Phrase phrase) {
    std::size_t last = phrase.end;
    int loosest = 8;
    for (std::size_t at = phrase.begin; at < phrase.end; at = std::max(at, words.partner(at)) + 1) {
        const int level = precedence(words[at]);
        if (level >= 0 && at > phrase.begin && precedence(words[at - 1]) < 0 && level <= loosest && loosest > 0) {
            last = at;
            loosest = level;
        }
    }
    return last;
}

Estimate literal(std::string_view word) {
    const bool hexadecimal = word.starts_with("0x") || word.starts_with("0X");
    word.remove_prefix(hexadecimal ? 2 : 0);
    std::uint64_t number = 0;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), number, hexadecimal ? 16 : 10);
    const bool whole =
        parsed.ec == std::errc{} && word.find_first_not_of("uUlL", parsed.ptr - word.data()) == word.npos;
    return whole ? Estimate(exactly(static_cast<double>(number))) : std::nullopt;
}

Estimate quotient(const Range& a, const Polynomial& divisor) {
    const std::optional<Polynomial> low = a.low.divided(divisor);
    // Dividing first and then taking one off keeps (w * h - 1) / w at h - 1.
    const bool exact = a.low == a.high || divisor.constant();
    const std::optional<Polynomial> high = (exact ? a.high : a.high + 1).divided(divisor);
    if (!low || !high) {
        return std::nullopt;
    }
    return Range{*low, exact ? *high : high->terms().empty() ? a.high : *high - 1};
}

Estimate combined(const std::string& op, const Estimate& a, const Estimate& b) {
    if (precedence(op) == 1 || precedence(op) == 4) {
        return Range{0, 1};
    }
    if (b && (op == "%" || op == "&")) {
        return Range{0, op == "%" ? b->high - 1 : b->high};
    }
    if (!a || !b) {
        return std::nullopt;
    }
    if (op == "+" || op == "-") {
        return op == "+" ? Range{a->low + b->low, a->high + b->high} : Range{a->low - b->high, a->high - b->low};
    }
    if (op == "*") {
        return Range{a->low * b->low, a->high * b->high};
    }
    if (op == "/") {
        return quotient(*a, b->low);
    }
    if (op == "<<" || op == ">>") {
        const std::optional<double> bits = (op == "<<" ? b->high : b->low).constant();
        return bits && *bits < 40 ? combined(op == "<<" ? "*" : "/", a, exactly(std::exp2(*bits))) : std::nullopt;
    }
    return Range{0, greater(a->high, b->high)};
}

bool depends_on_launch(const Polynomial& value) {
    return std::ranges::any_of(value.symbols(),
                               [](const std::string& name) { return name[0] == '#' || name[0] == '@'; });
}

} // namespace

std::string items_symbol(unsigned dimension) {
    return {'#', static_cast<char>('0' + dimension)};
}

std::string data_symbol(const std::string& buffer) {
    return "@" + buffer;
}

IndexRanges::IndexRanges(const Words& body, const Surroundings& surroundings)
    : body_(body), surroundings_(surroundings), outline_(body) {}

std::optional<Range> IndexRanges::of(Phrase phrase) {
    constexpr std::size_t deepest = 200;
    constexpr std::size_t longest = 1000;
    if (const auto known = known_.find({phrase.begin, phrase.end}); known != known_.end()) {
        return known->second;
    }
    if (phrase.empty() || phrase.end - phrase.begin > longest || depth_ == deepest || budget_ == 0) {
        return std::nullopt;
    }
    --budget_;
    ++depth_;
    Estimate range = unguarded(phrase);
    if (range && (range->high.terms().size() > 64 || range->high.degree() > 8 || range->low.terms().size() > 64 ||
                  range->low.degree() > 8 || !std::isfinite(range->high.evaluate()))) {
        range.reset();
    }
    const auto guards = outline_.guards.find(body_.text(phrase));
    if (guards != outline_.guards.end() && (!range || range->low != range->high) &&
        open_guards_.insert(guards->first).second) {
        std::optional<Polynomial> bound;
        for (const UpperLimit& guard : guards->second) {
            // A small constant picks out some items, as `if (i < 32)` does, and says nothing of the others.
            const std::optional<Polynomial> limit = bound_of(guard);
            if (limit && !depends_on_launch(*limit) && limit->evaluate() > 64 &&
                (limit->degree() > 0 || !range || depends_on_launch(range->high))) {
                bound = greater(bound.value_or(0), *limit);
            }
        }
        open_guards_.erase(guards->first);
        if (bound && (!range || range->high.degree() > 0)) {
            note_items(range ? range->high : 0, *bound);
            range = Range{range ? range->low : 0, *bound - 1};
        }
    }
    --depth_;
    return known_[{phrase.begin, phrase.end}] = range;
}

std::optional<Polynomial> IndexRanges::bound_of(const UpperLimit& limit) {
    const Estimate range = of(limit.limit);
    return range ? std::optional(range->high + (limit.inclusive ? 1 : 0)) : std::nullopt;
}

void IndexRanges::note_items(const Polynomial& high, const Polynomial& bound) {
    for (unsigned dimension = 0; dimension < 3; ++dimension) {
        if (high.symbols() == Monomial{items_symbol(dimension)} && high.degree() == 1 && !depends_on_launch(bound)) {
            const double per_item = high.leading_term().terms().begin()->second;
            items_[dimension] = greater(items_[dimension].value_or(0), bound.leading_term() * (1 / per_item));
        }
    }
}

std::optional<Range> IndexRanges::unguarded(Phrase phrase) {
    const std::size_t op = last_operator(body_, phrase);
    if (op == phrase.end) {
        return primary(phrase);
    }
    if (body_[op] == "?") {
        const std::size_t colon = std::min(phrase.end, body_.forward_to(op, {":"}));
        return either(of({op + 1, colon}), of({colon + 1, phrase.end}));
    }
    const Estimate left = of({phrase.begin, op});
    return combined(body_[op], left, of({op + 1, phrase.end}));
}

std::optional<Range> IndexRanges::primary(Phrase phrase) {
    const std::string& first = body_[phrase.begin];
    if (first == "-" || first == "+") {
        return combined(first, exactly(0), of({phrase.begin + 1, phrase.end}));
    }
    if (first == "(" && body_.partner(phrase.begin) + 1 == phrase.end) {
        return of(body_.inside(phrase.begin));
    }
    if (phrase.end - phrase.begin == 1) {
        return first[0] == '$' && first.size() == 3 ? query(first)
               : body_.is_name(phrase.begin)        ? variable(first, phrase.begin)
                                                    : literal(first);
    }
    if (body_[phrase.begin + 1] == "[" && surroundings_.integer_buffers.contains(first)) {
        return Range{0, Polynomial::symbol(data_symbol(first)) - 1};
    }
    if (body_[phrase.begin + 1] == "(" && body_.partner(phrase.begin + 1) + 1 == phrase.end) {
        return called(first, body_.split(body_.inside(phrase.begin + 1), ","));
    }
    const auto field = surroundings_.scalars.find(first + "." + body_[phrase.begin + 2]);
    return field != surroundings_.scalars.end() ? Estimate(exactly(field->second)) : std::nullopt;
}

std::optional<Range> IndexRanges::called(const std::string& function, const std::vector<Phrase>& arguments) {
    std::array<Estimate, 3> given;
    for (std::size_t index = 0; index < std::min(given.size(), arguments.size()); ++index) {
        given[index] = of(arguments[index]);
    }
    if (function == "clamp" || (function == "min" && given[0] && given[1])) {
        // An index is clamped to the size that it is meant for, which the launch then follows.
        const bool first_is_limit = function == "min" && given[0]->low == given[0]->high;
        const Estimate& limit = given[function == "clamp" ? 2 : first_is_limit ? 0 : 1];
        if (const Estimate& value = given[first_is_limit ? 1 : 0]; value && limit) {
            note_items(value->high, limit->high + 1);
        }
        return limit ? Estimate({0, limit->high}) : std::nullopt;
    }
    if (function == "min") {
        return given[0] ? Estimate({0, given[0]->high}) : given[1] ? Estimate({0, given[1]->high}) : std::nullopt;
    }
    if (function == "max") {
        return either(given[0], given[1]);
    }
    if (function.ends_with("mul24") || function == "mad24") {
        return combined("+", combined("*", given[0], given[1]), function == "mad24" ? given[2] : exactly(0));
    }
    return arguments.size() == 1 && (builtin_type(function) || function == "size_t") ? given[0] : std::nullopt;
}

Range IndexRanges::query(const std::string& word) const {
    const auto dimension = std::min(2U, static_cast<unsigned>(word[2] - '0'));
    const Polynomial items = Polynomial::symbol(items_symbol(dimension));
    const auto group = static_cast<double>(surroundings_.group.at(dimension));
    switch (static_cast<Query>(word[1])) {
    case Query::global_id:
        return {0, items - 1};
    case Query::local_id:
        return {0, group - 1};
    case Query::group_id:
        return {0, items * (1 / group) - 1};
    case Query::local_size:
        return exactly(group);
    case Query::group_count:
        return exactly(items * (1 / group));
    default:
        return exactly(items);
    }
}

std::optional<Range> IndexRanges::variable(const std::string& name, std::size_t at) {
    const auto scalar = surroundings_.scalars.find(name);
    Estimate range = scalar != surroundings_.scalars.end() ? Estimate(exactly(scalar->second))
                     : name == "warpSize"                  ? Estimate(exactly(32))
                                                           : std::nullopt;
    const auto found = outline_.assignments.find(name);
    if (found == outline_.assignments.end()) {
        return range;
    }
    const std::vector<Assignment>& all = found->second;
    // Generated code sets one variable thousands of times, and each use would visit them all.
    budget_ -= std::min(budget_, all.size());
    if (budget_ == 0) {
        return std::nullopt;
    }
    const auto is_past = [&](const Assignment& assignment) { return assignment.value.end <= at; };
    auto start = all.begin();
    for (auto assignment = all.begin(); assignment != all.end() && is_past(*assignment); ++assignment) {
        start = assignment->declares ? assignment : start;
    }
    for (auto assignment = start; assignment != all.end() && (assignment == start || !assignment->declares);
         ++assignment) {
        const std::string& op = body_[assignment->at];
        if (assignment->counted_loop && is_past(*assignment)) {
            return counter(outline_.loops[*assignment->counted_loop]);
        }
        if (op == "=" && is_past(*assignment)) {
            const bool unconditional = body_.is(assignment->at - 2, {";", "}"}) &&
                                       body_.back_to(assignment->at, {}) == body_.back_to(start->at, {});
            const bool replaces = unconditional || (assignment == start && (assignment->declares || !range));
            range = replaces ? of(assignment->value) : either(range, of(assignment->value));
        } else if (range && op != "=" && op != "-=" && !assignment->value.holds(at)) {
            // A step that cannot be estimated is usually a stride under a guard, which then gives the limit.
            range->high = range->high + total_added(*assignment, start->at).value_or(0);
        }
    }
    return range;
}

std::optional<Range> IndexRanges::counter(const Loop& loop) {
    const Estimate start = of(loop.start);
    if (!loop.limit) {
        return start ? Estimate({0, start->high}) : std::nullopt;
    }
    const std::optional<Polynomial> bound = bound_of(*loop.limit);
    if (!bound) {
        return std::nullopt;
    }
    note_items(start ? start->high : 0, *bound);
    const Estimate step = of(loop.step);
    const double stride = step && start && start->high == 0 ? step->low.constant().value_or(1) : 1;
    const std::optional<double> end = bound->constant();
    return Range{start ? start->low : 0,
                 end && stride > 0 ? std::floor((*end - 1) / stride) * stride : *bound - stride};
}

std::optional<Polynomial> IndexRanges::trips(const Loop& loop) {
    const Estimate start = of(loop.start);
    const Estimate step = loop.step.empty() ? exactly(1) : of(loop.step);
    const std::optional<Polynomial> bound = loop.limit ? bound_of(*loop.limit) : std::nullopt;
    if (!start || !step || !bound) {
        return std::nullopt;
    }
    // Where the limit moves with the start, as in `a <= begin + n`, only their distance counts.
    return (*bound - (depends_on_launch(*bound) ? start->high : start->low)).divided(step->high);
}

std::optional<Polynomial> IndexRanges::total_added(const Assignment& assignment, std::size_t since) {
    const Estimate added = assignment.value.empty() ? exactly(1) : of(assignment.value);
    if (!added || !body_.is(assignment.at, {"+=", "++"})) {
        return std::nullopt;
    }
    std::optional<Polynomial> times;
    for (const Loop& loop : outline_.loops) {
        if (loop.extent.holds(assignment.at) &&
            (!loop.extent.holds(since) || since < body_.partner(loop.extent.begin + 1))) {
            times = times.value_or(1) * trips(loop).value_or(1);
            if (times->degree() > 8 || times->terms().size() > 64) {
                return std::nullopt;
            }
        }
    }
    // The last step of a loop is taken after the last use.
    return added->high * (times ? greater(*times - 1, 0) : 1);
}

std::optional<double> constant_value(const Words& words) {
    const Surroundings none;
    const Estimate range = IndexRanges(words, none).of({0, words.size()});
    return range && range->low == range->high ? range->high.constant() : std::nullopt;
}

} // namespace lathe::guessing
