#include "source_diff.hpp"

#include "../state/strings.hpp"

#include <lathe/experiment/run.hpp>

#include <dtl/dtl.hpp>
#include <set>
#include <sstream>

namespace lathe::ui {
namespace {

std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);) {
        lines.push_back(line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0)));
    }
    return lines;
}

void addFile(std::ostream& out, const QString& heading, const std::string& before, const std::string& after) {
    constexpr std::size_t mostLines = 20'000; // The work grows with the square, for files that share little.
    const std::vector<std::string> old = linesOf(before);
    const std::vector<std::string> now = linesOf(after);
    if (old == now) {
        return;
    }
    out << (out.tellp() > 0 ? "\n" : "") << heading.toStdString() << '\n';
    if (old.size() + now.size() > mostLines) {
        out << ' ' << Tr::tr("It has changed, and is too long to show how.").toStdString() << '\n';
        return;
    }
    dtl::Diff<std::string> diff(old, now);
    diff.compose();
    diff.composeUnifiedHunks();
    diff.printUnifiedFormat(out);
}

} // namespace

std::string sourceDiff(const Run& before, const Run& after) {
    std::set<std::string> names;
    for (const Run* run : {&before, &after}) {
        for (const auto& source : run->sources) {
            names.insert(source.first);
        }
    }
    std::ostringstream out;
    for (const std::string& name : names) {
        const auto textIn = [&](const Run& run) { return run.sources.contains(name) ? run.sources.at(name) : ""; };
        addFile(out, Tr::tr("In %1").arg(toQt(name)), textIn(before), textIn(after));
    }
    addFile(out, Tr::tr("In the experiment"), before.experiment_text, after.experiment_text);
    return out.str();
}

} // namespace lathe::ui
