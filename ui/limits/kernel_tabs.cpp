// The tabs about one kernel of the run on show: its theoretical occupancy, and its hardware counters.
#include "../charts/bar_chart.hpp"
#include "../charts/chart_view.hpp"
#include "../look/controls.hpp"
#include "../look/table_model.hpp"
#include "../look/wrapped_column.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "limit_charts.hpp"
#include "limit_tabs.hpp"
#include "run_tab.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/explanation.hpp>

#include <QComboBox>
#include <QPushButton>
#include <QTreeView>

namespace lathe::ui {
namespace {

QString entryFor(std::size_t index, const StepResult& step) {
    return QString("%1  ").arg(index + 1) + toQt(step.name).left(40);
}

class OccupancyTab final : public RunTab {
public:
    explicit OccupancyTab(Workspace& workspace)
        : RunTab(workspace, "occupancy tab"), picker_(makePicker(Tr::tr("Step for occupancy"), "small")),
          headline_(makeParagraph({}, "strong")), needs_(makeParagraph({}, "remark")),
          curve_(new ChartView([this](std::size_t items) { return describe(items); })),
          heading_(makeLabel(Tr::tr("GROUPS THAT ONE MULTIPROCESSOR HOLDS, BY EACH LIMIT"), "heading")),
          bars_(new ChartView) {
        curve_->setObjectName("occupancy");
        bars_->setObjectName("allowances");
        QHBoxLayout* header = makeRow();
        header->addWidget(headline_, 1);
        header->addWidget(picker_, 0, Qt::AlignTop);
        QVBoxLayout* column = makeColumn(this, {14, 10, 14, 4}, 6);
        column->addLayout(header);
        column->addWidget(needs_);
        column->addWidget(curve_, 5);
        column->addWidget(heading_);
        column->addWidget(bars_, 2);
        connect(picker_, &QComboBox::activated, this, &OccupancyTab::refresh);
    }

private:
    void present(const Run* run) override {
        QStringList entries;
        std::optional<std::size_t> first;
        for (std::size_t index = 0; run != nullptr && !run->tensors.empty() && index < run->steps.size(); ++index) {
            entries << entryFor(index, run->steps[index]);
            first = !first && run->steps[index].kernel ? index : first;
        }
        const std::size_t index = offer(*picker_, entries, first.value_or(0));
        const StepResult* step = run == nullptr || entries.empty() ? nullptr : &run->steps[index];
        found_ =
            step != nullptr
                ? occupancy_of(*run, *step)
                : StepOccupancy{.sentence =
                                    Tr::tr("run a kernel on an NVIDIA GPU to see how well it fills it").toStdString()};
        const bool known = step != nullptr && found_.processor != nullptr;
        headline_->setText(known ? sentenceOf(found_.sentence) : QString());
        needs_->setText(known ? needsOf(hardware_of(*run, *step)) : QString());
        const std::size_t bound = known ? step->kernel->max_group_size : 0;
        curve_->setChart(
            known ? occupancyChart(*found_.processor, found_.needs, bound > 0 ? bound : Multiprocessor::max_group_size)
                  : nullptr,
            sentenceOf(found_.sentence));
        heading_->setVisible(found_.launched.has_value());
        bars_->setVisible(found_.launched.has_value());
        bars_->setChart(found_.launched ? barsOf(*found_.launched) : nullptr);
    }

    [[nodiscard]] QString needsOf(const Hardware& hardware) const {
        const GroupNeeds& needs = found_.needs;
        QStringList facts{toQt(hardware.architecture),
                          needs.items > 0 ? Tr::tr("groups of %1").arg(toQt(format_count(needs.items))) : QString(),
                          Tr::plural("%1 register(s) an item", needs.registers),
                          Tr::tr("%1 of local memory").arg(toQt(format_bytes(needs.local_bytes))),
                          found_.waves > 0 ? Tr::tr("%1 waves").arg(toQt(format_number(found_.waves))) : QString()};
        return joinFilled(facts) +
               (hardware.framework == "cuda"
                    ? ""
                    : '\n' + Tr::tr("OpenCL has no figure of its own, so this one follows CUDA's rules."));
    }

    static std::shared_ptr<BarChart> barsOf(const Occupancy& occupancy) {
        auto chart = std::make_shared<BarChart>();
        for (const Occupancy::Allowance& allowance : occupancy.allowances) {
            // Far more than the hardware's own limit would only flatten the other bars.
            const std::size_t drawn = std::min(allowance.groups, occupancy.allowances.back().groups);
            chart->bars.push_back({toQt(label(allowance.resource)).remove("the "), static_cast<double>(drawn),
                                   QString::number(allowance.groups),
                                   allowance.groups == occupancy.groups ? Tone::warning : Tone::accent});
        }
        return chart;
    }

    [[nodiscard]] QString describe(std::size_t items) const {
        const Occupancy there =
            theoretical_occupancy(*found_.processor, {items, found_.needs.registers, found_.needs.local_bytes});
        return Tr::tr("Groups of %1: %2, with %3 on a multiprocessor")
            .arg(QString::number(items), toQt(format_share(there.share)), Tr::plural("%1 group(s)", there.groups));
    }

    QComboBox* picker_;
    QLabel* headline_;
    QLabel* needs_;
    ChartView* curve_;
    QLabel* heading_;
    ChartView* bars_;
    StepOccupancy found_;
};

class CountersTab final : public RunTab {
public:
    explicit CountersTab(Workspace& workspace)
        : RunTab(workspace, "counters tab"), picker_(makePicker(Tr::tr("Kernel for counters"), "small")),
          title_(makeElidedLabel({}, "code")), reason_(makeParagraph({}, "muted")),
          model_(new TableModel(
              {{Tr::tr("COUNTER")}, {Tr::tr("VALUE"), true}, {Tr::tr("EXPECTED"), true}, {Tr::tr("MEANING")}}, this)),
          table_(makeTable(model_, {})) {
        QPushButton* read = makeButton(Tr::tr("Read counters"), "field");
        read->setToolTip(Tr::tr("Runs the experiment, and then each kernel again for its counters"));
        table_->setObjectName("counters");
        wrapLastColumn(*table_);
        reason_->setAlignment(Qt::AlignCenter);
        reason_->setContentsMargins(40, 0, 40, 20);
        picker_->setMaximumWidth(scaled(380));
        QHBoxLayout* header = makeRow(nullptr, {14, 10, 14, 6});
        header->addWidget(picker_);
        header->addWidget(title_, 1);
        header->addWidget(read);
        QVBoxLayout* column = makeColumn(this);
        column->addLayout(header);
        column->addWidget(table_, 1);
        column->addWidget(reason_, 1);
        connect(read, &QPushButton::clicked, &workspace, &Workspace::profile);
        connect(picker_, &QComboBox::activated, this, &CountersTab::refresh);
    }

private:
    struct Entry {
        const StepResult* step;
        const KernelCounters* counters; ///< Null for a step that has none.
    };

    void present(const Run* run) override {
        std::vector<Entry> entries;
        QStringList names;
        std::optional<std::size_t> first;
        for (std::size_t index = 0; run != nullptr && run->profiling.counters && index < run->steps.size(); ++index) {
            const StepResult& step = run->steps[index];
            if (step.counters.empty()) {
                entries.push_back({&step, nullptr});
                names << entryFor(index, step);
            }
            for (const KernelCounters& counters : step.counters) {
                first = first.value_or(entries.size());
                entries.push_back({&step, &counters});
                names << entryFor(index, step) +
                             (counters.kernel == step.name ? "" : ": " + toQt(counters.kernel).left(60));
            }
        }
        const std::size_t index = offer(*picker_, names, first.value_or(0));
        const Entry entry = run == nullptr || entries.empty() ? Entry{} : entries[index];
        const bool read = entry.counters != nullptr;
        title_->setText(read && entries.size() == 1 ? toQt(entry.counters->kernel) : QString());
        table_->setVisible(read);
        reason_->setVisible(!read);
        reason_->setText(
            entry.step != nullptr
                ? toSentence(Tr::tr("no counters: %1").arg(toQt(why_no_counters(*run, *entry.step))).toStdString())
                : Tr::tr("On CUDA, counters tell what a kernel really did: its traffic to DRAM and L2, its hit "
                         "rates, its achieved occupancy, and how well its accesses coalesce."));
        model_->setRows(read ? rowsOf(*run, *entry.step, *entry.counters) : std::vector<TableRow>());
    }

    static std::vector<TableRow> rowsOf(const Run& run, const StepResult& step, const KernelCounters& counters) {
        const std::optional<Occupancy> theory = occupancy_of(run, step).launched;
        std::vector<TableRow> rows;
        for (const CounterInfo& info : counter_table()) {
            const auto found = counters.values.find(std::string(info.key));
            const bool bounded = theory && info.key == "achieved_occupancy";
            rows.push_back({{toQt(info.label)},
                            found == counters.values.end()
                                ? TableCell{Tr::tr("not read"),
                                            Tone::muted,
                                            {},
                                            Tr::tr("The device lacks it, or the kernel does none of this.")}
                                : TableCell{toQt(format_counter(info.unit, found->second))},
                            {bounded ? "≤ " + toQt(format_counter(info.unit, theory->share)) : "", Tone::muted},
                            {toQt(info.meaning), Tone::muted, {}, toQt(info.meaning)}});
        }
        const auto read = counters.values.find("dram_read_bytes");
        const auto written = counters.values.find("dram_write_bytes");
        if (read != counters.values.end() && written != counters.values.end()) {
            const bool declared = step.bytes > 0 && step.counters.size() == 1;
            const QString meaning = Tr::tr("More than expected means that bytes were fetched in vain or twice; less, "
                                           "that caches served the rest.");
            rows.insert(rows.begin(),
                        {{Tr::tr("DRAM in all")},
                         {toQt(format_counter(CounterUnit::bytes, read->second + written->second))},
                         {declared ? toQt(format_counter(CounterUnit::bytes, step.bytes)) : "", Tone::muted},
                         {meaning, Tone::muted, {}, meaning}});
        }
        return rows;
    }

    QComboBox* picker_;
    QLabel* title_;
    QLabel* reason_;
    TableModel* model_;
    QTreeView* table_;
};

} // namespace

QWidget* makeOccupancyTab(Workspace& workspace) {
    return new OccupancyTab(workspace);
}

QWidget* makeCountersTab(Workspace& workspace) {
    return new CountersTab(workspace);
}

} // namespace lathe::ui
