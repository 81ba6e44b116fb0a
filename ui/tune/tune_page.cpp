#include "tune_page.hpp"

#include "../charts/chart_file.hpp"
#include "../charts/chart_view.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"
#include "headline.hpp"
#include "results_model.hpp"
#include "space_panel.hpp"
#include "tuning_charts.hpp"

#include <QComboBox>
#include <QFileDialog>
#include <QHeaderView>
#include <QPushButton>
#include <QScrollBar>
#include <QSplitter>
#include <QToolButton>
#include <QTreeView>

namespace lathe::ui {

TunePage::TunePage(Workspace& workspace, Tuning& tuning)
    : workspace_(workspace), tuning_(tuning), headline_(new Headline(workspace, tuning)),
      progress_(makeView("progress")), landscape_(makeView("landscape")), importance_(makeView("importance")),
      configurations_(makeView("configurations")), leaders_(makeView("leaders")),
      leadersTitle_(makeElidedLabel({}, "heading")), across_(makePicker(Tr::tr("Across"), "axis")),
      up_(makePicker(Tr::tr("Up"), "axis")), model_(new ResultsModel(this)),
      table_(makeTable(model_, Tr::tr("Every configuration gets a row here, and one that fails gets its reason."))),
      selection_(makeElidedLabel({}, "remark")), open_(makeButton(Tr::tr("Open in Bench"), "small")),
      apply_(makeButton(Tr::tr("Apply"), "small")) {
    withRole(this, "panel");
    auto* right = new QWidget;
    QVBoxLayout* column = makeColumn(right);
    column->addWidget(headline_);
    column->addWidget(makeSplitter(Qt::Vertical, makeCharts(), makeResults(), 66), 1);
    QSplitter* halves = makeSplitter(Qt::Horizontal, new SpacePanel(workspace, tuning), right, 25);
    makeColumn(this)->addWidget(halves);

    connect(&tuning, &Tuning::findingsChanged, this, &TunePage::refresh);
    connect(&tuning, &Tuning::setupChanged, this, [this] { select(selected_); });
    for (QComboBox* picker : {across_, up_}) {
        picker->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        picker->setMinimumContentsLength(4);
        connect(picker, &QComboBox::activated, this, [this] {
            axesChosen_ = true;
            showLandscape();
        });
    }
}

ChartView* TunePage::makeView(const QString& name) {
    auto* view = new ChartView([this](std::size_t row) { return tuning_.findings()->describe(row); });
    view->setObjectName(name);
    connect(view, &ChartView::selected, this,
            [this](std::size_t row) { table_->setCurrentIndex(model_->index(model_->lineOf(row), 0)); });
    connect(view, &ChartView::opened, &tuning_, &Tuning::runRow);
    return view;
}

QWidget* TunePage::makeCard(ChartView* view, QLabel* title, const QString& tip, const QWidgetList& controls) {
    QFrame* card = makeFrame("card");
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    title->setToolTip(plainToolTip(tip));
    QToolButton* save = withRole(makeIconButton("export", Tr::tr("Save as SVG or PDF")), "tiny");
    save->setObjectName("save " + view->objectName());
    connect(save, &QToolButton::clicked, this, [this, view, title] { askToSave(*view, title->text()); });
    QHBoxLayout* header = makeRow(nullptr, {6, 0, 0, 0}, 4);
    header->addWidget(title, 1);
    for (QWidget* control : controls) {
        header->addWidget(control, 1);
    }
    header->addWidget(save);
    QVBoxLayout* layout = makeColumn(card, {7, 7, 7, 7}, 5);
    layout->addLayout(header);
    layout->addWidget(view, 1);
    return card;
}

QWidget* TunePage::makeCharts() {
    const auto heading = [](const QString& text) { return makeElidedLabel(text, "heading"); };
    QFrame* charts = makeFrame("backdrop");
    auto* grid = new QGridLayout(charts);
    grid->setContentsMargins(10, 10, 10, 10);
    grid->setSpacing(10);
    grid->addWidget(makeCard(progress_, heading(Tr::tr("PROGRESS")), Tr::tr("Each time in the order of measuring")), 0,
                    0);
    grid->addWidget(makeCard(landscape_, heading(Tr::tr("BEST TIME BY")),
                             Tr::tr("The best time at each pair of values, whatever the other parameters"),
                             {across_, up_}),
                    0, 1);
    grid->addWidget(makeCard(leaders_, leadersTitle_, Tr::tr("Medians with their 95% intervals")), 0, 2);
    grid->addWidget(
        makeCard(configurations_, heading(Tr::tr("CONFIGURATIONS")),
                 Tr::tr("A line through each configuration's values. The best is green, and the next ones blue")),
        1, 0, 1, 2);
    grid->addWidget(makeCard(importance_, heading(Tr::tr("WHAT MATTERS")),
                             Tr::tr("Each parameter's share of the variation in time that they explain")),
                    1, 2);
    grid->setColumnStretch(0, 10);
    grid->setColumnStretch(1, 11);
    grid->setColumnStretch(2, 7);
    grid->setRowStretch(0, 1);
    grid->setRowStretch(1, 1);
    return charts;
}

QWidget* TunePage::makeResults() {
    table_->setObjectName("results");
    table_->header()->setSortIndicator(ResultsModel::timeColumn, Qt::AscendingOrder);
    table_->setSortingEnabled(true);
    apply_->setToolTip(Tr::tr("Make the selected configuration the experiment's default"));
    QHBoxLayout* bar = makeRow(nullptr, {18, 6, 14, 4}, 6);
    bar->addWidget(makeLabel(Tr::tr("RESULTS"), "heading"));
    bar->addSpacing(10);
    bar->addWidget(selection_, 1);
    bar->addWidget(open_);
    bar->addWidget(apply_);
    auto* results = new QWidget;
    QVBoxLayout* layout = makeColumn(results);
    layout->addLayout(bar);
    layout->addWidget(table_, 1);

    connect(table_->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this](const QModelIndex& index) {
        if (index.isValid()) {
            select(model_->rowAt(index.row()));
        }
    });
    connect(model_, &QAbstractItemModel::modelReset, this, [this] {
        if (selected_) {
            table_->setAutoScroll(false);
            table_->setCurrentIndex(model_->index(model_->lineOf(*selected_), 0));
            table_->setAutoScroll(true);
        }
    });
    connect(table_, &QTreeView::activated, this,
            [this](const QModelIndex& index) { tuning_.runRow(model_->rowAt(index.row())); });
    connect(open_, &QPushButton::clicked, this, [this] { tuning_.runRow(selected_.value()); });
    connect(apply_, &QPushButton::clicked, this, [this] { tuning_.applyRow(selected_.value()); });
    return results;
}

void TunePage::showEvent(QShowEvent* event) {
    QFrame::showEvent(event);
    tuning_.setWatched(true);
    refresh();
}

void TunePage::hideEvent(QHideEvent* event) {
    QFrame::hideEvent(event);
    tuning_.setWatched(false);
}

void TunePage::refresh() {
    if (!isVisible()) {
        return;
    }
    const Findings& findings = *tuning_.findings();
    const TuningResult& result = findings.result;
    const bool kept = selected_ && *selected_ < result.rows.size() &&
                      result.describe(result.rows[*selected_].point) == selectedValues_;
    select(kept ? selected_ : std::nullopt);
    const int scrolled = table_->verticalScrollBar()->value();
    model_->setFindings(tuning_.findings());
    table_->doItemsLayout();
    table_->verticalScrollBar()->setValue(scrolled);
    table_->setColumnHidden(ResultsModel::speedupColumn, !result.default_row);

    progress_->setChart(progressChart(findings), Tr::tr("Each time as it is measured, and the best so far."));
    configurations_->setChart(configurationsChart(findings),
                              Tr::tr("A line through the values of each configuration."));
    importance_->setChart(importanceChart(findings), Tr::tr("The parameters that change the time most."));
    leaders_->setChart(leadersChart(findings), Tr::tr("The fastest are measured again, and a tie is called a tie."));
    leadersTitle_->setText(result.confirmed || result.rows.empty() ? Tr::tr("FINALISTS") : Tr::tr("FASTEST"));
    listAxes();
    showLandscape();
}

void TunePage::listAxes() {
    const Findings& findings = *tuning_.findings();
    QStringList names;
    for (const Findings::Dimension& dimension : findings.dimensions) {
        names << dimension.name;
    }
    if (across_->property("names").toStringList() != names) {
        across_->setProperty("names", names);
        axesChosen_ = false;
        for (QComboBox* picker : {across_, up_}) {
            picker->clear();
            picker->addItems(names);
        }
    }
    for (QComboBox* picker : {across_, up_}) {
        picker->setVisible(names.size() > 1);
    }
    if (!axesChosen_ && !names.empty() && !across_->view()->isVisible() && !up_->view()->isVisible()) {
        const std::vector<std::size_t> order = findings.byImportance();
        std::size_t wide = order.front();
        std::size_t tall = order[std::min<std::size_t>(1, order.size() - 1)];
        // Whichever of the two leads, the map stays the same way round.
        if (std::pair(findings.dimensions[wide].labels.size(), tall) <
            std::pair(findings.dimensions[tall].labels.size(), wide)) {
            std::swap(wide, tall);
        }
        across_->setCurrentIndex(static_cast<int>(wide));
        up_->setCurrentIndex(static_cast<int>(tall));
    }
}

void TunePage::showLandscape() {
    landscape_->setChart(landscapeChart(*tuning_.findings(), across_->currentIndex(), up_->currentIndex()),
                         Tr::tr("A heat map over two parameters."));
}

void TunePage::select(const ChartItem& row) {
    const TuningResult& result = tuning_.findings()->result;
    selected_ = row && *row < result.rows.size() ? row : std::nullopt;
    selectedValues_ = selected_ ? result.describe(result.rows[*row].point) : "";
    for (ChartView* view : {progress_, landscape_, configurations_, leaders_}) {
        view->setSelected(selected_);
    }
    selection_->setText(selected_             ? tuning_.findings()->describe(*row).replace('\n', "  ·  ")
                        : result.rows.empty() ? ""
                                              : Tr::tr("Select a row or a mark. A double click runs it in Bench."));
    selection_->setToolTip(plainToolTip(selected_ ? tuning_.findings()->describe(*row) : ""));
    open_->setEnabled(selected_ && tuning_.fitsExperiment());
    apply_->setEnabled(open_->isEnabled() && result.rows[*row].passed() && !tuning_.running());
}

void TunePage::askToSave(const ChartView& view, const QString& title) {
    if (!view.chart()) {
        return;
    }
    const QSize size = &view == importance_ || &view == leaders_ ? QSize(440, 300) : QSize(760, 400);
    QFileDialog* dialog =
        makeFileDialog(window(), Tr::tr("Save the chart as SVG or PDF"), workspace_.document().workingFolder(),
                       [this, title, size, chart = view.chart()](const std::filesystem::path& file) {
                           const bool pdf = QString::fromStdString(file).endsWith(".pdf", Qt::CaseInsensitive);
                           tuning_.save(file, [made = (pdf ? chartAsPdf : chartAsSvg)(*chart, title, size)] {
                               return made.toStdString();
                           });
                       });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilter(Tr::tr("Charts (*.svg *.pdf)"));
    dialog->setDefaultSuffix("svg");
    dialog->selectFile(view.objectName() + ".svg");
    dialog->open();
}

} // namespace lathe::ui
