#include "buffer_use.hpp"

#include <lathe/compute/signature.hpp>

namespace lathe::guessing {
namespace {

class Follower {
public:
    Follower(std::size_t element_size, const Words& body, IndexRanges& ranges)
        : element_size_(element_size), body_(body), ranges_(ranges) {}

    BufferUse use;

    /// Follows the uses of `pointer` after `since`, where it points `offset` into the buffer.
    void follow(const std::string& pointer, Polynomial offset, std::size_t since) {
        constexpr std::size_t most_aliases = 64;
        if (!followed_.emplace(pointer, since).second || followed_.size() > most_aliases) {
            return;
        }
        const auto& assignments = ranges_.outline().assignments;
        std::size_t end = body_.size();
        for (const Assignment& move :
             assignments.contains(pointer) ? assignments.at(pointer) : std::vector<Assignment>()) {
            if (move.at > since && move.at < end && move.declares) {
                end = move.at - 1;
            } else if (move.at > since && move.at < end && body_[move.at] != "=") {
                const std::optional<Polynomial> added = ranges_.total_added(move, since);
                use.unclear = use.unclear || !added;
                offset = offset + added.value_or(0);
            }
        }
        for (std::size_t at = since; at < end; ++at) {
            if (body_[at] == pointer && !body_.is(at - 1, {".", "->"}) && !is_declaration(at)) {
                visit(at, offset);
            }
        }
    }

private:
    [[nodiscard]] bool is_declaration(std::size_t at) const {
        return body_[at + 1] == "[" && body_.partner(at + 1) == at + 2;
    }

    Polynomial index(Phrase phrase) {
        const std::optional<Range> range = ranges_.of(phrase);
        use.unclear = use.unclear || !range;
        // The extent is rows * width either way; only the text shows which of the two is the stride.
        for (std::size_t at = phrase.begin; at < phrase.end; ++at) {
            note_stride(at, 0);
        }
        return range ? range->high : 0;
    }

    void note_stride(std::size_t at, int depth) {
        if (!body_.is_name(at)) {
            return;
        }
        if (body_[at - 1] == "*" || body_[at + 1] == "*" || (body_[at - 1] == "." && body_[at - 3] == "*") ||
            (body_[at - 1] == "(" && body_[at - 2] == "*")) {
            use.strides.insert(body_[at]);
        }
        const auto& assignments = ranges_.outline().assignments;
        if (const auto found = assignments.find(body_[at]);
            found != assignments.end() && depth < 2 && traced_.insert(found->first).second) {
            const Assignment& first = found->second[0];
            for (std::size_t inner = first.value.begin; !first.counted_loop && inner < first.value.end; ++inner) {
                note_stride(inner, depth + 1);
            }
        }
    }

    void reach(const Polynomial& last) { use.extent = greater(use.extent, last + 1); }

    /// For an element that ends before `after`.
    void access(std::size_t after, const Polynomial& last) {
        while (body_.is(after, {".", "->", "["})) {
            after = body_[after] == "[" ? body_.partner(after) + 1 : after + 2;
        }
        use.read = use.read || body_[after] != "=";
        use.written = use.written || body_.is(after, {"=", "+=", "-=", "*=", "/=", "|=", "&=", "^=", "++", "--"});
        reach(last);
    }

    void visit(std::size_t at, const Polynomial& offset) {
        const bool indexed = body_[at + 1] == "[";
        const bool address = indexed && (body_[at - 1] == "&" || (body_[at - 1] == "(" && body_[at - 2] == "&")) &&
                             !body_.is_name(at - 2) && body_[at - 2] != "]";
        if (indexed && !address) {
            access(body_.partner(at + 1) + 1, offset + index(body_.inside(at + 1)));
        } else if (!indexed && (body_[at - 1] == "*" || body_[at + 1] == "->")) {
            access(at + 1, offset);
        } else if (address) {
            escape(body_[at - 1] == "&" ? at - 1 : at - 2, offset + index(body_.inside(at + 1)));
        } else if (!body_.is(at + 1, {"+=", "++", "=", "==", "!="})) {
            const Phrase added{at + 2, body_.forward_to(at, {";", ","})};
            escape(at, body_[at + 1] == "+" ? offset + index(added) : offset);
        }
    }

    /// For a pointer that starts at word `at` and is handed on.
    void escape(std::size_t at, const Polynomial& offset) {
        const std::size_t open = body_.back_to(at, {";"}) - 1;
        const std::string& callee = body_[open] == "(" ? body_[open - 1] : body_[body_.size()];
        if (body_[at - 1] == "=" && body_.is_name(at - 2)) {
            follow(body_[at - 2], offset, at - 1);
        } else if ((callee == "*" || callee == "__ldg") && open + 1 == at) {
            access(body_.partner(open) + 1, offset);
        } else if (lower_case(callee).starts_with("atom") && open + 1 == at) {
            use.accumulated = use.written = true;
            reach(offset);
        } else if (callee.starts_with("vload") || callee.starts_with("vstore")) {
            const std::vector<Phrase> arguments = body_.split(body_.inside(open), ",");
            const std::string digits = callee.substr(callee.find_last_not_of("0123456789") + 1);
            const double lanes = constant_value(Words({digits.empty() ? "1" : digits})).value_or(1);
            (callee.starts_with("vload") ? use.read : use.written) = true;
            reach(offset + (arguments.size() > 1 ? index(arguments.rbegin()[1]) + 1 : 1) * lanes - 1);

        } else if (const std::optional<double> ratio = cast_ratio(at); ratio && body_[body_.partner(open) + 1] == "[") {
            const std::size_t bracket = body_.partner(open) + 1;
            access(body_.partner(bracket) + 1, offset + (index(body_.inside(bracket)) + 1) * *ratio - 1);
        } else if (callee != "if") {
            use.read = use.unclear = true;
            reach(offset);
            use.cast_ratio = std::max(use.cast_ratio, ratio.value_or(1));
        }
    }

    /// How many elements make one of the type that the pointer at word `at` is cast to.
    [[nodiscard]] std::optional<double> cast_ratio(std::size_t at) const {
        const std::size_t star = body_[at - 1] == ")" ? at - 2 : at - 3;
        const std::optional<BuiltinType> type = builtin_type(body_[star - 1]);
        if (!type || body_[star] != "*" || element_size_ == 0) {
            return std::nullopt;
        }
        return static_cast<double>(size_of(type->element) * type->lanes) / static_cast<double>(element_size_);
    }

    std::size_t element_size_;
    const Words& body_;
    IndexRanges& ranges_;
    std::set<std::pair<std::string, std::size_t>> followed_;
    std::set<std::string> traced_; ///< Variables whose strides are noted already.
};

} // namespace

BufferUse find_use(const std::string& pointer, std::size_t element_size, const Words& body, IndexRanges& ranges) {
    Follower follower(element_size, body, ranges);
    follower.follow(pointer, 0, 0);
    return follower.use;
}

} // namespace lathe::guessing
