// Reports: what they say, how each format holds it, and the Report mode.
#include "driver.hpp"
#include "suites.hpp"
#include "support/text.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/base/files.hpp>
#include <lathe/base/process.hpp>
#include <lathe/benchmark/result.hpp>
#include <lathe/benchmark/store.hpp>
#include <lathe/ui/bench/bench_page.hpp>
#include <lathe/ui/charts/xy_chart.hpp>
#include <lathe/ui/report/pagination.hpp>
#include <lathe/ui/report/report_page.hpp>
#include <lathe/ui/report/typesetting.hpp>

#include <QAction>
#include <QFileDialog>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTabWidget>
#include <QTextDocument>
#include <QTreeWidget>
#include <QXmlStreamReader>

#include <random>

namespace lathe::test {
using namespace ui;
namespace {

/// A copy of `8 n` bytes at n = 2^10, 2^11 and so on. "plain" moves 1 GB/s over `slowdown`, and "wide" twice that.
BenchmarkResult sweep(int sizes = 3, double slowdown = 1) {
    BenchmarkResult result{.title = "Copy", .version = "0.1.0", .started_at = 1'800'000'000'000};
    result.experiments = {{.name = "copy",
                           .title = "Copy",
                           .text = "format = 1\n",
                           .sources = {{"copy.cl", "kernel void k() {}\n"}},
                           .axis = "n"}};
    result.devices = {
        {.hardware = {.framework = "cuda", .name = "NVIDIA Card", .kind = HardwareKind::gpu}, .host = "server"}};
    result.devices[0].peaks = lathe::Peaks{.measured_at = 1, .figures = {{Peak::memory, {4e9}}, {Peak::f32, {1e11}}}};
    for (const char* variant : {"plain", "wide"}) {
        for (int size = 0; size < sizes; ++size) {
            const long n = size < 20 ? 1024L << size : (1024L << 20) + size;
            BenchmarkCase measured{.variant = variant,
                                   .swept = {{"n", std::to_string(n)}},
                                   .state = CaseState::done,
                                   .status = Status::correct,
                                   .type = "f32",
                                   .steps = {{"k", "cuda:0"}},
                                   .flops = static_cast<double>(n),
                                   .bytes = 8.0 * static_cast<double>(n)};
            for (int sample = 0; sample < 25; ++sample) {
                measured.cold.samples_ms.push_back(measured.bytes / 1e6 * slowdown /
                                                   (measured.variant == "wide" ? 2 : 1) *
                                                   (1 + (sample % 5 - 2) * 1e-3));
            }
            measured.cold.rounds = {5, 5, 5, 5, 5};
            result.cases.push_back(std::move(measured));
        }
    }
    return result;
}

Material materialOf(const std::vector<BenchmarkResult>& results) {
    Material material{.paper = Paper::a4};
    for (const BenchmarkResult& result : results) {
        material.add({material.sources.empty() ? "before" : "after", std::make_shared<const BenchmarkResult>(result)});
    }
    return material;
}

template <typename Block>
std::vector<Block> blocksOf(const Report& report) {
    std::vector<Block> found;
    for (const Report::Block& block : report.blocks) {
        if (const auto* wanted = std::get_if<Block>(&block)) {
            found.push_back(*wanted);
        }
    }
    return found;
}

QString rowText(const Report::Table& table, std::size_t row) {
    QStringList cells;
    for (const Report::Table::Cell& cell : table.rows.at(row)) {
        cells << cell.text;
    }
    return cells.join('|');
}

QStringList linesOf(const Page& page) {
    QStringList lines;
    for (const Page::Mark& mark : page.marks) {
        if (const auto* line = std::get_if<Page::Text>(&mark.what)) {
            lines << line->text;
        }
    }
    return lines;
}

QString written(const Material& material, const std::filesystem::path& file, const QString& format = {}) {
    writeReport(material, file, chooseFormat(file, format));
    return QString::fromStdString(text_of(file));
}

bool previewSays(Driver& user, const QString& text) {
    const auto& pages = user.window().report().draft().pages();
    return pages && std::any_of(pages->pages.begin(), pages->pages.end(),
                                [&](const Page& page) { return linesOf(page).join(' ').contains(text); });
}

} // namespace

class ReportTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }

    void figuresFollowFromTheSamples() {
        const Report report = compose(materialOf({sweep()}));
        const auto tables = blocksOf<Report::Table>(report);
        QCOMPARE(rowText(tables.at(0), 0), "Copy|n=4096|wide|16.4 µs|2.00 GB/s|50% memory|2.00×");
        QCOMPARE(tables.at(1).rows.size(), 6U);
        QVERIFY(rowText(tables.at(1), 0).startsWith("plain|n=1024|8.19 µs|"));
        const auto figures = blocksOf<ChartFigure>(report);
        QCOMPARE(figures.size(), 4U);
        QCOMPARE(figures.at(0).title, "Figure 1. Copy: bandwidth against n");
        const auto& lines = dynamic_cast<const XyChart&>(*figures.at(0).chart).series;
        QCOMPARE(lines.size(), 2U);
        QCOMPARE(lines.at(1).name, "wide");
        QCOMPARE(lines.at(1).points.at(2).y, 2e9);
        QCOMPARE(figures.at(3).title, "Figure 4. Roofline of Card (CUDA)");
    }

    void aLeadThatDriftExplainsIsUnclear() {
        BenchmarkResult result = sweep(1);
        // One slow round leaves the median and its own interval as they were.
        std::vector<double>& samples = result.cases[1].cold.samples_ms;
        std::transform(samples.begin(), samples.begin() + 5, samples.begin(), [](double time) { return time * 10; });
        QVERIFY(rowText(blocksOf<Report::Table>(compose(materialOf({result}))).at(0), 0).endsWith("|unclear"));
    }

    void aHeadingStaysWithItsChart() {
        const ChartFigure figure = blocksOf<ChartFigure>(compose(materialOf({sweep()}))).at(0);
        for (int lines = 25; lines < 50; lines += 3) {
            Report report{"Title", "Date"};
            report.blocks = {Report::Paragraph{QString("Text\n").repeated(lines)}, Report::Heading{"Heading", 2},
                             Report::Paragraph{"Opening"}, figure};
            for (const Page& page : paginate(report, Paper::a4).pages) {
                QCOMPARE(linesOf(page).contains("Heading"), linesOf(page).join(' ').contains(figure.title));
            }
        }
    }

    void wrongAndEmulatedCasesAreNeverRanked() {
        BenchmarkResult result = sweep();
        result.cases[5].status = Status::wrong;
        result.cases[5].message = "y differs";
        result.cases[4].emulated = true;
        result.cases[3].state = CaseState::pending;
        const Report report = compose(materialOf({result}));
        const QString summary = blocksOf<Report::Bullets>(report).at(0).items.join(' ');
        QVERIFY2(summary.contains("4 correct, 1 not run, 1 wrong") && summary.contains("interrupted") &&
                     summary.contains("emulator"),
                 qPrintable(summary));
        QVERIFY(rowText(blocksOf<Report::Table>(report).at(0), 0).contains("1.00 GB/s"));
        QCOMPARE(dynamic_cast<const XyChart&>(*blocksOf<ChartFigure>(report).at(0).chart).series.size(), 1U);
        QVERIFY(!rowText(blocksOf<Report::Table>(report).at(1), 5).contains("µs"));
        QVERIFY(blocksOf<Report::Bullets>(report).at(1).items.at(0).endsWith("y differs."));
    }

    void aLaterResultIsComparedWithTheFirst() {
        BenchmarkResult after = sweep(3, 1.5);
        after.experiments[0].sources["copy.cl"] = "changed\n";
        const Report report = compose(materialOf({sweep(), after}));
        QVERIFY(blocksOf<Report::Bullets>(report).at(0).items.contains("after against before: 6 slower."));
        QVERIFY(rowText(blocksOf<Report::Table>(report).at(1), 0).contains("8.19 µs|12.3 µs|+50"));
        QCOMPARE(dynamic_cast<const XyChart&>(*blocksOf<ChartFigure>(report).at(0).chart).series.at(3).name,
                 "wide, after");
        const auto listings = blocksOf<Report::Listing>(report);
        QCOMPARE(listings.size(), 3U);
        QCOMPARE(listings.at(2).heading(), "copy.cl, as in after");
    }

    void namesAndSourceStayText() {
        const std::string hostile = R"(=1+2 <script>a</script> *b* [c](d) | &amp; "e")";
        BenchmarkResult result = sweep();
        result.experiments[0].name = result.experiments[0].title = result.devices[0].hardware.name = hostile;
        result.experiments[0].sources = {{hostile, "</pre></details>\n```\n<img src=x>\n"}};
        for (std::size_t index = 0; index < 3; ++index) {
            result.cases[index].variant = hostile;
        }
        Material material = materialOf({result});
        material.title = QString::fromStdString(hostile);
        material.notes = "- a\n\n1. b";
        const ScratchDirectory folder;

        const QString html = written(material, folder.path() / "r.html");
        QVERIFY(!html.contains("<script") && !html.contains("<img"));
        QVERIFY(html.contains("<h1>" + material.title.toHtmlEscaped() + "</h1>"));
        QVERIFY(!html.contains(QRegularExpression("(src|href)=\"[^#]|url[(]|@import")));
        QXmlStreamReader body(
            html.mid(html.indexOf("<body>")).remove("</html>").replace("<details open>", "<details>"));
        int charts = 0;
        while (!body.atEnd()) {
            charts +=
                static_cast<int>(body.readNext() == QXmlStreamReader::StartElement && body.name() == QString("svg"));
        }
        QVERIFY2(!body.hasError(), qPrintable(body.errorString()));
        QCOMPARE(charts, 4);

        const QString markdown = written(material, folder.path() / "my report.md");
        QVERIFY(markdown.contains("](my%20report-figures/figure-4.svg)"));
        QVERIFY(std::filesystem::exists(folder.path() / "my report-figures/figure-4.svg"));
        QTextDocument rendered;
        rendered.setMarkdown(markdown.left(markdown.indexOf("## Source")));
        QVERIFY2(rendered.toPlainText().startsWith(material.title + "\n"),
                 qPrintable(rendered.toPlainText().left(200)));
        QVERIFY(rendered.toPlainText().contains("\n- a\n1. b\n"));
        QVERIFY(markdown.contains("````cpp\n</pre></details>\n```\n<img src=x>\n````"));

        const QString csv = written(material, folder.path() / "r.csv");
        QCOMPARE(csv.count('\n'), 7);
        QVERIFY(csv.contains(",\"'" + QString::fromStdString(hostile).replace('"', "\"\"") + "\","));
        QVERIFY(!csv.contains(QRegularExpression("(^|,|\n)\"?=")));
    }

    void dataKeepsEveryCase() {
        BenchmarkResult result = sweep();
        result.cases[5].status = Status::wrong;
        const ScratchDirectory folder;
        const auto parsed = [&](const QString& format) {
            return QJsonDocument::fromJson(written(materialOf({result}), folder.path() / "r.json", format).toUtf8())
                .object();
        };
        const QJsonObject own = parsed({});
        QCOMPARE(own["rows"].toArray().size(), 6);
        QCOMPARE(own["rows"][3]["bytes_per_second"].toDouble(), 2e9);
        QVERIFY(own["rows"][5]["median_ms"].isNull());
        const QByteArray whole = QJsonDocument(own["sources"][0]["benchmark"].toObject()).toJson();
        QCOMPARE(decode_benchmark(whole.toStdString()).cases.size(), 6U);
        const QJsonObject google = parsed("google");
        QCOMPARE(google["benchmarks"][0]["name"].toString(), "copy/plain/n:1024/cuda:0");
        QCOMPARE(google["benchmarks"][0]["real_time"].toDouble(), 8192.0);
        QCOMPARE(google["benchmarks"][0]["time_unit"].toString(), "ns");
        QVERIFY(google["benchmarks"][5]["error_occurred"].toBool());
    }

    void thePdfHoldsEveryRowUnderAHeader() {
        const Material material = materialOf({sweep(60)});
        const ScratchDirectory folder;
        writeReport(material, folder.path() / "r.pdf", ReportFormat::pdf);
        const ProgramOutput text = run_program({"pdftotext", "-layout", folder.path() / "r.pdf", "-"});
        QVERIFY2(text.status.succeeded(), text.text.c_str());
        const QStringList pages = QString::fromStdString(text.text).split('\f', Qt::SkipEmptyParts);
        QCOMPARE(static_cast<std::size_t>(pages.size()), paginate(compose(material), Paper::a4).pages.size());
        qsizetype rows = 0;
        for (const QString& page : pages) {
            const qsizetype here = page.count(QRegularExpression(R"(\n *(plain|wide) +n=\d+ )"));
            QVERIFY(here == 0 || page.contains(QRegularExpression("Variant +Case +Cold")));
            rows += here;
        }
        QCOMPARE(rows, 120);
        QVERIFY(pages.back().contains(QString("%1 of %1").arg(pages.size())));
    }

    void signsAndBracketsCanBeCopiedFromThePdf() {
        const ScratchDirectory folder;
        writeReport(materialOf({sweep(), sweep(3, 0.5)}), folder.path() / "r.pdf", chooseFormat("r.pdf", {}));
        const QString text =
            QString::fromStdString(run_program({"pdftotext", "-layout", folder.path() / "r.pdf", "-"}).text);
        QVERIFY2(text.contains("-50.0% (-") && text.contains("on Card (CUDA)"), qPrintable(text));
    }

    void anyTextStaysOnThePage() {
        std::mt19937 random(7);
        const auto words = [&](unsigned most) {
            QString text;
            for (auto count = random() % most + 1; count > 0; --count) {
                text += QString(static_cast<qsizetype>(random() % 20 == 0 ? 150 : random() % 9 + 1), 'w') +
                        (random() % 30 == 0 ? "\n" : " ");
            }
            return text;
        };
        for (int trial = 0; trial < 6; ++trial) {
            Report report{words(12), words(20)};
            for (int block = 0; block < 8; ++block) {
                report.blocks.emplace_back(Report::Heading{"Heading", 1 + block % 2});
                report.blocks.emplace_back(Report::Table{words(5),
                                                         words(30),
                                                         {{"A"}, {"B", true}, {"C"}},
                                                         {random() % 9 + 1, {{words(40)}, {"1.00"}, {words(3)}}}});
                report.blocks.emplace_back(Report::Bullets{{words(60), words(5)}});
                report.blocks.emplace_back(Report::Listing{words(2), words(60)});
            }
            const Pages pages = paginate(report, trial % 2 == 0 ? Paper::a4 : Paper::letter);
            for (const Page& page : pages.pages) {
                QVERIFY(linesOf(page).end()[-3] != "Heading");
                for (const Page::Mark& mark : page.marks) {
                    const auto* line = std::get_if<Page::Text>(&mark.what);
                    QVERIFY(mark.box.bottom() < pages.size().height() - 30);
                    QVERIFY(line == nullptr || widthOf(line->text, line->style) <= mark.box.width() + 1);
                }
            }
        }
    }

    void theModeReportsOnTickedRuns() {
        const ScratchDirectory folder;
        {
            Driver user(shared_directory() / "examples/saxpy/saxpy.lathe.toml");
            user.press("Ctrl+4");
            user.settle();
            QVERIFY(!user.window().report().draft().pages());
            COMPARE_STATUS(user.run(), Status::correct);
            COMPARE_STATUS(user.run(), Status::correct);
            user.press("Ctrl+4");
            user.settle();
            QVERIFY(previewSays(user, "1 case of"));
            user.find<QTreeWidget>("offers").topLevelItem(2)->setCheckState(0, Qt::Checked);
            user.fill("report title", "Tonight");
            user.click("Source");
            user.settle();
            QVERIFY(previewSays(user, "run 2 against run 1"));
            QVERIFY(previewSays(user, "Tonight") && !previewSays(user, "[[step]]"));

            user.window().findChild<QAction*>("export html")->trigger();
            auto& dialog = *user.window().findChildren<QFileDialog*>().back();
            QVERIFY(dialog.selectedFiles().value(0).endsWith("tonight-report.html"));
            emit dialog.fileSelected((folder.path() / "r.html").c_str());
            dialog.close();
            user.settle();
            QVERIFY(user.says("Wrote "));
            QVERIFY(read_file(folder.path() / "r.html").text().find("<h1>Tonight</h1>") != std::string::npos);
        }
        Driver user;
        QCOMPARE(user.window().report().draft().settings().title, "Tonight");
        QVERIFY(!user.window().report().draft().settings().has(Section::source));
    }

    void aStoredResultIsListedByItsTitle() {
        BenchmarkResult result = sweep();
        result.title = "Größe (\"gemm\")";
        write_benchmark(new_benchmark_path(result.title), result);
        Driver user;
        user.settle();
        user.window().bench().evidence().setCurrentIndex(user.window().bench().evidence().count() - 1);
        user.click("Make a report");
        Driver::waitFor([&] { return previewSays(user, "6 cases of Copy"); }, "the report");
        user.settle();
        QCOMPARE(user.window().report().draft().offers().size(), 1U);
        QCOMPARE(user.window().report().draft().offers().at(0).name, "Größe (\"gemm\")");
    }

    void aResultFileOpensInTheMode() {
        const ScratchDirectory folder;
        write_benchmark(folder.path() / "good.json", sweep());
        write_file(folder.path() / "cut.json", {encode_benchmark(sweep()).substr(0, 600)});
        Driver user(folder.path() / "good.json");
        Driver::waitFor([&] { return previewSays(user, "6 cases of Copy"); }, "the report");
        QVERIFY(user.window().report().isVisible());
        user.window().open(folder.path() / "cut.json");
        user.waitToSay("cut.json: ");
        user.settle();
        QVERIFY(previewSays(user, "6 cases of Copy"));
    }
};

const Suite reportSuite("report", execute<ReportTest>);

} // namespace lathe::test

#include "report_test.moc"
