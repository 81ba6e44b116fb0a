#include "body_outline.hpp"

namespace lathe::guessing {
namespace {

std::size_t statement_end(const Words& body, std::size_t begin) {
    return body.partner(body.forward_to(begin, {";", "{"})) + 1;
}

Loop read_loop(const Words& body, std::size_t keyword, const std::vector<Phrase>& clauses) {
    Loop loop{.extent = {keyword, statement_end(body, body.partner(keyword + 1) + 1)}};
    const std::size_t equals = body.forward_to(clauses[0].begin, {"=", ";"});
    if (body[equals] != "=") {
        return loop;
    }
    loop.counter = body[equals - 1];
    loop.start = {equals + 1, body.forward_to(equals, {",", ";"})};
    for (const Phrase condition : body.split(clauses[1], "&&")) {
        if (!loop.limit && body[condition.begin] == loop.counter && body.is(condition.begin + 1, {"<", "<=", "!="})) {
            loop.limit = {{condition.begin + 2, condition.end}, body[condition.begin + 1] == "<="};
        }
    }
    for (const Phrase update : body.split(clauses[2], ",")) {
        if (body[update.begin] == loop.counter && body[update.begin + 1] == "+=") {
            loop.step = {update.begin + 2, update.end};
        }
    }
    return loop;
}

} // namespace

BodyOutline::BodyOutline(const Words& body) {
    Phrase loop_condition;
    for (std::size_t at = 0; at < body.size(); ++at) {
        if (body[at] == "for") {
            if (const std::vector<Phrase> clauses = body.split(body.inside(at + 1), ";"); clauses.size() == 3) {
                loops.push_back(read_loop(body, at, clauses));
                loop_condition = loops.back().limit ? clauses[1] : Phrase{};
            }
        } else if (body.is(at, {"=", "+=", "-=", "*=", "<<=", "++"}) && body.is_name(at - 1) &&
                   !body.is(at - 2, {".", "->"}) && (body[at - 2] != "*" || body.is_name(at - 3))) {
            Assignment assignment{.at = at, .value = {at + 1, body[at] == "++" ? at : body.forward_to(at, {";", ","})}};
            assignment.declares =
                body[at] == "=" && ((body.is_name(at - 2) && body[at - 2] != "else") || body.is(at - 2, {"*", ","}));
            if (!loops.empty() && loops.back().start.begin == at + 1) {
                assignment.counted_loop = loops.size() - 1;
                assignment.declares = true;
            }
            assignments[body[at - 1]].push_back(assignment);
        } else if (body.is(at, {"<", "<=", ">", ">="}) && !loop_condition.holds(at)) {
            const auto stops = {std::string_view("&&"), {"||"}, {","}, {"?"}, {":"}, {";"}, {"="}, {"}"}, {"<"}, {">"}};
            const Phrase left{body.back_to(at, stops), at};
            const Phrase right{at + 1, body.forward_to(at + 1, stops)};
            const bool inclusive = body.is(at, {"<=", ">"});
            guards[body.text(left)].push_back({right, inclusive});
            guards[body.text(right)].push_back({left, !inclusive});
        }
    }
}

} // namespace lathe::guessing
