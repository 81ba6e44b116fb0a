// bench-edit-loop [DEVICE [FOLDER]]
// What the window adds to the compiler and the launches, from Run to a painted verdict, on the first example.
// With a folder, it also saves a picture of the window there.
#include "support/sandbox.hpp"
#include "ui/driver.hpp"

#include <lathe/ui/bench/verdict_panel.hpp>

#include <QEventLoop>
#include <QLoggingCategory>
#include <QRandomGenerator>
#include <fmt/format.h>

namespace {

using namespace lathe;
using Clock = std::chrono::steady_clock;

constexpr int rounds = 15;
constexpr double targetMs = 50;

double millisecondsSince(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Notes when the event loop is free again after painting its first frame.
class FirstPaint : public QObject {
public:
    explicit FirstPaint(Clock::time_point start) : start_(start) { qApp->installEventFilter(this); }
    [[nodiscard]] double milliseconds() const { return milliseconds_; }

protected:
    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        if (event->type() == QEvent::Paint) {
            qApp->removeEventFilter(this);
            QCoreApplication::postEvent(this, new QEvent(QEvent::User));
        }
        return false;
    }

    void customEvent(QEvent* /*event*/) override { milliseconds_ = millisecondsSince(start_); }

private:
    Clock::time_point start_;
    double milliseconds_ = 0;
};

double timeToVerdict(test::Driver& user) {
    const ui::SharedRecord before = user.workspace().shown();
    QEventLoop loop;
    double elapsed = 0;
    const auto start = Clock::now();
    QObject::connect(&user.find<ui::VerdictPanel>(), &ui::VerdictPanel::painted, &loop, [&] {
        if (elapsed == 0 && user.workspace().shown() != before) {
            elapsed = millisecondsSince(start);
            loop.quit();
        }
    });
    user.press("Ctrl+R");
    loop.exec();
    return elapsed;
}

void measure(const QStringList& arguments, Clock::time_point start) {
    const FirstPaint firstPaint(start);
    ui::prepareApplication();
    test::Driver user(ui::firstExample(), false);
    user.settle();
    const Hardware device = arguments.size() > 1
                                ? choose_hardware(user.workspace().runner().hardware(), arguments[1].toStdString())
                                : user.workspace().device().value();
    user.workspace().chooseDevice(device.id());
    user.run();

    std::vector<double> totals;
    std::vector<double> compiles;
    std::vector<double> launches;
    std::vector<double> overheads;
    for (int round = 0; round < rounds; ++round) {
        // A change to the code itself: drivers look past comments when they search their own caches.
        user.edit("y[column * rows + row] =", QString("if (rows != %1) y[column * rows + row] =")
                                                  .arg(QRandomGenerator::system()->bounded(1 << 20, 1 << 30)));
        // The edit gets painted, as it would before a hand reaches Run, but is not yet compiled.
        QTest::qWait(50);
        const double total = timeToVerdict(user);
        const Run run = user.workspace().shown()->run;
        if (run.status != Status::correct || run.cache_warm) {
            throw std::runtime_error("expected a correct run from a cold cache: " + run.message);
        }
        totals.push_back(total);
        compiles.push_back(run.compile_ms);
        launches.push_back(run.launch_ms);
        overheads.push_back(total - run.compile_ms - run.launch_ms);
        user.settle();
        user.editor().undo();
    }
    fmt::print("{} ({}), median of {} edits\n", device.name, device.id(), rounds);
    fmt::print("  Run to painted verdict  {:7.1f} ms\n", summarize(totals).median);
    fmt::print("  compiler                {:7.1f} ms\n", summarize(compiles).median);
    fmt::print("  launches                {:7.1f} ms\n", summarize(launches).median);
    fmt::print("  overhead                {:7.1f} ms (target: at most {} ms)\n", summarize(overheads).median, targetMs);
    fmt::print("  main() to first frame   {:7.1f} ms\n", firstPaint.milliseconds());

    if (arguments.size() > 2) {
        user.window().resize(1500, 940);
        user.workspace().runOnAllDevices();
        user.settle();
        const QString file = arguments[2] + "/edit-loop-" + QString::fromStdString(device.framework) + ".png";
        if (!user.window().grab().save(file)) {
            throw std::runtime_error("cannot write " + file.toStdString());
        }
    }
}

} // namespace

int main(int argc, char** argv) {
    const auto start = Clock::now();
    try {
        const test::Sandbox sandbox;
        ::setenv("QT_QPA_PLATFORM", "offscreen", 0);
        const QApplication application(argc, argv);
        // The offscreen platform warns of each change of a layout, which would bury the figures.
        QLoggingCategory::setFilterRules("default.warning=false");
        measure(QApplication::arguments(), start);
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench-edit-loop: %s\n", error.what());
        return 1;
    }
}
