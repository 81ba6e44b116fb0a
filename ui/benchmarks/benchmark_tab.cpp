#include "benchmark_tab.hpp"

#include "../charts/chart_view.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../report/benchmark_charts.hpp"
#include "../state/strings.hpp"
#include "benchmarks.hpp"
#include "comparison_look.hpp"

#include <lathe/benchmark/wording.hpp>

#include <QComboBox>
#include <QDateTime>
#include <QPushButton>
#include <QStackedWidget>
#include <QToolButton>
#include <QTreeView>

namespace lathe::ui {
namespace {

enum Page { tablePage, chartPage };

/// "14:25:01 · blas".
QString captionOf(const StoredResult& stored) {
    const bool today = stored.time.date() == QDate::currentDate();
    return stored.time.isValid() ? stored.time.toString(today ? "HH:mm:ss" : "yyyy-MM-dd HH:mm") + " · " + stored.title
                                 : stored.title;
}

QComboBox* makeNarrowPicker(const QString& name) {
    QComboBox* picker = makePicker(name, "small");
    picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    picker->setMinimumContentsLength(8);
    return picker;
}

std::filesystem::path chosenIn(const QComboBox& picker) {
    return picker.currentData().toString().toStdString();
}

/// Leaves the list alone while it is the same, since it may be open.
void offer(QComboBox& picker, const QStringList& captions, const QStringList& keys, const QString& current) {
    if (picker.property("keys").toStringList() != keys) {
        picker.setProperty("keys", keys);
        picker.clear();
        for (qsizetype index = 0; index < keys.size(); ++index) {
            picker.addItem(captions[index], keys[index]);
        }
    }
    picker.setCurrentIndex(static_cast<int>(keys.indexOf(current)));
}

} // namespace

BenchmarkTab::BenchmarkTab(Workspace& workspace)
    : benchmarks_(new Benchmarks(workspace, this)), results_(makeNarrowPicker(Tr::tr("Result"))),
      baselines_(makeNarrowPicker(Tr::tr("Baseline result"))), figurePicker_(makeNarrowPicker(Tr::tr("Figure"))),
      resume_(makeButton(Tr::tr("Resume"), "small")), report_(makeButton(Tr::tr("Make a report"), "small")),
      pages_(new QStackedWidget), chart_(new ChartView([this](std::size_t item) { return describe(item); })),
      model_(new TableModel({{Tr::tr("CASE")}}, this)),
      table_(makeTable(model_, Tr::tr("Benchmark (Ctrl+Shift+R) sweeps this experiment or a built-in suite."))),
      note_(makeElidedLabel({}, "remark")) {
    setObjectName("benchmark tab");
    table_->setObjectName("benchmark cases");
    table_->setAccessibleName(Tr::tr("Benchmark cases"));
    chart_->setObjectName("throughput");
    results_->setPlaceholderText(Tr::tr("No result"));
    resume_->setToolTip(Tr::tr("Measure the cases that are still pending"));
    pages_->addWidget(table_);
    pages_->addWidget(chart_);
    QToolButton* tableChip = makeChip(Tr::tr("Table"));
    QToolButton* chartChip = makeChip(Tr::tr("Chart"));
    tableChip->setChecked(true);
    QHBoxLayout* bar = makeRow(nullptr, {10, 7, 10, 7}, 6);
    bar->addWidget(tableChip);
    bar->addWidget(chartChip);
    bar->addWidget(results_, 1);
    bar->addWidget(baselines_, 1);
    bar->addWidget(figurePicker_, 1);
    QFrame* strip = makeFrame("strip");
    QHBoxLayout* footer = makeRow(strip, {12, 5, 10, 5});
    footer->addWidget(note_, 1);
    footer->addWidget(resume_);
    footer->addWidget(report_);
    QVBoxLayout* column = makeColumn(this);
    column->addLayout(bar);
    column->addWidget(pages_, 1);
    column->addWidget(strip);

    connect(benchmarks_, &Benchmarks::changed, this, &BenchmarkTab::refresh);
    connect(&Theme::instance(), &Theme::changed, this, &BenchmarkTab::refresh);
    connect(chartChip, &QToolButton::toggled, this, [this](bool on) {
        pages_->setCurrentIndex(on ? chartPage : tablePage);
        refresh();
    });
    connect(results_, &QComboBox::activated, this, [this] { benchmarks_->show(chosenIn(*results_)); });
    connect(baselines_, &QComboBox::activated, this, [this] { benchmarks_->compareWith(chosenIn(*baselines_)); });
    connect(figurePicker_, &QComboBox::activated, this, &BenchmarkTab::showFigure);
    connect(resume_, &QPushButton::clicked, benchmarks_, &Benchmarks::resume);
    connect(table_->selectionModel(), &QItemSelectionModel::selectionChanged, this, &BenchmarkTab::showNote);
    connect(chart_, &ChartView::selected, this,
            [this](std::size_t item) { table_->setCurrentIndex(model_->index(static_cast<int>(item), 0)); });
    connect(chart_, &ChartView::opened, tableChip, &QToolButton::click);
}

void BenchmarkTab::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    benchmarks_->refresh();
    refresh();
}

void BenchmarkTab::refresh() {
    if (!isVisible()) {
        return;
    }
    const BenchmarkResult* result = benchmarks_->result();
    const bool charted = pages_->currentIndex() == chartPage;
    listResults();
    listCases();
    figures_ = result != nullptr && charted ? throughputFigures(*result) : std::vector<ChartFigure>();
    QStringList titles;
    for (const ChartFigure& figure : figures_) {
        titles << figure.title;
    }
    const QString title = figurePicker_->currentText();
    offer(*figurePicker_, titles, titles, titles.contains(title) ? title : titles.value(0));
    figurePicker_->setVisible(titles.size() > 1);
    baselines_->setVisible(!charted && baselines_->count() > 1);
    report_->setVisible(result != nullptr && !benchmarks_->running());
    resume_->setVisible(result != nullptr && result->pending() > 0 && !benchmarks_->running());
    showFigure();
    showNote();
}

void BenchmarkTab::listResults() {
    QStringList captions;
    QStringList keys;
    QStringList rivals{Tr::tr("Compare with nothing")};
    QStringList rivalKeys{""};
    for (const StoredResult& stored : benchmarks_->stored()) {
        captions << captionOf(stored);
        keys << toQt(stored.path.string());
        if (stored.path != benchmarks_->path()) {
            rivals << Tr::tr("Against %1").arg(captions.back());
            rivalKeys << keys.back();
        }
    }
    const QString baseline = toQt(benchmarks_->baselinePath().string());
    offer(*results_, captions, keys, toQt(benchmarks_->path().string()));
    offer(*baselines_, rivals, rivalKeys, rivalKeys.contains(baseline) ? baseline : "");
    results_->setEnabled(!benchmarks_->running() && !keys.empty());
    results_->setToolTip(plainToolTip(toQt(benchmarks_->path().string())));
}

void BenchmarkTab::listCases() {
    const BenchmarkResult* result = benchmarks_->result();
    if (result == nullptr) {
        model_->setTable({{Tr::tr("CASE")}}, {});
        summary_ = benchmarks_->running() ? Tr::tr("Starting…") : "";
        return;
    }
    const bool compared = benchmarks_->baseline() != nullptr && benchmarks_->baselinePath() != benchmarks_->path();
    const ResultComparison against = compared ? compare_results(*benchmarks_->baseline(), *result) : ResultComparison();
    summary_ = toSentence(compared ? against.summary() : tally(*result));
    for (const std::string& warning : against.warnings) {
        summary_ += ' ' + toSentence(warning);
    }
    std::vector<TableRow> rows;
    rows.reserve(result->cases.size());
    for (const BenchmarkCase& measured : result->cases) {
        const std::size_t index = rows.size();
        const CaseWords words = words_for(measured);
        const std::string device = result->devices[measured.device].hardware.id();
        const bool done = measured.state == CaseState::done;
        const QString tip = describe(index);
        // The experiment's name is in the picker, when there is only one.
        QString name = toQt(result->name_of(measured));
        if (result->experiments.size() == 1) {
            name = toQt(measured.variant + ' ' + measured.sweep_text());
        }
        TableRow& row = rows.emplace_back(
            TableRow{{name, Tone::text, {}, tip},
                     {toQt(device), Tone::text, deviceIcon(device), tip},
                     measured.passed() ? TableCell{toQt(words.cold), Tone::text, iconOf(measured.status), tip}
                                       : TableCell{toQt(words.status), done ? toneOf(measured.status) : Tone::muted,
                                                   done ? iconOf(measured.status) : QIcon(), tip}});
        if (compared) {
            const CaseComparison& change = against.cases[index];
            row.push_back({verdictText(change), toneOf(change), {}, toQt(change.note)});
            row.push_back({toQt(change.change_text()), Tone::muted});
            continue;
        }
        row.push_back({toQt(words.noise), measured.cold.throttled.empty() ? Tone::muted : Tone::warning, {}, tip});
        row.push_back({toQt(words.batch), Tone::text, {}, tip});
        row.push_back({measured.emulated ? Tr::tr("emulated") : toQt(words.rate), Tone::text, {}, tip});
    }
    const int selected = table_->currentIndex().row();
    model_->setTable(compared ? std::vector<TableColumn>{{Tr::tr("CASE")},
                                                         {Tr::tr("DEVICE")},
                                                         {Tr::tr("COLD")},
                                                         {Tr::tr("VERDICT")},
                                                         {Tr::tr("CHANGE")}}
                              : std::vector<TableColumn>{{Tr::tr("CASE")},
                                                         {Tr::tr("DEVICE")},
                                                         {Tr::tr("COLD")},
                                                         {Tr::tr("NOISE"), true},
                                                         {Tr::tr("BATCH"), true},
                                                         {Tr::tr("RATE"), true}},
                     std::move(rows));
    table_->setCurrentIndex(model_->index(selected, 0));
}

QString BenchmarkTab::describe(std::size_t item) const {
    const BenchmarkResult* result = benchmarks_->result();
    if (result == nullptr || item >= result->cases.size()) {
        return {};
    }
    const BenchmarkCase& measured = result->cases[item];
    const CaseWords words = words_for(measured);
    QString text =
        Tr::tr("%1 on %2").arg(toQt(result->name_of(measured)), toQt(result->devices[measured.device].hardware.id())) +
        '\n' + toQt(words.status);
    if (measured.passed()) {
        const Measurement& cold = measured.headline();
        text += ", " + Tr::plural("%2. Stopped at %1 sample(s): %3", cold.samples_ms.size())
                           .arg(toQt(words.cold), toQt(label(cold.stop)));
    }
    return (text + ".\n" + toSentence(words.note)).trimmed();
}

void BenchmarkTab::showFigure() {
    const auto index = static_cast<std::size_t>(figurePicker_->currentIndex());
    chart_->setChart(index < figures_.size() ? figures_[index].chart : nullptr,
                     Tr::tr("Throughput appears here once a benchmark has timed its cases."));
}

void BenchmarkTab::showNote() {
    const QModelIndexList selected = table_->selectionModel()->selectedRows();
    const ChartItem item = selected.empty() ? ChartItem() : ChartItem(selected.front().row());
    const QString text = item ? describe(*item).section('\n', 1).simplified() : summary_;
    chart_->setSelected(item);
    note_->setText(text);
    note_->setToolTip(plainToolTip(text));
}

} // namespace lathe::ui
