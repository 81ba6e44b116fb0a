#include "summary_panel.hpp"

#include "../charts/chart_view.hpp"
#include "../charts/histogram.hpp"
#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "event_style.hpp"
#include "timeline_view.hpp"

#include <lathe/base/units.hpp>

#include <QHeaderView>
#include <QPushButton>
#include <QStackedWidget>
#include <QTreeView>

namespace lathe::ui {
namespace {

enum SummaryTopic { adding, distributing, seeking };

QWidget* chartCard(ChartView* view, const QString& name, QLabel* title, const QString& tip) {
    QFrame* card = makeFrame("card");
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    view->setObjectName(name);
    title->setToolTip(plainToolTip(tip));
    title->setContentsMargins(6, 4, 6, 0);
    QVBoxLayout* layout = makeColumn(card, {7, 7, 7, 7}, 8);
    layout->addWidget(title);
    layout->addWidget(view, 1);
    return card;
}

} // namespace

SummaryPanel::SummaryPanel(TimelineView& view)
    : view_(view), heading_(makeLabel({}, "heading")), subject_(makeElidedLabel({}, "remark")),
      showRun_(makeButton({}, "field")), tables_(new QStackedWidget), totalModel_(new TableModel(totalColumns(), this)),
      factModel_(new TableModel({{Tr::tr("FACT")}, {Tr::tr("VALUE"), false, true}}, this)),
      kernelsTitle_(makeElidedLabel({}, "heading")), distributionTitle_(makeElidedLabel({}, "heading")),
      kernels_(new ChartView([this](std::size_t index) {
          const Totals::OfKind& total = totals_->kinds.at(index);
          const Timeline::Kind& kind = view_.scene().timeline()->kinds()[total.kind];
          return Tr::tr("%1\n%2 each on %3. A click goes to the longest.")
              .arg(toQt(kind.name).left(400), durationText(total.time / static_cast<double>(total.count)),
                   placeOf(kind));
      })),
      balance_(new ChartView([this](std::size_t device) { return describeBalance(*totals_, device); })),
      durations_(new ChartView([this](std::size_t bin) {
          return Tr::tr("%1 from %2 to %3")
              .arg(toQt(format_count(distribution_->counts.at(bin))), durationText(distribution_->edge(bin)),
                   durationText(distribution_->edge(bin + 1)));
      })) {
    withRole(this, "backdrop");
    QHBoxLayout* row = makeRow(this, {10, 10, 10, 10}, 10);
    row->addWidget(makeDetails(), 19);
    row->addWidget(
        chartCard(kernels_, "kernels", kernelsTitle_,
                  Tr::tr("Each kernel's time on its device. Where none was recorded, the host's time in each call, "
                         "without the calls that it makes")),
        11);
    row->addWidget(chartCard(balance_, "balance", makeElidedLabel(Tr::tr("COMPUTE | TRANSFER"), "heading"),
                             Tr::tr("How long each device was running kernels, and how long it was copying")),
                   10);
    row->addWidget(
        chartCard(durations_, "distribution", distributionTitle_,
                  Tr::tr("The run's timed samples, which are taken without tracing. For a file, the durations of "
                         "the selected event's name, or else of the longest kernel's")),
        10);

    connect(&view, &TimelineView::rangeChanged, this, &SummaryPanel::addUp);
    connect(&view, &TimelineView::selectionChanged, this, [this] {
        showSelection();
        distribute();
    });
    connect(kernels_, &ChartView::selected, this, &SummaryPanel::revealLongest);
    connect(showRun_, &QPushButton::clicked, this, &SummaryPanel::runWanted);
    connect(&Theme::instance(), &Theme::changed, this, [this] {
        showTotals();
        showDistribution();
    });
}

QWidget* SummaryPanel::makeDetails() {
    totalTable_ = makeTable(totalModel_, Tr::tr("No events here."));
    totalTable_->setObjectName("totals");
    totalTable_->header()->setStretchLastSection(false);
    totalTable_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
    QTreeView* facts = makeTable(factModel_, {});
    facts->setObjectName("facts");
    facts->setHeaderHidden(true);
    facts->header()->setSectionResizeMode(1, QHeaderView::Stretch);
    tables_->addWidget(totalTable_);
    tables_->addWidget(facts);
    connect(totalTable_, &QTreeView::activated, this, [this](const QModelIndex& index) { revealLongest(index.row()); });
    for (const auto signal : {&QTreeView::clicked, &QTreeView::activated}) {
        connect(facts, signal, this, [this](const QModelIndex& index) {
            if (index.isValid() && index.row() < std::ssize(links_) && links_[index.row()] != no_event) {
                view_.reveal(links_[index.row()]);
                view_.setFocus();
            }
        });
    }

    showRun_->setObjectName("Show the run");
    showRun_->setToolTip(Tr::tr("Its verdict, source and tensors, in Bench"));
    QHBoxLayout* header = makeRow(nullptr, {10, 0, 4, 0}, 10);
    header->addWidget(heading_);
    header->addWidget(subject_, 1);
    header->addWidget(showRun_);
    header->addStrut(24);
    QFrame* card = makeFrame("card");
    card->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    QVBoxLayout* layout = makeColumn(card, {3, 6, 3, 5}, 2);
    layout->addLayout(header);
    layout->addWidget(tables_, 1);
    return card;
}

void SummaryPanel::reset(SharedRecord record) {
    record_ = std::move(record);
    totals_.reset();
    distribution_.reset();
    lane_.forget(distributing);
    lane_.forget(seeking);
    showTotals();
    showDistribution();
    addUp();
}

void SummaryPanel::addUp() {
    const std::shared_ptr<const Timeline> timeline = view_.scene().timeline();
    const TimeRange range = view_.scene().range.value_or(timeline->whole());
    lane_.postLatest(adding, [this, timeline, range](const auto&) -> Lane::Reply {
        return [this, made = std::make_shared<const Totals>(totals_of(*timeline, range))] {
            totals_ = made;
            showTotals();
            distribute();
        };
    });
}

void SummaryPanel::distribute() {
    const std::shared_ptr<const Timeline> timeline = view_.scene().timeline();
    if (record_) {
        std::vector<double> samples = record_->run.samples_ms;
        for (double& sample : samples) {
            sample *= 1e6;
        }
        distributionTitle_->setText(samples.empty() ? Tr::tr("SAMPLES")
                                                    : Tr::plural("%1 sample(s)", samples.size()).toUpper());
        distribution_ = distributionChart(std::move(samples));
        distributionDevice_.clear();
        showDistribution();
        return;
    }
    if (!totals_ || totals_->kinds.empty()) {
        lane_.forget(distributing);
        distribution_.reset();
        showDistribution();
        return;
    }
    const std::vector<std::size_t> kernels = kernelsOf(*timeline, *totals_);
    const EventId selected = view_.scene().selected;
    const std::uint32_t kind = selected != no_event ? timeline->events()[selected].kind
                                                    : totals_->kinds[kernels.empty() ? 0 : kernels.front()].kind;
    lane_.postLatest(distributing, [this, timeline, kind, range = totals_->range](const auto&) -> Lane::Reply {
        return [this, timeline, kind, made = distributionChart(durations_of(*timeline, kind, range))] {
            distribution_ = made;
            distributionDevice_ = timeline->kinds()[kind].device;
            distributionTitle_->setText(Tr::tr("DURATIONS OF  %1").arg(shortName(timeline->kinds()[kind])));
            showDistribution();
        };
    });
}

void SummaryPanel::showDistribution() {
    const auto chart = distribution_ ? std::make_shared<Histogram>(*distribution_) : nullptr;
    if (chart && !distributionDevice_.empty()) {
        chart->fill = deviceColour(distributionDevice_);
    }
    if (!chart) {
        distributionTitle_->setText(record_ ? Tr::tr("SAMPLES") : Tr::tr("DURATIONS"));
    }
    durations_->setChart(chart, !totals_  ? ""
                                : record_ ? Tr::tr("Only a run that passes is timed.")
                                          : Tr::tr("None in this range."));
}

void SummaryPanel::showTotals() {
    const Timeline& timeline = *view_.scene().timeline();
    const bool devices = hasDeviceWork(timeline);
    const QString missing = !totals_  ? ""
                            : devices ? Tr::tr("No device was at work in this range.")
                            : record_ ? Tr::tr("Press Profile to record the devices' work too.")
                                      : Tr::tr("The file has no device's work.");
    kernelsTitle_->setText(devices ? Tr::tr("TIME BY KERNEL") : Tr::tr("OWN TIME BY CALL"));
    totalModel_->setRows(totals_ ? totalRows(timeline, *totals_) : std::vector<TableRow>());
    const auto moves = [](const Totals::OfKind& total) { return total.bytes > 0; };
    totalTable_->setColumnHidden(1, !devices);
    totalTable_->setColumnHidden(4, !totals_ || std::none_of(totals_->kinds.begin(), totals_->kinds.end(), moves));
    kernels_->setChart(totals_ ? kernelChart(timeline, *totals_) : nullptr,
                       totals_ ? Tr::tr("No kernels or ops here.") : "");
    balance_->setChart(totals_ ? balanceChart(timeline, *totals_) : nullptr, missing);
    showSelection();
}

void SummaryPanel::showSelection() {
    const Scene& scene = view_.scene();
    const bool event = scene.selected != no_event;
    EventFacts facts = event ? factsOf(*scene.timeline(), scene.selected) : EventFacts();
    links_ = std::move(facts.links);
    factModel_->setRows(std::move(facts.rows));
    tables_->setCurrentIndex(event ? 1 : 0);
    heading_->setText(event ? Tr::tr("EVENT") : scene.range ? Tr::tr("SELECTION") : Tr::tr("TOTALS"));
    subject_->setToolTip(plainToolTip(event ? toQt(scene.timeline()->kind_of(scene.selected).name) : ""));
    subject_->setText(event      ? shortName(scene.timeline()->kind_of(scene.selected))
                      : !totals_ ? Tr::tr("Adding up…")
                                 : Tr::plural("%1 event(s) in %2", totals_->events)
                                           .arg(durationText(static_cast<double>(totals_->range.length()))) +
                                       (scene.range ? "" : ". " + Tr::tr("Drag on the ruler for a part.")));
    showRun_->setVisible(event && record_);
    showRun_->setText(record_ && record_->run.number > 0 ? Tr::tr("Show run %1").arg(record_->run.number)
                                                         : Tr::tr("Show the run"));
}

void SummaryPanel::revealLongest(std::size_t total) {
    lane_.postLatest(seeking,
                     [this, timeline = view_.scene().timeline(), kind = totals_->kinds.at(total).kind,
                      range = totals_->range](const auto&) -> Lane::Reply {
                         return [this, longest = longest_of(*timeline, kind, range)] { view_.reveal(longest); };
                     });
}

} // namespace lathe::ui
