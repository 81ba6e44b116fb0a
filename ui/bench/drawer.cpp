#include "drawer.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"

#include <lathe/base/units.hpp>

#include <QDateTime>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTreeView>

namespace lathe::ui {
namespace {

TableRow rowOf(const RunSummary& run) {
    const QDateTime started = QDateTime::fromMSecsSinceEpoch(run.started_at);
    const bool onDevice = !run.device_id.empty();
    return {{QString::number(run.number), Tone::muted},
            {toQt(label(run.status)), toneOf(run.status), iconOf(run.status)},
            {run.time.samples > 0 ? toQt(format_time(run.time.median)) : ""},
            {toQt(format_noise(run.time)), Tone::muted},
            {toQt(run.variant.empty() ? default_variant : run.variant)},
            {onDevice ? frameworkName(run.device_id) + " · " + toQt(run.device_name) : "", Tone::text,
             onDevice ? deviceIcon(run.device_id) : QIcon()},
            run.pinned ? TableCell{Tr::tr("Baseline"), Tone::accent, themedIcon("pin", Tone::accent)}
                       : TableCell{started.toString(started.date() == QDate::currentDate() ? "HH:mm" : "yyyy-MM-dd"),
                                   Tone::muted}};
}

TableRow rowOf(const Diagnostic& problem) {
    return {{capitalized(toQt(to_string(problem.severity))), toneOf(problem.severity), iconOf(problem.severity)},
            {toQt(problem.file) + (problem.line > 0 ? QString(":%1").arg(problem.line) : ""), Tone::muted},
            {toQt(problem.message).simplified()}};
}

template <typename Item>
std::vector<TableRow> rowsOf(const std::vector<Item>& items) {
    std::vector<TableRow> rows;
    rows.reserve(items.size());
    for (const Item& item : items) {
        rows.push_back(rowOf(item));
    }
    return rows;
}

} // namespace

Drawer::Drawer(Workspace& workspace)
    : workspace_(workspace), runModel_(new TableModel({{Tr::tr("RUN"), true},
                                                       {Tr::tr("VERDICT")},
                                                       {Tr::tr("TIME"), true},
                                                       {Tr::tr("NOISE"), true},
                                                       {Tr::tr("VARIANT")},
                                                       {Tr::tr("DEVICE")},
                                                       {Tr::tr("WHEN")}},
                                                      this)),
      problemModel_(new TableModel({{Tr::tr("Severity")}, {Tr::tr("Place")}, {Tr::tr("Message")}}, this)),
      runs_(makeTable(runModel_, Tr::tr("Each run is kept here, with the source that it ran."))),
      problems_(makeTable(problemModel_, Tr::tr("No problems."))), log_(new QPlainTextEdit),
      pin_(makeButton({}, "small")), compare_(makeButton(Tr::tr("Compare"), "small")),
      restore_(makeButton(Tr::tr("Restore"), "small")) {
    constexpr int deviceColumn = 5;
    runs_->setObjectName("runs");
    runs_->header()->setStretchLastSection(false);
    runs_->header()->setSectionResizeMode(deviceColumn, QHeaderView::Stretch);
    problems_->setObjectName("problems");
    problems_->setHeaderHidden(true);
    log_->setReadOnly(true);
    log_->setPlaceholderText(Tr::tr("What kernels print, and what the compiler says, appears here."));
    runs_->setAccessibleName(Tr::tr("Runs"));
    problems_->setAccessibleName(Tr::tr("Problems"));
    log_->setAccessibleName(Tr::tr("Log"));
    addTab(runs_, Tr::tr("Runs"));
    addTab(problems_, Tr::tr("Problems"));
    addTab(log_, Tr::tr("Log"));
    pin_->setIcon(themedIcon("pin"));
    pin_->setToolTip(Tr::tr("Compare later runs on this device and size with the selected one"));
    auto* corner = new QWidget;
    compare_->setToolTip(Tr::tr("Chart the runs, and compare the times and sources of any two (Ctrl+Shift+H)"));
    restore_->setToolTip(Tr::tr("Put the selected run's source into the editor"));
    QHBoxLayout* buttons = makeRow(corner, {0, 3, 10, 3}, 6);
    for (QPushButton* button : {compare_, restore_, pin_}) {
        buttons->addWidget(button);
    }
    setCornerWidget(corner);

    connect(&workspace.history(), &History::changed, this, &Drawer::listRuns);
    connect(&workspace, &Workspace::diagnosticsChanged, this, &Drawer::listProblems);
    connect(&workspace, &Workspace::compiledChanged, this, [this] { showLog(workspace_.compiled().get()); });
    connect(&workspace, &Workspace::shownChanged, this, [this] {
        markShownRun();
        showLog(workspace_.shown() ? &workspace_.shown()->run : nullptr);
    });
    connect(this, &QTabWidget::currentChanged, this, &Drawer::markShownRun);
    connect(pin_, &QPushButton::clicked, this, &Drawer::togglePin);
    connect(compare_, &QPushButton::clicked, this, &Drawer::comparisonWanted);
    connect(restore_, &QPushButton::clicked, this, &Drawer::restoreWanted);
    connect(runs_->selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& selected) {
                if (!marking_ && !selected.empty()) {
                    workspace_.history().load(workspace_.history().runs().at(selected.front().top()).id);
                }
            });
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(problems_, signal, this,
                [this](const QModelIndex& index) { emit problemChosen(diagnostics_.at(index.row())); });
    }
    markShownRun();
}

void Drawer::goToProblem(bool next) {
    const int count = problemModel_->rowCount();
    if (count == 0) {
        return;
    }
    const int current = problems_->currentIndex().row();
    const int row = next ? (current + 1) % count : (std::max(current, 0) + count - 1) % count;
    setCurrentWidget(problems_);
    problems_->setCurrentIndex(problemModel_->index(row, 0));
    emit problemChosen(diagnostics_.at(row));
}

void Drawer::togglePin() {
    if (const RunSummary* run = shownSummary(); run != nullptr && workspace_.shown()->run.passed()) {
        workspace_.history().setPinned(run->id, !run->pinned);
    }
}

const RunSummary* Drawer::shownSummary() const {
    for (const RunSummary& run : workspace_.history().runs()) {
        if (workspace_.shown() && run.id == workspace_.shown()->run.id) {
            return &run;
        }
    }
    return nullptr;
}

void Drawer::listRuns() {
    runModel_->setRows(rowsOf(workspace_.history().runs()));
    markShownRun();
}

void Drawer::markShownRun() {
    const RunSummary* run = shownSummary();
    marking_ = true;
    runs_->setCurrentIndex(run == nullptr
                               ? QModelIndex()
                               : runModel_->index(static_cast<int>(run - workspace_.history().runs().data()), 0));
    marking_ = false;
    pin_->setText(run != nullptr && run->pinned ? Tr::tr("Unpin") : Tr::tr("Pin as baseline"));
    pin_->setEnabled(run != nullptr && workspace_.shown()->run.passed() && currentWidget() == runs_);
    compare_->setEnabled(!workspace_.history().runs().empty());
    restore_->setEnabled(run != nullptr && currentWidget() == runs_);
}

void Drawer::listProblems() {
    if (std::vector<Diagnostic> now = workspace_.diagnostics(); now != diagnostics_) {
        diagnostics_ = std::move(now);
        problemModel_->setRows(rowsOf(diagnostics_));
        setTabText(indexOf(problems_),
                   diagnostics_.empty() ? Tr::tr("Problems") : Tr::tr("Problems (%1)").arg(diagnostics_.size()));
    }
}

void Drawer::showLog(const Run* compiled) {
    const SharedRecord& shown = workspace_.shown();
    const QString printed = shown ? toQt(shown->run.output) : QString();
    QStringList parts{printed};
    if (compiled != nullptr && compiled->status != Status::compiled) {
        parts << toSentence(compiled->message);
    }
    if (const QString build = compiled == nullptr ? QString() : toQt(compiled->build_log).trimmed(); !build.isEmpty()) {
        parts << Tr::tr("Compiler:") + '\n' + build;
    }
    if (const QString text = joinFilled(parts, "\n"); text != log_->toPlainText()) {
        log_->setPlainText(text);
    }
    setTabText(indexOf(log_),
               printed.isEmpty() ? Tr::tr("Log") : Tr::tr("Log (%1)").arg(printed.trimmed().count('\n') + 1));
}

} // namespace lathe::ui
