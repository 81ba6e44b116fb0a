#include "threads_page.hpp"

#include "../charts/chart_view.hpp"
#include "../look/controls.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"
#include "findings_page.hpp"
#include "inspections.hpp"

#include <lathe/base/error.hpp>
#include <lathe/base/units.hpp>
#include <lathe/inspection/wording.hpp>

#include <QComboBox>
#include <QLineEdit>
#include <QSlider>
#include <QSplitter>
#include <QTreeView>

namespace lathe::ui {
namespace {

enum ThreadScope { wholeBlock, oneWarp, oneThread };

} // namespace

ThreadsPage::ThreadsPage(Inspections& inspections)
    : inspections_(inspections), scope_(makePicker(Tr::tr("Threads shown"), "small")),
      number_(makeSmallField(Tr::tr("Thread or warp"), 64)), phase_(new QSlider(Qt::Horizontal)),
      phaseText_(makeElidedLabel({}, "remark")),
      view_(new ChartView([this](std::size_t item) { return describe(item); })),
      element_(makeSmallField(Tr::tr("Element"), 120)), historyText_(makeElidedLabel({}, "remark")),
      historyModel_(new TableModel(
          {{Tr::tr("ACCESS")}, {Tr::tr("LINE")}, {Tr::tr("THREAD")}, {Tr::tr("BLOCK")}, {Tr::tr("BARRIERS PASSED")}},
          this)),
      history_(makeTable(historyModel_, Tr::tr("No thread touches it."))) {
    scope_->addItems({Tr::tr("Whole block"), Tr::tr("Warp"), Tr::tr("Thread")});
    number_->setText("0");
    phase_->setObjectName("Barriers");
    phase_->setAccessibleName(Tr::tr("Part of the kernel, between barriers"));
    phase_->setPageStep(1);
    view_->setObjectName("footprint");
    element_->setPlaceholderText("y[1, 3]");
    history_->setObjectName("element history");
    history_->setAccessibleName(Tr::tr("Accesses to the element"));
    history_->hide();

    QHBoxLayout* bar = makeRow(nullptr, {10, 0, 10, 4});
    bar->addWidget(scope_);
    bar->addWidget(number_);
    bar->addWidget(phase_, 2);
    bar->addWidget(phaseText_, 3);
    auto* upper = new QWidget;
    QHBoxLayout* who = makeRow(nullptr, {12, 0, 10, 6});
    who->addWidget(makeLabel(Tr::tr("Who touches"), "remark"));
    who->addWidget(element_);
    who->addWidget(historyText_, 1);
    QVBoxLayout* column = makeColumn(upper);
    column->addLayout(bar);
    column->addWidget(view_, 1);
    column->addLayout(who);
    makeColumn(this)->addWidget(makeSplitter(Qt::Vertical, upper, history_, 76));

    connect(&inspections, &Inspections::traced, this, &ThreadsPage::onTraced);
    connect(&inspections, &Inspections::watched, this, &ThreadsPage::showHistory);
    connect(scope_, &QComboBox::currentIndexChanged, this, &ThreadsPage::redraw);
    connect(number_, &QLineEdit::editingFinished, this, &ThreadsPage::redraw);
    connect(phase_, &QSlider::valueChanged, this, &ThreadsPage::redraw);
    connect(element_, &QLineEdit::returnPressed, this, &ThreadsPage::watchTyped);
    connect(view_, &ChartView::selected, this, [this](std::size_t item) {
        const FootprintChart::Touch& touch = chart_->touches().at(item);
        const BlockTrace& trace = *inspections_.trace();
        view_->setSelected(item);
        emit placeChosen(trace.sites[(touch.write ? touch.write : touch.read)->site].place);
        if (!touch.outside) {
            inspections_.watch({trace.memories[touch.memory].name, {touch.element}});
        }
    });
    connect(history_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        emit placeChosen(inspections_.launch()->history->events.at(index.row()).place);
    });
    connect(history_, &QTreeView::activated, this, [this](const QModelIndex& index) {
        showMoment(inspections_.launch()->history->events.at(index.row()).moment);
    });
    showHistory();
}

void ThreadsPage::showMoment(const Moment& moment) {
    number_->setText(toQt(format_coordinates(moment.thread, inspections_.launch()->group_size)));
    scope_->setCurrentIndex(oneThread);
    wantedPhase_ = static_cast<int>(moment.phase) + 1;
    if (inspections_.trace() != nullptr && inspections_.trace()->group == moment.group) {
        onTraced();
    } else {
        inspections_.traceBlock(moment.group);
    }
}

void ThreadsPage::onTraced() {
    const BlockTrace* trace = inspections_.trace();
    const int barriers = trace == nullptr ? 0 : static_cast<int>(trace->barriers.size());
    const QSignalBlocker quiet(phase_);
    phase_->setMaximum(barriers == 0 ? 0 : barriers + 1);
    phase_->setEnabled(barriers > 0);
    if (wantedPhase_ > 0) {
        phase_->setValue(std::exchange(wantedPhase_, 0));
    }
    redraw();
}

TraceSelection ThreadsPage::selection() const {
    const Axes& size = inspections_.launch()->group_size;
    TraceSelection chosen{.threads = static_cast<std::uint32_t>(total_of(size))};
    if (phase_->value() > 0) {
        chosen.phase = phase_->value() - 1;
    }
    if (scope_->currentIndex() == wholeBlock) {
        return chosen;
    }
    const bool warp = scope_->currentIndex() == oneWarp;
    const Axes extent = warp ? Axes{warps_of(size), 1, 1} : size;
    const std::string typed = number_->text().toStdString();
    const auto number = number_in(extent, parse_coordinates(typed));
    if (!number) {
        throw Error(ErrorCategory::input, (warp ? Tr::tr("there is no warp %1: the last is %2")
                                                : Tr::tr("there is no thread %1: the last is %2"))
                                              .arg(toQt(typed), toQt(format_coordinates(total_of(extent) - 1, extent)))
                                              .toStdString());
    }
    chosen.threads = warp ? warp_lanes : 1;
    chosen.firstThread = static_cast<std::uint32_t>(*number) * chosen.threads;
    return chosen;
}

void ThreadsPage::redraw() {
    const BlockTrace* trace = inspections_.trace();
    number_->setVisible(scope_->currentIndex() != wholeBlock);
    phaseText_->setText(trace == nullptr ? QString() : phaseText());
    chart_.reset();
    QString whenEmpty = Tr::tr("This block touches no memory.");
    try {
        if (trace != nullptr && !trace->memories.empty()) {
            chart_ = std::make_shared<FootprintChart>(*trace, selection());
        }
    } catch (const Error& error) {
        whenEmpty = toSentence(error.what());
    }
    view_->setSelected({});
    view_->setChart(chart_, whenEmpty);
}

QString ThreadsPage::phaseText() const {
    const std::vector<Place>& barriers = inspections_.trace()->barriers;
    const auto passed = static_cast<std::size_t>(phase_->value() - 1);
    if (phase_->value() == 0) {
        return barriers.empty() ? Tr::tr("No barriers") : Tr::plural("Whole kernel, %1 barrier(s)", barriers.size());
    }
    const std::size_t named = std::max<std::size_t>(passed, 1);
    return (passed == 0 ? Tr::tr("Before barrier %1 of %2, on line %3") : Tr::tr("After barrier %1 of %2, on line %3"))
        .arg(named)
        .arg(barriers.size())
        .arg(barriers.at(named - 1).line);
}

QString ThreadsPage::describe(std::size_t item) const {
    const FootprintChart::Touch& touch = chart_->touches().at(item);
    const BlockTrace& trace = *inspections_.trace();
    QString text = toQt(format_element(trace.memories[touch.memory], touch.element)) +
                   (touch.outside ? ", " + Tr::tr("outside the memory") : "");
    for (const auto& access : {touch.write, touch.read}) {
        if (access) {
            const TracedSite& site = trace.sites[access->site];
            text += '\n' + Tr::tr("Thread %1 %2 it on line %3")
                               .arg(toQt(format_coordinates(access->thread, inspections_.launch()->group_size)),
                                    toQt(verb_of(site.kind)))
                               .arg(site.place.line);
        }
    }
    return text;
}

void ThreadsPage::watchTyped() {
    try {
        inspections_.watch(parse_element(element_->text().toStdString()));
        emit complained({});
    } catch (const Error& error) {
        emit complained(toSentence(error.what()));
    }
}

void ThreadsPage::showHistory() {
    const LaunchInspection* launch = inspections_.launch();
    const bool any = launch != nullptr && launch->history;
    history_->setVisible(any);
    if (!any) {
        historyModel_->setRows({});
        historyText_->setText(Tr::tr("Click an element, or name one."));
        return;
    }
    const ElementHistory& history = *launch->history;
    element_->setText(toQt(history.element));
    historyText_->setText(toQt(format_history(history)));
    std::vector<TableRow> rows;
    rows.reserve(history.events.size());
    for (const ElementHistory::Event& event : history.events) {
        rows.push_back({{toQt(to_string(event.kind)), event.kind == AccessKind::read ? Tone::accent : Tone::warning},
                        {placeText(event.place)},
                        {toQt(format_coordinates(event.moment.thread, launch->group_size))},
                        {toQt(format_coordinates(event.moment.group, launch->grid))},
                        {QString::number(event.moment.phase)}});
    }
    historyModel_->setRows(std::move(rows));
}

} // namespace lathe::ui
