// What a report is made from.
#pragma once

#include "page.hpp"

#include <QStringList>

#include <filesystem>
#include <set>

namespace lathe {
struct BenchmarkResult;
} // namespace lathe

namespace lathe::ui {

struct Findings;

enum class Section : std::uint8_t {
    summary,
    comparison,
    throughput,
    devices,
    tables,
    distributions,
    roofline,
    tuning,
    source,
    method,
    environment,
};

/// In the order of the enumeration, as the command line spells them.
[[nodiscard]] const QStringList& sectionNames();

/// A benchmark's result, a run as a result of one case, or a tuning.
struct ReportSource {
    QString label; ///< Tells it from the others: "before", "run 3".
    std::shared_ptr<const BenchmarkResult> benchmark;
    std::shared_ptr<const Findings> tuning; ///< One of the two is null.
    std::filesystem::path file;             ///< Empty unless it was read from one.

    /// A result file, T4 results or a Kernel Tuner cache. Throws an input Error that names the file.
    [[nodiscard]] static ReportSource read(const std::filesystem::path& file);
};

struct Material {
    QString title; ///< Empty for one made from the sources' own.
    QString notes;
    std::vector<ReportSource> sources; ///< Later results are compared with the first that has the same cases.
    std::set<Section> omitted;
    double threshold = 0.05; ///< Of comparisons.
    Paper paper = usualPaper();

    /// Gives the source a label that no other has.
    void add(ReportSource source);
    /// Throws an input Error when writing `file` would replace one of them.
    void protectSources(const std::filesystem::path& file) const;
    [[nodiscard]] bool has(Section section) const { return !omitted.contains(section); }
    [[nodiscard]] QString titleInUse() const;
    /// Letter in the countries that use it, by the user's locale.
    [[nodiscard]] static Paper usualPaper();
};

} // namespace lathe::ui
