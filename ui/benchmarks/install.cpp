#include "../bench/bench_page.hpp"
#include "../bench/drawer.hpp"
#include "../shell/features.hpp"
#include "../shell/main_window.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"
#include "benchmark_sheet.hpp"
#include "benchmark_tab.hpp"
#include "benchmarks.hpp"
#include "restoring.hpp"
#include "runs_sheet.hpp"

#include <QPushButton>

namespace lathe::ui {

void installBenchmarks(MainWindow& window) {
    Workspace* workspace = &window.workspace();
    Tuning* tuning = &window.tuning();
    auto* tab = new BenchmarkTab(*workspace);
    window.bench().evidence().addTab(tab, Tr::tr("Benchmark"));
    Benchmarks* benchmarks = &tab->benchmarks();
    auto* setup = new BenchmarkSheet(&window, *workspace, *benchmarks);
    auto* runs = new RunsSheet(&window, *workspace);
    const auto restore = [workspace] {
        if (const SharedRecord shown = workspace->shown()) {
            restoreSource(*workspace, shown->run);
        }
    };

    window.addRunCommand(
        Tr::tr("Bench&mark"), {"Ctrl+Shift+R"}, [setup] { setup->offer(); }, "benchmark");
    window.addRunCommand(Tr::tr("Compare runs"), {"Ctrl+Shift+H"}, [runs] { runs->offer(); });
    window.addRunCommand(Tr::tr("Restore this run's source"), {}, restore);
    window.follow(*benchmarks);
    QObject::connect(&tab->reportButton(), &QPushButton::clicked, tab,
                     [&window, benchmarks] { window.open(benchmarks->path()); });
    QObject::connect(&window.bench().drawer(), &Drawer::comparisonWanted, runs, &RunsSheet::offer);
    QObject::connect(&window.bench().drawer(), &Drawer::restoreWanted, runs, restore);
    QObject::connect(benchmarks, &Benchmarks::started, tab, [&window, tab, tuning] {
        tuning->stop();
        window.showPage(window.bench());
        window.bench().evidence().setCurrentWidget(tab);
    });
    QObject::connect(tuning, &Tuning::progressed, benchmarks, [tuning, benchmarks, was = false]() mutable {
        if (!std::exchange(was, tuning->running()) && tuning->running()) {
            benchmarks->stop();
        }
    });
}

} // namespace lathe::ui
