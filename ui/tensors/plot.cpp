#include "plot.hpp"

#include "../charts/histogram.hpp"
#include "../state/strings.hpp"
#include "line_chart.hpp"

#include <lathe/base/units.hpp>

#include <QMouseEvent>

namespace lathe::ui {
namespace {

constexpr int plotting = 0;

/// The bins without their counts. Null when no value has a place on an axis.
std::shared_ptr<Histogram> binsFor(const Study& study, Aspect aspect) {
    constexpr double usualBins = 101;
    const Statistics& figures = study.figures(aspect);
    auto chart = std::make_shared<Histogram>();
    chart->low = study.style.clips ? figures.lowClip : figures.min;
    chart->high = study.style.clips ? figures.highClip : figures.max;
    if (figures.finite == 0 || !Scale().places(chart->low) || !Scale().places(chart->high)) {
        return nullptr;
    }
    chart->logarithmicCounts = study.style.logarithmic;
    chart->x.logarithmic = study.style.logarithmic && Scale(true).places(chart->low) && chart->high > 100 * chart->low;
    chart->x.whole = aspect != errorAspect && !is_floating(study.evidence.spec.type) && !chart->x.logarithmic;
    double bins = usualBins;
    if (chart->x.whole) {
        // Each bin takes the same number of integers, or the bars would alternate.
        const double span = chart->high - chart->low + 1;
        const double width = std::ceil(span / 128);
        bins = std::ceil(span / width);
        chart->low -= 0.5;
        chart->high = chart->low + bins * width;
    }
    if (chart->high <= chart->low) {
        const double margin = std::max(std::abs(chart->low), 1.0);
        chart->low -= margin;
        chart->high += margin;
        bins = usualBins;
    }
    chart->counts.resize(static_cast<std::size_t>(bins));
    chart->markers = {{Tr::tr("mean %1").arg(shortNumber(figures.mean)), figures.mean}};
    chart->x.title = study.title(aspect) + (study.style.clips ? ", " + Tr::tr("without the outliers") : "") +
                     (study.style.logarithmic ? ", " + Tr::tr("on a logarithmic scale") : "");
    return chart;
}

void countInto(Histogram& chart, const Study& study, Aspect aspect, const std::stop_token& stop) {
    const auto place = [bent = chart.x.logarithmic](double value) { return bent ? std::log(value) : value; };
    const double start = place(chart.low);
    const double scale = real(chart.counts.size()) / (place(chart.high) - start);
    const std::size_t last = chart.counts.size() - 1;
    const std::size_t size = study.evidence.value->size();
    Reader reader = study.reader(aspect);
    for (std::size_t offset = 0; offset < size && !stop.stop_requested(); offset += Reader::batchSize) {
        const Reader::Batch batch = reader.run(offset, 1, std::min(Reader::batchSize, size - offset));
        for (std::size_t index = 0; index < batch.values.size(); ++index) {
            const double value = batch.values[index];
            if (value >= chart.low && value <= chart.high && batch.marks[index] <= Mark::wrong) {
                ++chart.counts[std::min(static_cast<std::size_t>((place(value) - start) * scale), last)];
            }
        }
    }
}

std::shared_ptr<LineChart> lineOf(const Study& study, Aspect aspect, LineChart chart, const std::stop_token& stop) {
    const Pace pace = [&](double) { return !stop.stop_requested(); };
    if (aspect != errorAspect && study.has(referenceAspect)) {
        chart.add(study, aspect == outputAspect ? referenceAspect : outputAspect, pace);
    }
    chart.add(study, aspect, pace);
    const Statistics& figures = study.figures(aspect);
    chart.logarithmic = study.style.logarithmic && figures.min >= 0 && figures.max > 0;
    if (study.style.clips) {
        chart.limits = {figures.lowClip, figures.highClip};
        chart.traces.back().name +=
            figures.min < figures.lowClip || figures.max > figures.highClip ? ", " + Tr::tr("outliers clipped") : "";
    }
    return std::make_shared<LineChart>(std::move(chart));
}

} // namespace

Plot::Plot() : ChartView([this](std::size_t item) { return describe(item); }) {
    connect(&lane_, &Lane::failed, this,
            [this](const QString& cause) { setChart(nullptr, Tr::tr("It cannot be drawn. %1").arg(cause)); });
}

Plot::~Plot() {
    lane_.cancel(plotting);
}

void Plot::present(const Study& study, Aspect aspect, View view) {
    if (study.plane.across != study_.plane.across || view != view_) {
        first_ = 0;
        count_ = real(study.plane.across.cells);
        setChart(nullptr, study.evidence.spec.size() > 4'000'000 ? Tr::tr("Reading every element…") : "");
    }
    study_ = study;
    aspect_ = aspect;
    view_ = view;
    lane_.cancel(plotting);
    refresh();
}

void Plot::frame(double middle, double count) {
    const double length = real(study_.plane.across.cells);
    count_ = std::clamp(count, std::min(length, 8.0), length);
    first_ = std::clamp(middle - count_ / 2, 0.0, length - count_);
    if (view_ == View::line) {
        lane_.cancel(plotting);
        refresh();
    }
}

void Plot::refresh() {
    if (!study_.has(aspect_) || (view_ != View::line && view_ != View::histogram)) {
        setChart(nullptr, study_.caption);
        return;
    }
    if (view_ == View::line) {
        LineChart range;
        range.first = static_cast<std::size_t>(first_);
        range.count = static_cast<std::size_t>(count_);
        lane_.postLatest(plotting, [this, range, study = study_, aspect = aspect_](const auto& stop) -> Lane::Reply {
            return [this, made = lineOf(study, aspect, range, stop)] { setChart(made); };
        });
    } else if (study_.figures(aspect_).exact) {
        lane_.postLatest(plotting, [this, study = study_, aspect = aspect_](const auto& stop) -> Lane::Reply {
            const std::shared_ptr<Histogram> made = binsFor(study, aspect);
            if (made) {
                countInto(*made, study, aspect, stop);
            }
            return [this, made] { setChart(made, Tr::tr("There are no finite values below 1e150 to count.")); };
        });
    }
}

QString Plot::describe(std::size_t item) const {
    if (const auto* bars = dynamic_cast<const Histogram*>(chart().get())) {
        const double inset = bars->x.whole ? 0.5 : 0;
        return Tr::tr("%1 to %2\n%3")
            .arg(shortNumber(bars->edge(item) + inset), shortNumber(bars->edge(item + 1) - inset),
                 Tr::plural("%1 element(s)", bars->counts.at(item)));
    }
    const auto* line = dynamic_cast<const LineChart*>(chart().get());
    if (line == nullptr || line->count == line->traces.back().buckets.size()) {
        return {};
    }
    const LineChart::Bucket& bucket = line->traces.back().buckets.at(item);
    const QString range = QString("[%1:%2]").arg(line->startOf(item)).arg(line->startOf(item + 1));
    return bucket.low > bucket.high
               ? range
               : range + '\n' + Tr::tr("%1 to %2").arg(shortNumber(bucket.low), shortNumber(bucket.high));
}

double Plot::shareAt(QPointF point) const {
    const double zoom = Theme::instance().percent() / 100.0;
    const QRectF plot = LineChart::plotIn(QRectF({}, QSizeF(size()) / zoom).adjusted(6, 2, -6, -2));
    return (point.x() / zoom - plot.left()) / plot.width();
}

void Plot::wheelEvent(QWheelEvent* event) {
    const double share = std::clamp(shareAt(event->position()), 0.0, 1.0);
    const double count = std::max(count_ / std::pow(1.5, event->angleDelta().y() / 120.0), 8.0);
    frame(first_ + share * count_ + (0.5 - share) * count, count);
}

void Plot::mousePressEvent(QMouseEvent* event) {
    grabbed_ = first_ + shareAt(event->position()) * count_;
}

void Plot::mouseMoveEvent(QMouseEvent* event) {
    const double share = shareAt(event->position());
    if (event->buttons().testFlag(Qt::LeftButton)) {
        frame(grabbed_ + (0.5 - share) * count_, count_);
        return;
    }
    ChartView::mouseMoveEvent(event);
    const auto* line = dynamic_cast<const LineChart*>(chart().get());
    const bool single = line != nullptr && line->count == line->traces.back().buckets.size() && share >= 0 && share < 1;
    emit pointed(single ? study_.plane.offsetAt({0, line->first + static_cast<std::size_t>(share * real(line->count))})
                        : std::nullopt);
}

void Plot::mouseDoubleClickEvent(QMouseEvent* /*event*/) {
    zoomBy(0);
}

void Plot::leaveEvent(QEvent* event) {
    ChartView::leaveEvent(event);
    emit pointed(std::nullopt);
}

} // namespace lathe::ui
