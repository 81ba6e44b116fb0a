// Charts: their scales, their files, and the pointer in them.
#include "suites.hpp"

#include <lathe/ui/charts/bar_chart.hpp>
#include <lathe/ui/charts/chart_file.hpp>
#include <lathe/ui/charts/chart_view.hpp>
#include <lathe/ui/charts/grid_chart.hpp>
#include <lathe/ui/charts/parallel_chart.hpp>
#include <lathe/ui/charts/xy_chart.hpp>

#include <QSignalSpy>
#include <QXmlStreamReader>

#include <cmath>
#include <random>

namespace lathe::test {
using namespace ui;
namespace {

using Style = XyChart::Series::Style;

/// One chart of each kind over these values. Item `i` is `values[i]`.
std::vector<std::shared_ptr<const Chart>> chartsOf(const std::vector<double>& values, const QString& label) {
    auto xy = std::make_shared<XyChart>();
    auto grid = std::make_shared<GridChart>();
    auto parallel = std::make_shared<ParallelChart>();
    auto bars = std::make_shared<BarChart>();
    xy->y.logarithmic = grid->values.logarithmic = parallel->result.logarithmic = true;
    xy->series = {{label, Style::dots}};
    grid->columns = QStringList{label, "b", "c"};
    grid->rows = QStringList{"d"};
    parallel->dimensions = {{label, grid->columns}};
    for (std::size_t item = 0; item < values.size(); ++item) {
        const auto column = static_cast<int>(item % 3);
        xy->series[0].points.push_back({static_cast<double>(item), values[item], item});
        parallel->lines.push_back({{column}, values[item], item});
        bars->bars.push_back({.label = label, .value = values[item], .item = item});
        if (item < 3) {
            grid->tiles.push_back({column, 0, values[item], item});
        }
    }
    return {xy, grid, parallel, bars};
}

std::vector<Spot> spotsOf(const std::shared_ptr<const Chart>& chart) {
    ChartView view;
    view.resize(500, 300);
    view.setChart(chart);
    static_cast<void>(view.grab());
    return view.spots();
}

} // namespace

class ChartsTest : public QObject {
    Q_OBJECT

private slots:
    void ticksAreRound() {
        Scale even;
        even.include(-3);
        even.include(47);
        QCOMPARE(even.ticks(6), (std::vector<double>{0, 10, 20, 30, 40}));
        Scale decades(true);
        decades.include(0.8);
        decades.include(60);
        QCOMPARE(decades.ticks(6), (std::vector<double>{1, 2, 5, 10, 20, 50}));
        QCOMPARE(decades.ticks(2), (std::vector<double>{1, 10}));
    }

    void noTwoTicksHaveOneLabel() {
        const Axis axis{.label = [](double value) { return QString::number(value, 'f', 0); }};
        Scale scale;
        scale.include(420.9);
        scale.include(421.3);
        QCOMPARE(scale.ticksFor(axis, 6).size(), 1U);
        scale.include(423.2);
        QCOMPARE(scale.ticksFor(axis, 6), (std::vector<double>{421, 422, 423}));
        Scale between;
        between.include(420.55);
        between.include(420.95);
        QCOMPARE(between.ticksFor(axis, 6).size(), 1U);
    }

    void ticksFitAnyRange() {
        std::mt19937 random(1);
        std::uniform_real_distribution<double> power(-12, 12);
        for (int trial = 0; trial < 2000; ++trial) {
            Scale scale(trial % 2 == 0);
            scale.include(std::pow(10, power(random)));
            scale.include(scale.low() * (1 + std::pow(10, power(random))));
            const int most = 2 + trial % 9;
            const std::vector<double> ticks = scale.ticks(most);
            QVERIFY(std::ssize(ticks) <= most && std::is_sorted(ticks.begin(), ticks.end()));
            QVERIFY(most < 5 || !ticks.empty());
            for (const double tick : ticks) {
                QVERIFY(scale.fraction(tick) > -1e-3 && scale.fraction(tick) < 1 + 1e-3);
            }
        }
    }

    void filesAreVectorsAndKeepTextAsText() {
        for (const auto& chart : chartsOf({3, 1, 2}, "<b>&\x01")) {
            const QByteArray svg = chartAsSvg(*chart, "a < b", {600, 360});
            QXmlStreamReader reader(svg);
            QStringList texts;
            while (!reader.atEnd()) {
                if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
                    texts << reader.readElementText();
                }
            }
            QVERIFY2(!reader.hasError(), qPrintable(reader.errorString()));
            QVERIFY(texts.contains("a < b") && texts.contains("<b>&"));
            QVERIFY(!svg.contains("<image"));
            const QByteArray pdf = chartAsPdf(*chart, "a < b", {600, 360});
            QVERIFY(pdf.startsWith("%PDF") && pdf.contains("/FontFile2") + pdf.contains("/FontFile3") > 0);
            QVERIFY(!pdf.contains("/Subtype /Image"));
        }
    }

    void valuesWithoutAPlaceCostOnlyTheirOwnMarks() {
        const auto charts = chartsOf({2, 0, NAN, INFINITY, -1, 4}, "a");
        for (const auto& chart : charts) {
            const QByteArray svg = chartAsSvg(*chart, {}, {600, 360});
            QVERIFY(!svg.contains("nan") && !svg.contains("inf"));
        }
        QCOMPARE(spotsOf(charts[0]).size(), 2U);
        QCOMPARE(spotsOf(charts[2]).size(), 2U);
        for (const auto& chart : chartsOf({}, "a")) {
            QVERIFY(spotsOf(chart).empty());
        }
    }

    void theMarksDrawnFollowTheSizeAndKeepTheBest() {
        std::vector<double> values(100'000);
        std::mt19937 random(2);
        std::generate(values.begin(), values.end(), [&] { return 2.0 + static_cast<double>(random() % 1000); });
        values[77'777] = 1;
        const auto charts = chartsOf(values, "a");
        for (const auto& chart : {charts[0], charts[2]}) {
            const std::vector<Spot> spots = spotsOf(chart);
            QVERIFY(spots.size() < 6000);
            QVERIFY(std::any_of(spots.begin(), spots.end(), [](const Spot& spot) { return spot.item == 77'777; }));
        }
    }

    void aClickFindsItsItem() {
        for (const auto& chart : chartsOf({3, 1, 2}, "a")) {
            ChartView view;
            view.resize(500, 300);
            view.setChart(chart);
            static_cast<void>(view.grab());
            QCOMPARE(view.spots().size(), 3U);
            const QSignalSpy selections(&view, &ChartView::selected);
            for (const Spot& spot : view.spots()) {
                const QPointF place = spot.points.empty() ? spot.area.center() : spot.points.front();
                QTest::mouseClick(&view, Qt::LeftButton, {}, place.toPoint());
                QVERIFY(!selections.empty());
                QCOMPARE(selections.back().at(0).value<std::size_t>(), spot.item);
            }
        }
    }
};

const Suite chartsSuite("charts", execute<ChartsTest>);

} // namespace lathe::test

#include "charts_test.moc"
