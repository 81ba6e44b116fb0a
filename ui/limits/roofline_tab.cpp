// The experiment's runs under the roofs of their devices.
#include "../charts/chart_view.hpp"
#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "limit_charts.hpp"
#include "limit_tabs.hpp"
#include "run_tab.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/explanation.hpp>

#include <QPushButton>
#include <QToolButton>

namespace lathe::ui {
namespace {

class RooflineTab final : public RunTab {
public:
    explicit RooflineTab(Workspace& workspace)
        : RunTab(workspace, "roofline tab"), arithmetic_(makeChip(Tr::tr("Arithmetic"))),
          bandwidth_(makeChip(Tr::tr("Bandwidth"))), measure_(makeMeasureButton(workspace)),
          view_(new ChartView([this](std::size_t item) { return plotted_.at(item).tip; })),
          advice_(makeParagraph({}, "muted")) {
        arithmetic_->setToolTip(Tr::tr("Operations a second, over the operations for each byte moved"));
        bandwidth_->setToolTip(Tr::tr("Bytes a second, over the size of the data"));
        view_->setObjectName("roofline");
        QHBoxLayout* header = makeRow(nullptr, {}, 4);
        header->addWidget(arithmetic_);
        header->addWidget(bandwidth_);
        header->addStretch();
        header->addWidget(measure_);
        QVBoxLayout* column = makeColumn(this, {14, 10, 14, 10}, 8);
        column->addLayout(header);
        column->addWidget(view_, 1);
        column->addWidget(advice_);

        for (QToolButton* chip : {arithmetic_, bandwidth_}) {
            connect(chip, &QToolButton::clicked, this, [this] {
                chosen_ = true;
                refresh();
            });
        }
        connect(&workspace.document(), &Document::opened, this, [this] { chosen_ = false; });
        connect(&workspace.runner(), &Runner::peaksChanged, this, &RooflineTab::refresh);
        connect(&workspace.history(), &History::changed, this, &RooflineTab::refresh);
        connect(view_, &ChartView::selected, this, [this](std::size_t item) {
            if (const std::int64_t id = plotted_.at(item).run; id != 0) {
                this->workspace().history().load(id);
            }
        });
    }

private:
    static constexpr std::size_t mostRuns = 40;

    struct Plotted {
        std::int64_t run = 0; ///< Its id; 0 for the one on show.
        QString tip;
    };

    void present(const Run* run) override {
        const PeakStore& store = workspace().runner().peaks();
        const Explanation limit = run != nullptr ? explain(*run, store) : Explanation();
        plotted_.clear();
        marks_.clear();
        devices_.clear();
        // Oldest first, so that the newest marks and labels lie on top.
        const std::vector<std::int64_t> ids = recentRuns();
        for (std::size_t index = ids.size(); index-- > 0;) {
            if (const auto earlier = runs_.find(ids[index]);
                earlier != runs_.end() && (run == nullptr || run->id != ids[index])) {
                plot(earlier->second, explain(earlier->second, store), false);
            }
        }
        ChartItem selected;
        for (std::size_t step = 0; run != nullptr && step < run->steps.size(); ++step) {
            if (step != limit.step) {
                plot(*run, explain_step(*run, step, store), true);
            }
        }
        if (run != nullptr && plot(*run, limit, true)) {
            selected = marks_.size() - 1;
        }
        if (!devices_.empty()) {
            devices_.back().detailed = true;
        }

        if (!chosen_) {
            const Workload& work = marks_.empty() ? limit.work : marks_.back().work;
            (work.bytes > 0 && work.flops == 0 ? bandwidth_ : arithmetic_)->setChecked(true);
        }
        const bool drawn = !devices_.empty() && (selected || limit.sentence.empty());
        view_->setChart(!drawn                    ? nullptr
                        : bandwidth_->isChecked() ? bandwidthChart(devices_, marks_)
                                                  : rooflineChart(devices_, marks_),
                        limit.sentence.empty()
                            ? Tr::tr("A run that passes appears here, under the peaks of its device.")
                            : sentenceOf(limit.sentence));
        view_->setSelected(selected);
        advice_->setText(adviceFor(limit));
        measure_->setText(limit.bottleneck ? Tr::tr("Measure again") : Tr::tr("Measure peaks"));
    }

    [[nodiscard]] QString adviceFor(const Explanation& limit) const {
        if (limit.bottleneck && arithmetic_->isChecked() && limit.work.flops == 0) {
            return Tr::tr("This step declares no 'flops', so it has no place here. Bandwidth shows it.");
        }
        if (limit.bottleneck && limit.work.bytes == 0 && limit.work.flops > 0) {
            return Tr::tr("Declare the step's 'bytes' too, to give it a place here.");
        }
        return sentenceOf(limit.advice);
    }

    /// Tells whether the step has a mark. Its device becomes the last.
    bool plot(const Run& run, const Explanation& limit, bool shown) {
        if (!limit.bottleneck) {
            return false;
        }
        const StepResult& step = run.steps[limit.step];
        const Peaks& peaks = *workspace().runner().peaks().find(hardware_of(run, step));
        const std::optional<double> bandwidth = bandwidth_for(peaks, limit.work.footprint);
        std::erase_if(devices_, [&](const DeviceRoofs& device) { return device.id == step.device; });
        devices_.push_back({.id = step.device,
                            .peaks = peaks,
                            .arithmetic = limit.work.arithmetic,
                            .cacheBandwidth = shown && limit.work.bytes > 0 && bandwidth != peaks[Peak::memory]
                                                  ? bandwidth.value_or(0)
                                                  : 0});

        const QString number = Tr::tr("Run %1").arg(run.number);
        marks_.push_back({step.device, limit.work,
                          shown && run.steps.size() > 1 ? toQt(step.name)
                          : shown && run.number > 0     ? number
                          : shown                       ? QString()
                                                        : QString::number(run.number)});
        QStringList facts{number, toQt(run.choices.variant), toQt(step.name), toQt(step.device),
                          toQt(format_time(step.time.median))};
        plotted_.push_back({shown ? 0 : run.id, joinFilled(facts) + '\n' + sentenceOf(limit.sentence)});
        return true;
    }

    /// The ids of the newest runs that passed. Those that are not at hand are read, and then it refreshes.
    std::vector<std::int64_t> recentRuns() {
        std::vector<std::int64_t> ids;
        std::vector<std::int64_t> wanted;
        for (const RunSummary& run : workspace().history().runs()) {
            if (run.passed() && ids.size() < mostRuns) {
                ids.push_back(run.id);
                if (const auto held = runs_.find(run.id); held == runs_.end()) {
                    wanted.push_back(run.id);
                } else {
                    held->second.number = run.number; // Save As renumbers them.
                }
            }
        }
        std::erase_if(runs_, [&](const auto& held) { return std::count(ids.begin(), ids.end(), held.first) == 0; });
        if (!wanted.empty()) {
            lane_.postLatest(0, [this, wanted](const auto&) -> Lane::Reply {
                return [this, read = readRuns(wanted)] {
                    runs_.insert(read.begin(), read.end());
                    refresh();
                };
            });
        }
        return ids;
    }

    static std::map<std::int64_t, Run> readRuns(const std::vector<std::int64_t>& ids) {
        const RunStore store(History::directory());
        std::map<std::int64_t, Run> runs;
        for (const std::int64_t id : ids) {
            Run& run = runs[id];
            try {
                run = store.load(id);
                run.trace = {};
            } catch (const Error&) {
                // A damaged run gets no mark. Selecting it in the list says what is wrong.
            }
        }
        return runs;
    }

    QToolButton* arithmetic_;
    QToolButton* bandwidth_;
    QPushButton* measure_;
    ChartView* view_;
    QLabel* advice_;
    bool chosen_ = false; ///< Whether the user has picked one of the two charts.
    std::map<std::int64_t, Run> runs_;
    std::vector<DeviceRoofs> devices_;
    std::vector<WorkMark> marks_;
    std::vector<Plotted> plotted_; ///< One for each mark.
    Lane lane_;
};

} // namespace

QWidget* makeRooflineTab(Workspace& workspace) {
    return new RooflineTab(workspace);
}

} // namespace lathe::ui
