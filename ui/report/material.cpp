#include "material.hpp"

#include "../state/findings.hpp"
#include "../state/strings.hpp"

#include <lathe/base/error.hpp>
#include <lathe/benchmark/result.hpp>
#include <lathe/experiment/tuning_files.hpp>

#include <QLocale>

namespace lathe::ui {

const QStringList& sectionNames() {
    static const QStringList names{"summary",  "comparison", "throughput", "devices", "tables",     "distributions",
                                   "roofline", "tuning",     "source",     "method",  "environment"};
    return names;
}

ReportSource ReportSource::read(const std::filesystem::path& file) {
    const QString label = toQt(file.stem().string());
    try {
        return {label, std::make_shared<const BenchmarkResult>(read_benchmark(file)), nullptr, file};
    } catch (const Error&) {
        if (tuning_file_kind(file) != TuningFileKind::recording) {
            throw;
        }
    }
    return {label, nullptr, Findings::of(read_recording(file)), file};
}

void Material::add(ReportSource source) {
    const auto inFolder = [](const ReportSource& one) {
        return toQt((std::filesystem::absolute(one.file).lexically_normal().parent_path().filename() / one.file.stem())
                        .string());
    };
    // Results often have one name in several folders.
    for (ReportSource& other : sources) {
        if (!source.file.empty() && !other.file.empty() && other.file.stem() == source.file.stem() &&
            inFolder(other) != inFolder(source)) {
            other.label = other.label == toQt(other.file.stem().string()) ? inFolder(other) : other.label;
            source.label = inFolder(source);
        }
    }
    const QString wanted = source.label;
    for (int count = 2; std::any_of(sources.begin(), sources.end(),
                                    [&](const ReportSource& other) { return other.label == source.label; });
         ++count) {
        source.label = QString("%1 (%2)").arg(wanted, QString::number(count));
    }
    sources.push_back(std::move(source));
}

void Material::protectSources(const std::filesystem::path& file) const {
    for (const ReportSource& source : sources) {
        if (std::error_code absent; std::filesystem::equivalent(source.file, file, absent)) {
            throw Error(ErrorCategory::input, "the report would replace " + file.string() + ", which it is made from");
        }
    }
}

QString Material::titleInUse() const {
    if (!title.trimmed().isEmpty()) {
        return title.simplified();
    }
    QStringList titles;
    for (const ReportSource& source : sources) {
        // A run's title holds its number.
        const BenchmarkResult* result = source.benchmark.get();
        const bool run = result != nullptr && result->cases.size() == 1 && !result->cases.front().warm.empty();
        titles << toQt(run                 ? result->experiments.front().title
                       : result != nullptr ? result->title
                                           : source.tuning->result.title)
                      .simplified();
    }
    titles.removeDuplicates();
    titles.removeAll(QString());
    return titles.isEmpty() || titles.size() > 3 ? "Benchmark report" : titles.join(", ");
}

Paper Material::usualPaper() {
    const QLocale::Territory land = QLocale::system().territory();
    return land == QLocale::UnitedStates || land == QLocale::Canada || land == QLocale::Mexico ? Paper::letter
                                                                                               : Paper::a4;
}

} // namespace lathe::ui
