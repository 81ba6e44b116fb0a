#include "accesses_tab.hpp"

#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "findings_page.hpp"
#include "inspections.hpp"
#include "threads_page.hpp"
#include "warp_page.hpp"

#include <lathe/base/error.hpp>
#include <lathe/inspection/wording.hpp>

#include <QComboBox>
#include <QLineEdit>
#include <QStackedWidget>
#include <QToolButton>

namespace lathe::ui {

AccessesTab::AccessesTab(Workspace& workspace)
    : inspections_(new Inspections(workspace, this)), states_(new QStackedWidget), empty_(makeLabel({}, "remark")),
      launches_(makePicker(Tr::tr("Launch"), "small")), block_(makeSmallField(Tr::tr("Block"), 76)),
      note_(makeLabel({}, "remark")) {
    setObjectName("accesses tab");
    empty_->setAlignment(Qt::AlignCenter);
    empty_->setWordWrap(true);
    empty_->setMargin(30);
    note_->setWordWrap(true);
    block_->setToolTip(Tr::tr("The block that is drawn: its number, or its coordinates"));
    states_->addWidget(empty_);
    states_->addWidget(makeResults());
    makeColumn(this)->addWidget(states_);

    for (const auto signal : {&Inspections::changed, &Inspections::traced}) {
        connect(inspections_, signal, this, &AccessesTab::refresh);
    }
    connect(inspections_, &Inspections::progressed, this, [this] {
        if (inspections_->launch() == nullptr) {
            refresh();
        }
    });
    connect(inspections_, &Inspections::refused, this, &AccessesTab::showNote);
    connect(launches_, &QComboBox::activated, inspections_, [this](int index) { inspections_->chooseLaunch(index); });
    connect(block_, &QLineEdit::returnPressed, this, &AccessesTab::traceTyped);
    refresh();
}

QWidget* AccessesTab::makeResults() {
    auto* findings = new FindingsPage(*inspections_);
    auto* threads = new ThreadsPage(*inspections_);
    auto* warp = new WarpPage(*inspections_);
    auto* pages = new QStackedWidget;
    auto* block = new QWidget;
    QHBoxLayout* blockRow = makeRow(block, {}, 6);
    blockRow->addWidget(makeLabel(Tr::tr("Block"), "remark"));
    blockRow->addWidget(block_);
    QSizePolicy steady = block->sizePolicy();
    steady.setRetainSizeWhenHidden(true);
    block->setSizePolicy(steady);

    QHBoxLayout* bar = makeRow(nullptr, {10, 7, 10, 7}, 6);
    const auto addPage = [&](const QString& name, QWidget* page) {
        QToolButton* chip = makeChip(name);
        pages->addWidget(page);
        bar->addWidget(chip);
        connect(chip, &QToolButton::clicked, this, [=] {
            pages->setCurrentWidget(page);
            block->setVisible(page != findings);
        });
        return chip;
    };
    QToolButton* findingsChip = addPage(Tr::tr("Findings"), findings);
    QToolButton* threadsChip = addPage(Tr::tr("Threads"), threads);
    QToolButton* warpChip = addPage(Tr::tr("Sectors and banks"), warp);
    bar->addStretch(1);
    bar->addWidget(launches_);
    bar->addWidget(block);
    QFrame* strip = makeFrame("strip");
    makeRow(strip, {12, 6, 10, 6})->addWidget(note_);
    auto* results = new QWidget;
    QVBoxLayout* column = makeColumn(results);
    column->addLayout(bar);
    column->addWidget(pages, 1);
    column->addWidget(strip);
    findingsChip->click();

    connect(findings, &FindingsPage::placeChosen, this, &AccessesTab::placeChosen);
    connect(threads, &ThreadsPage::placeChosen, this, &AccessesTab::placeChosen);
    connect(warp, &WarpPage::placeChosen, this, &AccessesTab::placeChosen);
    connect(threads, &ThreadsPage::complained, this, &AccessesTab::showNote);
    connect(findings, &FindingsPage::errorOpened, this, [threads, threadsChip](const Finding& finding) {
        threads->showMoment(*finding.moment);
        threadsChip->click();
    });
    connect(findings, &FindingsPage::figuresOpened, this, [warp, warpChip](const AccessFigures& figures) {
        warp->showWorst(figures);
        warpChip->click();
    });
    return results;
}

void AccessesTab::refresh() {
    const LaunchInspection* launch = inspections_->launch();
    states_->setCurrentIndex(launch == nullptr ? 0 : 1);
    if (launch == nullptr) {
        const QString why = inspections_->doing() + inspections_->failure();
        empty_->setText(
            why.isEmpty()
                ? Tr::tr("Inspect (Ctrl+Shift+I) follows every thread of a CUDA or OpenCL kernel on the CPU. It "
                         "finds overruns, races and slow access patterns, and draws them.")
                : why);
        return;
    }
    launches_->clear();
    for (const LaunchInspection& each : inspections_->launches()) {
        launches_->addItem(QString("%1. %2").arg(launches_->count() + 1).arg(toQt(each.kernel)));
    }
    launches_->setCurrentIndex(static_cast<int>(inspections_->chosen()));
    launches_->setVisible(launches_->count() > 1);
    block_->setText(launch->trace ? toQt(format_coordinates(launch->trace->group, launch->grid)) : QString());
    showNote({});
}

void AccessesTab::showNote(const QString& complaint) {
    const LaunchInspection* launch = inspections_->launch();
    if (launch == nullptr) {
        return;
    }
    QStringList parts{inspections_->failure()};
    if (inspections_->stale()) {
        parts << Tr::tr("The experiment has changed: Ctrl+Shift+I inspects it again.");
    }
    parts << (launch->simulator == opencl_simulator ? Tr::tr("%1: %2, as OpenCL in Oclgrind.")
                                                    : Tr::tr("%1: %2, as CUDA on the emulator."))
                 .arg(toQt(launch->kernel), toQt(format_tally(*launch)));
    for (const std::string& note : launch->notes) {
        parts << toSentence(note);
    }
    if (launch->trace && !launch->trace->complete) {
        parts << Tr::tr("The block is too long to trace, so the pictures show only its start.");
    }
    note_->setText(complaint.isEmpty() ? parts.join(' ').simplified() : complaint);
}

void AccessesTab::traceTyped() {
    const Axes& grid = inspections_->launch()->grid;
    try {
        if (const auto group = number_in(grid, parse_coordinates(block_->text().toStdString()))) {
            inspections_->traceBlock(*group);
        } else {
            showNote(Tr::tr("There is no block %1: the last is %2.")
                         .arg(block_->text(), toQt(format_coordinates(total_of(grid) - 1, grid))));
        }
    } catch (const Error& error) {
        showNote(toSentence(error.what()));
    }
}

} // namespace lathe::ui
