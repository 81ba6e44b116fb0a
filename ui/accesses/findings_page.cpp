#include "findings_page.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/table_model.hpp"
#include "../state/strings.hpp"
#include "inspections.hpp"

#include <lathe/base/units.hpp>
#include <lathe/inspection/wording.hpp>

#include <QPushButton>
#include <QSplitter>
#include <QTreeView>

namespace lathe::ui {
namespace {

TableRow findingRow(const Finding& finding) {
    const Severity severity = severity_of(finding.kind);
    const QString kind = capitalized(toQt(to_string(finding.kind)).replace('_', ' '));
    return {{kind, toneOf(severity), iconOf(severity)},
            {placeText(finding.place)},
            {toQt(finding.memory)},
            {severity == Severity::error ? Tr::plural("%1 time(s)", finding.count) : "", Tone::muted}};
}

TableRow figuresRow(const AccessFigures& figures) {
    return {{placeText(figures.place)},
            {toQt(to_string(figures.kind)) + ' ' + toQt(figures.memory)},
            {toQt(format_count(figures.requests))},
            {toQt(format_cost(figures)), figures.cost > figures.ideal ? Tone::warning : Tone::text},
            {toQt(format_per_request(figures.ideal, figures)), Tone::muted},
            {}};
}

} // namespace

QString placeText(const Place& place) {
    return QString("%1:%2").arg(toQt(std::filesystem::path(place.file).filename().string())).arg(place.line);
}

FindingsPage::FindingsPage(Inspections& inspections)
    : inspections_(inspections),
      findingModel_(
          new TableModel({{Tr::tr("FINDING")}, {Tr::tr("LINE")}, {Tr::tr("MEMORY")}, {Tr::tr("SEEN")}}, this)),
      figureModel_(new TableModel({{Tr::tr("LINE")},
                                   {Tr::tr("ACCESS")},
                                   {Tr::tr("REQUESTS"), true},
                                   {Tr::tr("COST OF EACH"), true},
                                   {Tr::tr("IDEAL"), true},
                                   {}},
                                  this)),
      findings_(makeTable(findingModel_, Tr::tr("No errors and no warnings."))),
      figures_(makeTable(figureModel_, Tr::tr("This kernel touches no memory."))), message_(makeParagraph()),
      detail_(new QWidget) {
    findings_->setObjectName("findings");
    findings_->setAccessibleName(Tr::tr("Findings"));
    figures_->setObjectName("access costs");
    figures_->setAccessibleName(Tr::tr("Cost of each line's accesses"));
    QPushButton* show = makeButton(Tr::tr("Show it"), "small");
    show->setToolTip(Tr::tr("Draw the accesses behind this finding"));
    QHBoxLayout* detail = makeRow(detail_, {12, 8, 10, 8});
    detail->addWidget(message_, 1);
    detail->addWidget(show);
    auto* upper = new QWidget;
    QVBoxLayout* column = makeColumn(upper);
    column->addWidget(findings_, 1);
    column->addWidget(detail_);
    makeColumn(this)->addWidget(makeSplitter(Qt::Vertical, upper, figures_, 52));

    connect(&inspections, &Inspections::changed, this, &FindingsPage::refresh);
    connect(findings_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, &FindingsPage::showSelected);
    connect(findings_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        emit placeChosen(inspections_.launch()->findings.at(index.row()).place);
    });
    connect(figures_, &QTreeView::clicked, this, [this](const QModelIndex& index) {
        emit placeChosen(inspections_.launch()->figures.at(index.row()).place);
    });
    connect(findings_, &QTreeView::activated, this, [this](const QModelIndex& index) { openFinding(index.row()); });
    connect(show, &QPushButton::clicked, this, [this] { openFinding(findings_->currentIndex().row()); });
    connect(figures_, &QTreeView::activated, this,
            [this](const QModelIndex& index) { emit figuresOpened(inspections_.launch()->figures.at(index.row())); });
}

void FindingsPage::refresh() {
    std::vector<TableRow> findings;
    std::vector<TableRow> figures;
    if (const LaunchInspection* launch = inspections_.launch()) {
        std::transform(launch->findings.begin(), launch->findings.end(), std::back_inserter(findings), findingRow);
        std::transform(launch->figures.begin(), launch->figures.end(), std::back_inserter(figures), figuresRow);
    }
    findingModel_->setRows(std::move(findings));
    figureModel_->setRows(std::move(figures));
    findings_->setCurrentIndex(findingModel_->index(0, 0));
    showSelected();
}

void FindingsPage::showSelected() {
    const LaunchInspection* launch = inspections_.launch();
    const auto row = static_cast<std::size_t>(findings_->currentIndex().row());
    const bool any = launch != nullptr && row < launch->findings.size();
    message_->setText(any ? sentenceOf(launch->findings[row].message) : QString());
    detail_->setVisible(any);
}

void FindingsPage::openFinding(int row) {
    const LaunchInspection& launch = *inspections_.launch();
    const Finding& finding = launch.findings.at(row);
    emit placeChosen(finding.place);
    if (finding.moment) {
        emit errorOpened(finding);
        return;
    }
    const auto costly = std::find_if(launch.figures.begin(), launch.figures.end(), [&](const AccessFigures& figures) {
        return figures.place == finding.place && figures.memory == finding.memory && figures.cost > figures.ideal;
    });
    if (costly != launch.figures.end()) {
        emit figuresOpened(*costly);
    }
}

} // namespace lathe::ui
