// The tensor viewer by itself: what is wrong with a tensor must show, whatever its size, rank and type.
#include "suites.hpp"

#include <lathe/base/files.hpp>
#include <lathe/formats/tensor_file.hpp>
#include <lathe/ui/charts/histogram.hpp>
#include <lathe/ui/tensors/cell_table.hpp>
#include <lathe/ui/tensors/line_chart.hpp>
#include <lathe/ui/tensors/plot.hpp>
#include <lathe/ui/tensors/slice.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>

#include <QAbstractItemModelTester>
#include <QAction>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QSlider>
#include <QTest>

#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <set>

namespace lathe::test {
using namespace ui;
namespace {

HostTensor counting(const Shape& shape, const std::function<void(std::span<float>)>& spoil = {}) {
    return HostTensor::build<float>(shape, [&](std::span<float> values) {
        std::iota(values.begin(), values.end(), 0.0F);
        if (spoil) {
            spoil(values);
        }
    });
}

Evidence plain(const HostTensor& value) {
    return {.name = "y", .spec = value.spec(), .value = value};
}

/// Against the numbers from 0 on.
Evidence checked(const HostTensor& value) {
    return {.name = "y",
            .spec = value.spec(),
            .value = value,
            .reference = counting(value.shape()),
            .poison = 0,
            .written = true};
}

bool always(double /*share*/) {
    return true;
}

/// A viewer on show. Each function returns once it has drawn the result.
class Viewer : public TensorView {
public:
    explicit Viewer(const Evidence& evidence) {
        resize(700, 460);
        show();
        setTensors({evidence});
        settle();
    }

    void settle() {
        QCoreApplication::processEvents();
        if (!QTest::qWaitFor([this] { return idle(); }, 60'000)) {
            throw std::runtime_error("the viewer never settled");
        }
    }
    void command(const QString& name) {
        findChild<QAction*>(name)->trigger();
        settle();
    }
    template <typename Widget>
    Widget& visible(const QString& name) {
        const auto all = findChildren<Widget*>(name);
        return **std::find_if(all.begin(), all.end(), [](const QWidget* widget) { return widget->isVisible(); });
    }
    void pick(const QString& name, const QString& text) {
        auto& picker = visible<QComboBox>(name);
        emit picker.activated(picker.findText(text, Qt::MatchStartsWith));
        settle();
    }
    QString readout() { return findChild<QLabel*>("readout")->text(); }
    QString pointAt(std::size_t offset) {
        HeatMap& shown = map(outputAspect);
        QTest::mouseMove(windowHandle(), {1, 1});
        QTest::mouseMove(windowHandle(), shown.mapTo(this, shown.rectOf(offset).center().toPoint()));
        settle();
        return readout();
    }
    QRgb colourOf(Aspect aspect, std::size_t offset, QPointF within = {0.5, 0.5}) {
        const QRectF cell = map(aspect).rectOf(offset);
        return map(aspect).grab().toImage().pixel(static_cast<int>(cell.left() + cell.width() * within.x()),
                                                  static_cast<int>(cell.top() + cell.height() * within.y()));
    }
    /// Beside any number that is written in the cell.
    QRgb groundOf(std::size_t offset) { return colourOf(outputAspect, offset, {0.2, 0.15}); }
};

} // namespace

class PicturesTest : public QObject {
    Q_OBJECT

private slots:
    void everyArrangementPlacesEachElementOfItsSliceOnce() {
        std::mt19937 random(7);
        for (int round = 0; round < 300; ++round) {
            Shape shape(random() % 6);
            std::generate(shape.begin(), shape.end(),
                          [&] { return std::array{1U, 2U, 3U, 3U, 4U, 5U, 11U}.at(random() % 7); });
            std::optional<Arrangement> arrangement = Arrangement::of(static_cast<View>(round % 6), shape);
            if (!arrangement) {
                continue;
            }
            if (round % 5 == 0 && arrangement->rows != Arrangement::none) {
                std::swap(arrangement->rows, arrangement->columns);
            }
            arrangement->index = unravel(random() % element_count(shape), shape);
            const Study study{checked(counting(shape, [](auto y) { std::fill(y.begin(), y.end(), -1.0F); })),
                              Plane::of(shape, *arrangement)};
            const Plane& plane = study.plane;
            std::set<double> shown;
            for (std::size_t cell = 0; cell < plane.rows() * plane.columns(); ++cell) {
                const Place place{cell / plane.columns(), cell % plane.columns()};
                if (const auto offset = plane.offsetAt(place)) {
                    QVERIFY(plane.placeOf(*offset) == place);
                    QVERIFY(shown.insert(real(*offset)).second);
                }
            }
            const HostTensor slice = sliceOf(study, referenceAspect);
            const std::size_t colours = arrangement->colours == Arrangement::none ? 1 : shape[arrangement->colours];
            QCOMPARE(slice.size(), shown.size() * colours);
            for (std::size_t index = 0; index < slice.size(); index += colours) {
                QVERIFY(shown.contains(to_double(slice.at(index))));
            }
            Reader errors = study.reader(errorAspect);
            QCOMPARE(ui::Peaks(errors, plane, true, always).marked(), shown.size() * plane.channels);
        }
    }

    void oneWrongElementSurvivesEveryScale_data() {
        QTest::addColumn<Shape>("shape");
        QTest::newRow("matrix") << Shape{371, 933};
        QTest::newRow("wide") << Shape{3, 100'003};
        QTest::newRow("tall") << Shape{100'003, 2};
        QTest::newRow("vector") << Shape{300'007};
        QTest::newRow("tiles") << Shape{7, 201, 190};
    }

    void oneWrongElementSurvivesEveryScale() {
        QFETCH(Shape, shape);
        const std::size_t size = element_count(shape);
        const ColourMap colours(Ramp::error);
        const QRgb red = colours.at({255, Mark::wrong});
        for (const std::size_t wrong : {std::size_t{0}, size / 3 + 17, size - 1}) {
            Study study{checked(counting(shape, [&](auto y) { y[wrong] += 1; })),
                        Plane::of(shape, *Arrangement::of(shape.size() == 3 ? View::grid : View::map, shape))};
            study.errors = survey(study.evidence, errorAspect, Measure::absolute, always);
            Reader reader = study.reader(errorAspect);
            study.peaks[errorAspect] = std::make_shared<ui::Peaks>(reader, study.plane, false, always);
            const Place place = *study.plane.placeOf(wrong);
            const QRectF whole(0, 0, real(study.plane.columns()), real(study.plane.rows()));
            for (int pixels = 20; pixels < 200; pixels += 13) {
                const QImage image =
                    rasterise(study, errorAspect, colours, {whole, {pixels, pixels}}, {60'000, {}, [] { return true; }})
                        .image;
                const auto x = static_cast<int>((real(place.column) + 0.5) / whole.width() * pixels);
                const auto y = static_cast<int>((real(place.row) + 0.5) / whole.height() * pixels);
                QCOMPARE(image.pixel(x, y), red);
                QVERIFY(image.pixel((x + pixels / 2) % pixels, (y + pixels / 2) % pixels) != red);
            }
        }
    }

    void oneWrongElementInMillionsIsPaintedAndCanBeReached() {
        constexpr std::size_t wrong = (2 * 1500 + 1234) * 1500 + 777;
        Viewer view(checked(counting({4, 1500, 1500}, [](auto y) { y[wrong] = -1; })));
        QCOMPARE(view.visible<QSlider>("axis 0").value(), 2);
        QCOMPARE(view.colourOf(errorAspect, wrong), ColourMap(Ramp::error).at({255, Mark::wrong}));

        view.visible<QSlider>("axis 0").setValue(0);
        view.settle();
        QVERIFY(view.map(errorAspect).rectOf(wrong).isNull());
        view.command("Go to worst");
        QVERIFY(view.readout().startsWith("y[2, 1234, 777] = -1"));
        for (const Aspect aspect : allAspects) {
            QVERIFY(view.map(aspect).rectOf(wrong).width() > 10);
            QVERIFY(view.map(aspect).rect().contains(view.map(aspect).rectOf(wrong).toRect()));
        }
        const auto& numbers = view.map(outputAspect).raster().numbers;
        QVERIFY(std::any_of(numbers.begin(), numbers.end(), [](const auto& number) {
            return number.place == Place{1234, 777} && number.text == "-1";
        }));
    }

    void theErrorMapMarksWhatTheVerdictCounts() {
        std::mt19937 random(11);
        const std::array odd{0.0, 1.0, 1.00001, -3.0, 7e4, 1e39, HUGE_VAL, -HUGE_VAL, std::nan("")};
        const auto draw = [&](ElementType type) {
            return HostTensor::build<double>({3000},
                                             [&](std::span<double> values) {
                                                 std::generate(values.begin(), values.end(),
                                                               [&] { return odd.at(random() % odd.size()); });
                                             })
                .converted(type);
        };
        for (const ElementType type : all_element_types()) {
            for (const ElementType expected : {type, ElementType::f64}) {
                Evidence evidence = plain(draw(type));
                evidence.reference = draw(expected);
                evidence.tolerance = is_floating(type) ? Tolerance{1e-4, 1e-6} : Tolerance();
                const Agreement agreement = measure_agreement(*evidence.value, *evidence.reference, evidence.tolerance);
                const Statistics errors = survey(evidence, errorAspect, Measure::absolute, always);
                QCOMPARE(errors.marked, agreement.wrong);
                QCOMPARE(errors.worst.value(), agreement.worst);
                QCOMPARE(errors.max, agreement.max_error);
            }
        }
        const std::array<std::int64_t, 2> huge{(std::int64_t{1} << 60) + 1, std::int64_t{1} << 60};
        Evidence integers = plain(HostTensor::from<std::int64_t>({}, std::span(huge).first(1)));
        integers.reference = HostTensor::from<std::int64_t>({}, std::span(huge).last(1));
        QCOMPARE(Viewer(integers).pointAt(0), "y[] = 1152921504606846977   expected 1152921504606846976   off by 1");
    }

    void errorsAreAbsoluteRelativeOrInUlp() {
        Viewer view(checked(counting({4, 4}, [](auto y) { y[8] = 8 + 3 * 0x1p-20F; })));
        QCOMPARE(view.study().errors.max, 3 * 0x1p-20);
        view.command("Relative");
        QCOMPARE(view.study().errors.max, 3 * 0x1p-23);
        view.command("ULP");
        QCOMPARE(view.pointAt(8), "y[2, 0] = 8.000003   expected 8   off by 3 ULP");
    }

    void nanInfinityAndUnwrittenAreToldApart() {
        Viewer view(checked(counting({4, 4}, [](std::span<float> y) {
            y[1] = NAN;
            y[2] = INFINITY;
            std::memcpy(&y[3], Poison(ElementType::f32).bytes().data(), sizeof(float));
        })));
        const ColourMap colours(Ramp::sequential);
        std::size_t offset = 0;
        for (const Mark mark : {Mark::nan, Mark::infinite, Mark::unwritten}) {
            const QRgb shown = view.groundOf(++offset);
            QVERIFY(shown == colours.at({0, mark}, 0, 0) || shown == colours.at({0, mark}, 3, 0));
        }
        const Statistics& figures = view.study().statistics;
        QCOMPARE(figures.nans * 100 + figures.infinities * 10 + figures.unwritten, 111U);
        QCOMPARE(view.study().summary(outputAspect), "min 0   max 15   mean 8.77   sd 4.17   zeros 1");
        QCOMPARE(view.pointAt(3), "y[0, 3] was never written   expected 3");
    }

    void coloursAreCentredClippedOrLogarithmic() {
        Viewer view(plain(counting({40, 50}, [](auto y) {
            y[7] = -5;
            y[8] = 1e9F;
        })));
        const auto shading = [&] { return view.study().shading(outputAspect); };
        QCOMPARE(shading().low(), -1e9);
        QCOMPARE(view.groundOf(1000), ColourMap(Ramp::diverging).at({128, Mark::value}));
        view.command("Clip outliers");
        QVERIFY(shading().high() > 1980 && shading().high() < 2000);
        QCOMPARE(view.groundOf(8), ColourMap(Ramp::diverging).at({255, Mark::value}));
        view.command("Clip outliers");
        view.command("Logarithmic scale");
        QCOMPARE(shading().shadeOf(1e8) - shading().shadeOf(1e7), 17);
        QVERIFY(std::abs(shading().shadeOf(1e5) - shading().shadeOf(1e4) - 17) <= 1);
        QCOMPARE(shading().valueAt(0.5), 0);
    }

    void peaksKeepALoneValueWhenZoomedOut() {
        constexpr std::size_t lone = 3 * 3000 + 1001;
        Viewer view(plain(counting({3000, 3000}, [](auto y) {
            std::fill(y.begin(), y.end(), 0.0F);
            y[lone] = 1;
        })));
        view.command("Keep peaks when zoomed out");
        QCOMPARE(view.colourOf(outputAspect, lone), ColourMap(Ramp::sequential).at({255, Mark::value}));
    }

    void everyRankAndTypeIsShownInEveryViewThatFits_data() {
        QTest::addColumn<Shape>("shape");
        QTest::addColumn<QString>("last");
        QTest::newRow("scalar") << Shape{} << "y[] = 0";
        QTest::newRow("vector") << Shape{103} << "y[102] = 102";
        QTest::newRow("row") << Shape{1, 103} << "y[0, 102] = 102";
        QTest::newRow("column") << Shape{103, 1} << "y[102, 0] = 102";
        QTest::newRow("batch") << Shape{2, 3, 4, 5} << "y[1, 2, 3, 4] = 119";
        QTest::newRow("seven") << Shape{2, 2, 1, 2, 2, 3, 2} << "y[1, 1, 0, 1, 1, 2, 1] = 95";
    }

    void everyRankAndTypeIsShownInEveryViewThatFits() {
        QFETCH(Shape, shape);
        QFETCH(QString, last);
        Viewer view(plain(counting(shape)));
        for (const char* name :
             {"Colour image", "Grid of channels or filters", "Line plot", "Histogram", "Table", "Heat map"}) {
            view.command(name);
            QVERIFY(!view.grab().isNull());
        }
        for (QSlider* slider : view.findChildren<QSlider*>()) {
            slider->setValue(slider->isVisible() ? slider->maximum() : 0);
        }
        for (const ElementType type : all_element_types()) {
            view.setTensors({plain(counting(shape).converted(type))});
            view.settle();
            QCOMPARE(view.pointAt(element_count(shape) - 1), last);
        }
    }

    void anEmptyTensorSaysSo() {
        Viewer view(checked(counting({3, 0, 5, 5})));
        QVERIFY(!view.grab().isNull());
        QVERIFY(view.map(outputAspect).caption().contains("no elements"));
    }

    void pickersChooseTheAxesAndTheSliceIsExportedAsItShows() {
        Viewer view(plain(counting({4, 5, 6})));
        view.command("Heat map");
        view.pick("columns", "axis 0");
        view.visible<QSlider>("axis 2").setValue(3);
        view.settle();
        QVERIFY(view.study().plane.offsetAt({1, 2}) == 2 * 30 + 1 * 6 + 3);

        const ScratchDirectory folder;
        view.saveSlice(folder.path() / "slice.csv");
        view.savePicture(folder.path() / "view.png");
        view.settle();
        const HostTensor slice = read_tensor(folder.path() / "slice.csv");
        QCOMPARE(slice.shape(), (Shape{5, 4}));
        QCOMPARE(to_double(slice.at(1 * 4 + 2)), 69);
        const QImage picture(QString::fromStdString(folder.path() / "view.png"));
        const QPoint corner = view.map(outputAspect).rectOf(69).topLeft().toPoint() + QPoint(4, 4);
        QCOMPARE(picture.pixel(corner + QPoint(12, 12)), view.map(outputAspect).grab().toImage().pixel(corner));
    }

    void anImageShowsInItsOwnColours() {
        for (const bool planar : {false, true}) {
            Viewer view(
                plain(HostTensor::build<std::uint8_t>(planar ? Shape{3, 40, 50} : Shape{40, 50, 3}, [&](auto bytes) {
                    for (std::size_t index = 0; index < bytes.size(); ++index) {
                        bytes[index] = std::array<std::uint8_t, 3>{200, 30, 90}.at(planar ? index / 2000 : index % 3);
                    }
                })));
            QCOMPARE(view.groundOf(300), qRgb(200, 30, 90));
            QCOMPARE(view.pointAt(300), planar ? "y[:, 6, 0] = 200, 30, 90" : "y[2, 0, :] = 200, 30, 90");
        }
    }

    void theLineKeepsASpikeAndTheHistogramCountsEverything() {
        Viewer view(plain(counting({100'000}, [](auto y) {
            y[31'337] = -7;
            y[5] = NAN;
        })));
        view.command("Line plot");
        const Plot& plot = *view.findChild<Plot*>();
        const auto& buckets = dynamic_cast<const LineChart&>(*plot.chart()).traces.back().buckets;
        QCOMPARE(buckets.at(31'337 * buckets.size() / 100'000).low, -7);
        QCOMPARE(buckets.front().mark, Mark::nan);
        view.command("Zoom in");
        QCOMPARE(dynamic_cast<const LineChart&>(*plot.chart()).first, 25'000U);
        view.command("Histogram");
        const auto& counts = dynamic_cast<const Histogram&>(*plot.chart()).counts;
        QCOMPARE(std::accumulate(counts.begin(), counts.end(), std::uint64_t{0}), 99'999U);
    }

    void theTableCopiesExactNumbersAndOnlyAnInputTakesEdits() {
        Evidence evidence = plain(counting({3, 4}, [](auto y) { y[5] = 0.1F; }).converted(ElementType::f32));
        Viewer view(evidence);
        auto& table = *view.findChild<CellTable*>();
        const QAbstractItemModelTester tester(table.model());
        view.command("Table");
        table.selectionModel()->select({table.model()->index(1, 1), table.model()->index(2, 2)},
                                       QItemSelectionModel::Select);
        QTest::keyClick(&table, Qt::Key_C, Qt::ControlModifier);
        view.settle();
        QCOMPARE(QGuiApplication::clipboard()->text(), "0.1\t6\n9\t10\n");
        QVERIFY(!table.model()->setData(table.model()->index(0, 0), "1"));

        evidence = plain(counting({3, 4}).converted(ElementType::u8));
        evidence.initial = true;
        view.setTensors({evidence});
        view.settle();
        QString complaint;
        connect(&view, &TensorView::noticed, this, [&](const Notice& notice) { complaint = notice.text; });
        for (const char* bad : {"256", "1.5", "x", ""}) {
            table.model()->setData(table.model()->index(0, 1), bad);
            QVERIFY2(std::exchange(complaint, {}).startsWith("Nothing was changed"), bad);
        }
        QGuiApplication::clipboard()->setText("50\t51\r\n60\t61\r\n");
        table.setCurrentIndex(table.model()->index(2, 2));
        QTest::keyClick(&table, Qt::Key_V, Qt::ControlModifier);
        QVERIFY(complaint.contains("do not fit"));
        table.setCurrentIndex(table.model()->index(1, 2));
        QTest::keyClick(&table, Qt::Key_V, Qt::ControlModifier);
        view.settle();
        const auto values = view.study().evidence.value->values<std::uint8_t>();
        QCOMPARE(std::vector(values.begin(), values.end()),
                 (std::vector<std::uint8_t>{0, 1, 2, 3, 4, 5, 50, 51, 8, 9, 60, 61}));
    }

    void groupsFollowTheAxesThatTheLaunchMatches() {
        const auto groupOf = [](const Shape& shape, const Shape& items, const Shape& size, std::size_t offset) {
            const auto grid = GroupGrid::of({.spec = {ElementType::f32, shape}, .items = items, .groupSize = size});
            return grid ? grid->describe(offset, shape) : "none";
        };
        QCOMPARE(groupOf({30, 100}, {112, 32}, {16, 8}, 9 * 100 + 50), "group (3, 1)");
        QCOMPARE(groupOf({100, 30}, {112, 32}, {16, 8}, 50 * 30 + 9), "group (3, 1)");
        QCOMPARE(groupOf({64, 128}, {32, 16}, {8, 8}, 33 * 128 + 70), "group (2, 1)");
        QCOMPARE(groupOf({30, 100}, {3008}, {64}, 130), "group 2");
        QCOMPARE(groupOf({30, 100}, {960}, {32}, 130), "group 1");
        QCOMPARE(groupOf({4096}, {256}, {64}, 0), "none");

        Evidence evidence = plain(counting({32, 32}));
        evidence.items = {32, 32};
        evidence.groupSize = {8, 8};
        Viewer view(evidence);
        const auto edges = [&] {
            return std::pair(view.colourOf(outputAspect, 8, {0.05, 0.5}), view.colourOf(outputAspect, 9, {0.05, 0.5}));
        };
        const QImage bare = view.map(outputAspect).grab().toImage();
        const auto before = edges();
        view.command("Work-group grid");
        const QPoint edge = view.map(outputAspect).rectOf(8).bottomLeft().toPoint();
        QVERIFY(view.map(outputAspect).grab().toImage().pixel(edge) != bare.pixel(edge));
        QCOMPARE(edges().second, before.second);
        QCOMPARE(view.pointAt(8), "y[0, 8] = 8   group (1, 0)");
    }

    void theWheelZoomsAboutThePointerInAllThreeMaps() {
        Viewer view(checked(counting({64, 64})));
        HeatMap& map = view.map(outputAspect);
        const QRectF before = map.rectOf(30 * 64 + 30);
        const double small = view.map(errorAspect).rectOf(0).width();
        QWheelEvent wheel(before.center(), {}, {}, {0, 480}, Qt::NoButton, Qt::NoModifier, Qt::NoScrollPhase, false);
        QApplication::sendEvent(&map, &wheel);
        QVERIFY(map.rectOf(30 * 64 + 30).width() > 4 * before.width());
        QVERIFY(map.rectOf(30 * 64 + 30).contains(before.center()));
        QVERIFY(view.map(errorAspect).rectOf(0).width() > 4 * small);
    }
};

const Suite picturesSuite("pictures", execute<PicturesTest>);

} // namespace lathe::test

#include "pictures_test.moc"
