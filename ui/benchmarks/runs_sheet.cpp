#include "runs_sheet.hpp"

#include "../charts/chart_view.hpp"
#include "../charts/xy_chart.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "comparison_look.hpp"
#include "restoring.hpp"
#include "source_diff.hpp"

#include <lathe/base/units.hpp>
#include <lathe/compute/device_host.hpp>

#include <QComboBox>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSyntaxHighlighter>
#include <QToolButton>

namespace lathe::ui {
namespace {

enum Side { oldSide, newSide };

class DiffColours : public QSyntaxHighlighter {
public:
    using QSyntaxHighlighter::QSyntaxHighlighter;

protected:
    void highlightBlock(const QString& line) override {
        QTextCharFormat look;
        if (line.startsWith('+') || line.startsWith('-')) {
            const Tone tone = line.startsWith('+') ? Tone::good : Tone::bad;
            look.setForeground(colour(tone));
            look.setBackground(tint(tone));
        } else if (!line.startsWith(' ')) {
            look.setForeground(colour(line.startsWith('@') ? Tone::muted : Tone::accent));
        }
        setFormat(0, static_cast<int>(line.size()), look);
    }
};

bool isTimed(const RunSummary& run) {
    return run.passed() && run.time.median > 0;
}

QString seriesOf(const RunSummary& run) {
    return toQt(run.device_id + (run.variant.empty() || run.variant == default_variant ? "" : ", " + run.variant));
}

QString captionOf(const RunSummary& run) {
    return Tr::tr("Run %1 · %2 · %3%4")
        .arg(QString::number(run.number),
             toQt(isTimed(run) ? format_time(run.time.median) : std::string(label(run.status))), seriesOf(run),
             run.pinned ? " · " + Tr::tr("baseline") : "");
}

/// Emulated times are charted only where there are no real ones.
std::shared_ptr<const Chart> historyChart(const std::vector<RunSummary>& runs) {
    const auto emulated = [](const RunSummary& run) { return framework_of(run.device_id) == "emulator"; };
    const bool real = std::ranges::any_of(runs, [&](const RunSummary& run) { return isTimed(run) && !emulated(run); });
    auto chart = std::make_shared<XyChart>();
    chart->x = {.title = Tr::tr("Run"), .whole = true};
    chart->y = {
        .title = Tr::tr("Time"), .logarithmic = true, .label = [](double time) { return toQt(format_time(time)); }};
    for (std::size_t index = runs.size(); index-- > 0;) {
        const RunSummary& run = runs[index];
        if (!isTimed(run) || emulated(run) == real) {
            continue;
        }
        auto series = std::ranges::find(chart->series, seriesOf(run), &XyChart::Series::name);
        if (series == chart->series.end()) {
            series = chart->series.insert(series, {.name = seriesOf(run),
                                                   .style = XyChart::Series::Style::measured,
                                                   .colour = deviceColour(run.device_id),
                                                   .pattern = static_cast<int>(chart->series.size())});
        }
        series->points.push_back({static_cast<double>(run.number), run.time.median, index,
                                  run.pinned ? Tr::tr("Baseline") : "", run.time.low, run.time.high});
    }
    return chart->series.empty() ? nullptr : chart;
}

/// "TILE 16 → 32": what was chosen beside the source.
QStringList changedValues(const Run& before, const Run& after) {
    QStringList changes;
    for (const auto& [name, value] : after.values) {
        const auto old = std::ranges::find(before.values, name, &NamedValues::value_type::first);
        if (old != before.values.end() && old->second != value) {
            changes << QString("%1 %2 → %3.").arg(toQt(name), toQt(old->second), toQt(value));
        }
    }
    return changes;
}

} // namespace

RunsSheet::RunsSheet(QWidget* window, Workspace& workspace)
    : Sheet(window, {1040, 800}), workspace_(workspace),
      chart_(new ChartView([this](std::size_t item) { return pickers_[newSide]->itemText(static_cast<int>(item)); })),
      pickers_{makePicker(Tr::tr("Old run")), makePicker(Tr::tr("New run"))},
      restorers_{makeButton(Tr::tr("Restore"), "small"), makeButton(Tr::tr("Restore"), "small")},
      verdict_(makeLabel({}, "strong")), detail_(makeLabel({}, "muted")), diff_(new QPlainTextEdit) {
    QHBoxLayout* header = makeRow();
    header->addWidget(makeLabel(Tr::tr("Compare runs"), "title"), 1);
    header->addWidget(makeCloser());
    QHBoxLayout* choices = makeRow();
    for (const Side side : {oldSide, newSide}) {
        choices->addSpacing(side == oldSide ? 0 : 12);
        choices->addWidget(makeLabel(side == oldSide ? Tr::tr("OLD") : Tr::tr("NEW"), "heading"));
        choices->addWidget(pickers_.at(side), 1);
        choices->addWidget(restorers_.at(side));
        pickers_.at(side)->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        restorers_.at(side)->setObjectName(side == oldSide ? Tr::tr("Restore the old run")
                                                           : Tr::tr("Restore the new run"));
        restorers_.at(side)->setAccessibleName(restorers_.at(side)->objectName());
        restorers_.at(side)->setToolTip(Tr::tr("Put this run's source into the editor"));
        connect(pickers_.at(side), &QComboBox::activated, this, &RunsSheet::compare);
        connect(restorers_.at(side), &QPushButton::clicked, this, [this, side] {
            dismiss();
            restoreSource(workspace_, *runs_.at(side));
        });
    }
    chart_->setObjectName("history");
    verdict_->setObjectName("comparison");
    detail_->setWordWrap(true);
    diff_->setObjectName("diff");
    diff_->setAccessibleName(Tr::tr("Changes in the source"));
    diff_->setReadOnly(true);
    diff_->setLineWrapMode(QPlainTextEdit::NoWrap);
    auto* colours = new DiffColours(diff_->document());
    QVBoxLayout* layout = makeColumn(panel(), {24, 16, 24, 20}, 10);
    layout->addLayout(header);
    layout->addWidget(chart_, 4);
    layout->addLayout(choices);
    layout->addWidget(verdict_);
    layout->addWidget(detail_);
    layout->addWidget(diff_, 5);
    setFocusProxy(pickers_[oldSide]);

    connect(&workspace.document(), &Document::opened, this, &Sheet::dismiss);
    connect(&Theme::instance(), &Theme::changed, colours, &QSyntaxHighlighter::rehighlight);
    connect(&lane_, &Lane::failed, verdict_, &QLabel::setText);
    connect(chart_, &ChartView::selected, this, [this](std::size_t item) {
        pickers_[oldSide]->setCurrentIndex(static_cast<int>(item));
        compare();
    });
}

void RunsSheet::offer() {
    const std::vector<RunSummary>& runs = workspace_.history().runs();
    if (runs.empty()) {
        emit workspace_.noticed({"runs", Tr::tr("There is nothing to compare yet. Run the experiment first."), false});
        return;
    }
    ids_.clear();
    std::ranges::transform(runs, std::back_inserter(ids_), &RunSummary::id);
    for (QComboBox* picker : pickers_) {
        picker->clear();
        for (const RunSummary& run : runs) {
            picker->addItem(iconOf(run.status), captionOf(run));
        }
    }
    const int last = static_cast<int>(ids_.size()) - 1;
    const auto rowOf = [&](std::int64_t id, int otherwise) {
        const auto found = std::ranges::find(ids_, id);
        return found == ids_.end() ? otherwise : static_cast<int>(found - ids_.begin());
    };
    const SharedRecord& shown = workspace_.shown();
    const int row = rowOf(shown ? shown->run.id : 0, 0);
    const int old = rowOf(shown && shown->baseline ? shown->baseline->id : 0, std::min(row + 1, last));
    pickers_[oldSide]->setCurrentIndex(old);
    pickers_[newSide]->setCurrentIndex(old == row ? 0 : row);
    chart_->setChart(historyChart(runs), Tr::tr("The times of runs that pass appear here."));
    compare();
    present();
}

void RunsSheet::compare() {
    chart_->setSelected(pickers_[oldSide]->currentIndex());
    for (QPushButton* button : restorers_) {
        button->setEnabled(false);
    }
    lane_.postLatest(0,
                     [this, oldId = ids_.at(pickers_[oldSide]->currentIndex()),
                      newId = ids_.at(pickers_[newSide]->currentIndex())](const auto&) -> Lane::Reply {
                         const RunStore store(History::directory());
                         const auto before = std::make_shared<const Run>(store.load(oldId));
                         const auto after = std::make_shared<const Run>(store.load(newId));
                         return [this, before, after, diff = sourceDiff(*before, *after)] {
                             runs_ = {before, after};
                             showComparison(diff);
                         };
                     });
}

void RunsSheet::showComparison(const std::string& diff) {
    const Run& before = *runs_[oldSide];
    const Run& after = *runs_[newSide];
    const ResultComparison found = compare_results(result_of(before), result_of(after));
    const CaseComparison& change = found.cases.front();
    QStringList details = changedValues(before, after);
    QString verdict = verdictText(change);
    if (before.id == after.id) {
        verdict = Tr::tr("Choose two runs to compare");
    } else if (change.pairing == Pairing::timed) {
        verdict += QString(": %1 → %2, %3")
                       .arg(toQt(format_time(change.old_time.median)), toQt(format_time(change.new_time.median)),
                            toQt(change.change_text()));
        details << Tr::tr("The interval is for 95%, and a change counts from %1%.").arg(100 * found.options.threshold);
    }
    details << toSentence(change.note);
    for (const std::string& warning : found.warnings) {
        details << toSentence(warning);
    }
    QPalette inks = verdict_->palette();
    inks.setColor(QPalette::WindowText, colour(toneOf(change) == Tone::muted ? Tone::text : toneOf(change)));
    verdict_->setPalette(inks);
    verdict_->setText(verdict);
    detail_->setText(details.join(' ').simplified().left(400));
    diff_->setPlaceholderText(Tr::tr("Both ran the same source."));
    diff_->setPlainText(toQt(diff));
    for (QPushButton* button : restorers_) {
        button->setEnabled(true);
    }
}

} // namespace lathe::ui
