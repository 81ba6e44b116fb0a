#include "../bench/bench_page.hpp"
#include "../editor/code_editor.hpp"
#include "../editor/editor_tabs.hpp"
#include "../shell/features.hpp"
#include "../shell/main_window.hpp"
#include "../state/strings.hpp"
#include "../state/workspace.hpp"
#include "accesses_tab.hpp"
#include "inspections.hpp"

#include <lathe/inspection/wording.hpp>

#include <QTabWidget>

namespace lathe::ui {
namespace {

/// For each line of a file, the cost of its access that is furthest from the ideal.
std::vector<MarginNote> costsIn(const LaunchInspection& launch, const std::string& file) {
    const auto waste = [](const AccessFigures* figures) {
        return static_cast<double>(figures->cost) / static_cast<double>(std::max<std::uint64_t>(figures->ideal, 1));
    };
    std::map<int, const AccessFigures*> worst;
    for (const AccessFigures& figures : launch.figures) {
        if (figures.place.file == file) {
            const AccessFigures*& kept = worst[figures.place.line];
            kept = kept == nullptr || waste(&figures) > waste(kept) ? &figures : kept;
        }
    }
    std::vector<MarginNote> notes;
    notes.reserve(worst.size());
    for (const auto& entry : worst) {
        const bool warned = std::any_of(launch.findings.begin(), launch.findings.end(), [&](const Finding& finding) {
            return finding.place == entry.second->place && severity_of(finding.kind) == Severity::warning;
        });
        notes.push_back({entry.first, toQt(format_cost(*entry.second)), warned});
    }
    return notes;
}

} // namespace

void installInspector(MainWindow& window) {
    auto* tab = new AccessesTab(window.workspace());
    // In sight beside a lesson, where the last tabs are not.
    window.bench().evidence().insertTab(2, tab, Tr::tr("Accesses"));
    Inspections* inspections = &tab->inspections();
    EditorTabs* editors = &window.bench().editors();
    window.addRunCommand(
        Tr::tr("&Inspect"), {"Ctrl+Shift+I"}, [inspections] { inspections->start(); }, "inspect");
    window.follow(*inspections);
    QObject::connect(inspections, &Inspections::started, tab, [&window, tab] {
        window.showPage(window.bench());
        window.bench().evidence().setCurrentWidget(tab);
    });
    // The tab is empty for another experiment, and would hide what its first run makes.
    QObject::connect(&window.workspace().document(), &Document::opened, tab, [&window, tab] {
        if (window.bench().evidence().currentWidget() == tab) {
            window.bench().evidence().setCurrentIndex(0);
        }
    });
    QObject::connect(tab, &AccessesTab::placeChosen, editors,
                     [editors](const Place& place) { editors->reveal(place.file, place.line); });
    QObject::connect(inspections, &Inspections::changed, editors, [&window, inspections, editors] {
        const LaunchInspection* launch = inspections->stale() ? nullptr : inspections->launch();
        for (const TextFile& file : window.workspace().document().manuscript().files) {
            if (CodeEditor* editor = editors->editorOf(file.name)) {
                editor->showMarginNotes(launch == nullptr ? std::vector<MarginNote>() : costsIn(*launch, file.name));
            }
        }
    });
}

} // namespace lathe::ui
