#include "warp_page.hpp"

#include "../charts/chart_view.hpp"
#include "../look/controls.hpp"
#include "../state/strings.hpp"
#include "inspections.hpp"
#include "request_chart.hpp"

#include <lathe/inspection/wording.hpp>

#include <QComboBox>
#include <QSlider>

namespace lathe::ui {

WarpPage::WarpPage(Inspections& inspections)
    : inspections_(inspections), site_(makePicker(Tr::tr("Access"), "small")),
      warp_(makePicker(Tr::tr("Warp shown"), "small")), request_(new QSlider(Qt::Horizontal)),
      requestText_(makeLabel({}, "remark")),
      view_(new ChartView([this](std::size_t item) { return chart_->describe(item); })) {
    request_->setObjectName("Request");
    request_->setAccessibleName(Tr::tr("Request of the warp"));
    request_->setPageStep(1);
    view_->setObjectName("request");
    QHBoxLayout* bar = makeRow(nullptr, {10, 0, 10, 4});
    bar->addWidget(site_);
    bar->addWidget(warp_);
    bar->addWidget(request_, 1);
    bar->addWidget(requestText_);
    QVBoxLayout* column = makeColumn(this);
    column->addLayout(bar);
    column->addWidget(view_, 1);

    connect(&inspections, &Inspections::traced, this, &WarpPage::onTraced);
    connect(site_, &QComboBox::activated, this, [this] {
        emit placeChosen(inspections_.trace()->sites.at(site_->currentData().toUInt()).place);
        redraw();
    });
    connect(warp_, &QComboBox::activated, this, &WarpPage::redraw);
    connect(request_, &QSlider::valueChanged, this, &WarpPage::redraw);
}

void WarpPage::showWorst(const AccessFigures& figures) {
    const BlockTrace* trace = inspections_.trace();
    std::optional<std::uint64_t> worst;
    int worstRequest = 0;
    for (int row = 0; row < site_->count(); ++row) {
        const std::size_t index = site_->itemData(row).toUInt();
        const TracedSite& site = trace->sites[index];
        if (site.place != figures.place || site.kind != figures.kind ||
            trace->memories[site.memory].name != figures.memory) {
            continue;
        }
        const auto price = figures.space == MemorySpace::shared ? shared_cost : global_cost;
        for (int warp = 0; warp < warp_->count(); ++warp) {
            int number = 0;
            for (const Request& request : trace->requests(index, warp)) {
                if (const RequestCost cost = price(request, piece_bytes(site.bytes)); cost.cost - cost.ideal > worst) {
                    worst = cost.cost - cost.ideal;
                    worstRequest = number;
                    site_->setCurrentIndex(row);
                    warp_->setCurrentIndex(warp);
                }
                ++number;
            }
        }
    }
    redraw();
    request_->setValue(worstRequest);
}

void WarpPage::onTraced() {
    const QString site = site_->currentText();
    const int warp = warp_->currentIndex();
    site_->clear();
    warp_->clear();
    if (const BlockTrace* trace = inspections_.trace()) {
        std::multimap<int, std::size_t> byLine;
        for (std::size_t index = 0; index < trace->sites.size(); ++index) {
            if (trace->memories[trace->sites[index].memory].space != MemorySpace::constant) {
                byLine.emplace(trace->sites[index].place.line, index);
            }
        }
        for (const auto& entry : byLine) {
            const TracedSite& traced = trace->sites[entry.second];
            site_->addItem(Tr::tr("Line %1: %2 %3")
                               .arg(entry.first)
                               .arg(toQt(to_string(traced.kind)), toQt(trace->memories[traced.memory].name)),
                           static_cast<uint>(entry.second));
        }
        for (std::uint64_t number = 0; number < warps_of(inspections_.launch()->group_size); ++number) {
            warp_->addItem(Tr::tr("Warp %1").arg(number));
        }
        site_->setCurrentText(site);
        warp_->setCurrentIndex(std::clamp(warp, 0, warp_->count() - 1));
    }
    redraw();
}

void WarpPage::redraw() {
    const BlockTrace* trace = inspections_.trace();
    const std::size_t index = site_->currentData().toUInt();
    const std::vector<Request> requests =
        site_->count() == 0 ? std::vector<Request>() : trace->requests(index, warp_->currentIndex());
    const QSignalBlocker quiet(request_);
    request_->setMaximum(std::max(static_cast<int>(requests.size()) - 1, 0));
    request_->setEnabled(requests.size() > 1);
    requestText_->setText(
        requests.empty() ? QString() : Tr::tr("Request %1 of %2").arg(request_->value() + 1).arg(requests.size()));
    chart_.reset();
    if (!requests.empty()) {
        const TracedSite& site = trace->sites[index];
        chart_ = std::make_shared<RequestChart>(trace->memories[site.memory], requests[request_->value()], site.bytes);
    }
    view_->setChart(chart_, Tr::tr("This warp makes no request there."));
}

} // namespace lathe::ui
