#include "main_window.hpp"

#include "../bench/bench_page.hpp"
#include "../look/controls.hpp"
#include "../look/spoken_names.hpp"
#include "../look/tab_order.hpp"
#include "../look/theme.hpp"
#include "../report/report_page.hpp"
#include "../settings/settings_sheet.hpp"
#include "../state/errands.hpp"
#include "../state/preferences.hpp"
#include "../state/steps.hpp"
#include "../state/strings.hpp"
#include "../state/tensor_source.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"
#include "../tensors/tensor_filters.hpp"
#include "../tensors/tensor_view.hpp"
#include "../tensors/tensor_window.hpp"
#include "../timeline/timeline_page.hpp"
#include "../timeline/traces.hpp"
#include "../tune/headline.hpp"
#include "../tune/tune_page.hpp"
#include "command_search.hpp"
#include "features.hpp"
#include "gallery.hpp"
#include "layout_memory.hpp"
#include "notice_bar.hpp"
#include "run_bar.hpp"
#include "step_sheet.hpp"
#include "translations.hpp"

#include <QApplication>
#include <QDragEnterEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMimeData>
#include <QScreen>
#include <QStackedWidget>

#include <clocale>

namespace lathe::ui {

void prepareApplication() {
    // QApplication hands the user's locale to the C library, where a German one would read "1.5" as 1.
    std::setlocale(LC_NUMERIC, "C");
    installTranslations(QLocale());
    nameControlsOnFocus();
    const Appearance appearance = loadAppearance();
    Theme::instance().apply(appearance.dark, appearance.percent);
    QObject::connect(&Theme::instance(), &Theme::changed, qApp, [] {
        storeAppearance({Theme::instance().dark(), Theme::instance().percent(), loadAppearance().geometry});
    });
    QGuiApplication::setWindowIcon(QIcon(":/lathe/icons/lathe.svg"));
    QGuiApplication::setApplicationDisplayName("Lathe");
    QGuiApplication::setDesktopFileName("org.lathe.Lathe");
}

MainWindow::MainWindow(const std::filesystem::path& file)
    : workspace_(std::make_unique<Workspace>()), errands_(std::make_unique<Errands>(*workspace_)),
      steps_(std::make_unique<Steps>(*workspace_)), tuning_(std::make_unique<Tuning>(*workspace_)),
      traces_(std::make_unique<Traces>(*workspace_)), pages_(new QStackedWidget),
      runBar_(new RunBar(*workspace_, *tuning_)), bench_(new BenchPage(*workspace_, *errands_, *steps_)),
      tune_(new TunePage(*workspace_, *tuning_)), timeline_(new TimelinePage(*workspace_, *traces_)),
      report_(new ReportPage(*workspace_, *tuning_)), gallery_(new Gallery(this, workspace_->runner())),
      stepSheet_(new StepSheet(this, workspace_->runner())), commands_(new CommandSearch(this, *menuBar(), *pages_)),
      settings_(new SettingsSheet(this)) {
    Document* document = &workspace_->document();
    if (file.empty()) {
        document->openLatest();
    } else if (Tuning::mayOpen(file)) {
        // Bench needs an experiment whatever the file turns out to hold.
        document->openLatest();
        connect(
            document, &Document::opened, this, [this, file] { open(file); },
            Qt::ConnectionType(Qt::QueuedConnection | Qt::SingleShotConnection));
    } else {
        document->open(file);
    }

    auto* notices = new NoticeBar;
    QFrame* modeBar = makeFrame("modes");
    QVBoxLayout* work = makeColumn();
    work->addWidget(notices);
    work->addWidget(pages_, 1);
    QHBoxLayout* body = makeRow(nullptr, {}, 0);
    body->addWidget(modeBar);
    body->addLayout(work, 1);
    setCentralWidget(new QWidget);
    QVBoxLayout* whole = makeColumn(centralWidget());
    whole->addWidget(runBar_);
    whole->addLayout(body, 1);

    addFileMenu();
    addEditMenu();
    addRunMenu();
    menuBar()->addMenu(bench_->tensors().menu());
    addViewMenu(makeColumn(modeBar, {5, 8, 6, 8}, 4));
    addHelpMenu();

    connect(workspace_.get(), &Workspace::noticed, notices, &NoticeBar::post);
    connect(workspace_.get(), &Workspace::setupChanged, this, &MainWindow::showTitle);
    connect(workspace_.get(), &Workspace::aboutToRun, this, [this] { pages_->setCurrentWidget(bench_); });
    connect(document, &Document::filesChanged, this, &MainWindow::showTitle);
    connect(document, &Document::needsPath, this, &MainWindow::askToSaveAs);
    connect(document, &Document::opened, this, [this, notices] {
        notices->clearExcept({"store", "worker"});
        pages_->setCurrentWidget(bench_);
    });
    // Queued, so that it follows the switch to Bench when a T1 problem is opened.
    connect(
        tuning_.get(), &Tuning::wanted, this, [this] { pages_->setCurrentWidget(tune_); }, Qt::QueuedConnection);
    connect(traces_.get(), &Traces::wanted, this, [this] { pages_->setCurrentWidget(timeline_); });
    connect(&report_->draft(), &ReportDraft::wanted, this, [this] { pages_->setCurrentWidget(report_); });
    connect(timeline_, &TimelinePage::runWanted, this, [this] { pages_->setCurrentWidget(bench_); });
    connect(tuning_.get(), &Tuning::fileWanted, this, &MainWindow::askToOpen);
    connect(runBar_, &RunBar::galleryRequested, gallery_, &Sheet::present);
    connect(runBar_, &RunBar::commandsRequested, commands_, &Sheet::present);
    connect(gallery_, &Gallery::blankChosen, document, &Document::openBlank);
    connect(gallery_, &Gallery::fileChosen, document, &Document::open);
    connect(gallery_, &Gallery::browseChosen, this, &MainWindow::askToOpen);
    connect(gallery_, &Gallery::opChosen, steps_.get(), &Steps::openOp);
    connect(steps_.get(), &Steps::choiceWanted, stepSheet_, &Sheet::present);
    connect(stepSheet_, &StepSheet::opChosen, steps_.get(), &Steps::addOp);
    connect(stepSheet_, &StepSheet::newKernelChosen, steps_.get(), &Steps::addKernel);
    connect(stepSheet_, &StepSheet::kernelFileChosen, this, &MainWindow::askForKernelFile);

    installBenchmarks(*this);
    installInspector(*this);
    installLessons(*this);
    installRerunning(*this);
    addTabCommands(tabMenu_);

    restoreLayout(*pages_);
    setAcceptDrops(true);
    if (!restoreGeometry(loadAppearance().geometry)) {
        resize(QSize(1500, 940).boundedTo(screen()->availableSize() - QSize(8, 40))); // Room for the frame.
    }
}

MainWindow::~MainWindow() {
    // The views refer to the workspace, and Qt would delete them only after it.
    delete takeCentralWidget();
    delete gallery_;
    delete stepSheet_;
}

void MainWindow::open(const std::filesystem::path& file) {
    if (is_tensor_file(file)) {
        TensorWindow::openNew({file});
    } else if (Tuning::mayOpen(file)) {
        // All are JSON, so only the content tells a result, a trace and a tuning file apart.
        report_->draft().offer(file, [this, file] { traces_->offer(file, [this, file] { tuning_->openFile(file); }); });
    } else {
        workspace_->document().open(file);
    }
}

void MainWindow::showPage(QWidget& page) {
    pages_->setCurrentWidget(&page);
}

QWidget& MainWindow::focusScope() {
    for (QObject* child : children()) {
        if (auto* sheet = dynamic_cast<Sheet*>(child); sheet != nullptr && sheet->isVisible()) {
            return *sheet;
        }
    }
    return *this;
}

bool MainWindow::focusNextPrevChild(bool next) {
    moveFocus(focusScope(), next);
    return true;
}

void MainWindow::closeEvent(QCloseEvent* event) {
    // Nothing is asked: unsaved edits stay in their draft, and come back with their experiment.
    try {
        // That draft is written after the window has gone, so one is tried now.
        Drafts trial;
        const Manuscript& manuscript = workspace_->document().manuscript();
        trial.keep(manuscript);
        trial.keep({manuscript.path});
    } catch (const std::exception& error) {
        emit workspace_->noticed({"file",
                                  Tr::tr("Save your edits before closing. %1").arg(toSentence(error.what())),
                                  true,
                                  {{Tr::tr("Discard them"), [this] { workspace_->document().revert(); }}}});
        event->ignore();
        return;
    }
    storeAppearance({Theme::instance().dark(), Theme::instance().percent(), saveGeometry()});
    storeLayout(*pages_);

    QMainWindow::closeEvent(event);
}

void MainWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(event->mimeData()->urls().value(0).isLocalFile());
}

void MainWindow::dropEvent(QDropEvent* event) {
    if (const auto source = TensorSource::of(*event->mimeData()); source && !source->file.empty()) {
        open(source->file);
    }
}

void MainWindow::showTitle() {
    setWindowTitle(workspace_->title().replace("[*]", "[*][*]") + "[*]");
    setWindowModified(workspace_->document().manuscript().modified());
}

void MainWindow::askToOpen() {
    QFileDialog* dialog = makeFileDialog(this, Tr::tr("Open"), workspace_->document().workingFolder(),
                                         [this](const auto& file) { open(file); });
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilters({Tr::tr("Experiments, kernels, lessons, traces and results (%1)")
                                .arg("*.lathe.toml lesson.toml *.cl *.cu *.cpp *.ptx *.cubin *.json *.gz"),
                            Tr::tr("Tensors (%1)").arg(tensorPatterns()), Tr::tr("All files (*)")});
    dialog->open();
}

void MainWindow::askForKernelFile() {
    QFileDialog* dialog = makeFileDialog(this, Tr::tr("Add a kernel as a step"), workspace_->document().workingFolder(),
                                         [this](const auto& file) { steps_->addKernelFile(file); });
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilters({Tr::tr("Kernels (*.cl *.cu *.cpp *.ptx *.cubin)"), Tr::tr("All files (*)")});
    dialog->open();
}

void MainWindow::askToSaveAs() {
    if (!workspace_->document().isOpen()) {
        return;
    }
    QFileDialog* dialog =
        makeFileDialog(this, Tr::tr("Save the experiment and its files"), workspace_->document().workingFolder(),
                       [this](const auto& file) { workspace_->document().saveAs(file); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->setNameFilter(Tr::tr("Experiments (*.lathe.toml)"));
    dialog->selectFile(toQt(workspace_->document().experimentFile().name));
    dialog->open();
}

void MainWindow::askToExport() {
    if (tune_->isVisible()) {
        tune_->headline().offerExports();
        return;
    }
    if (timeline_->isVisible()) {
        timeline_->askToExport();
        return;
    }
    if (report_->isVisible()) {
        report_->offerExports();
        return;
    }
    if (!errands_->canExport()) {
        emit workspace_->noticed(
            {"errand", Tr::tr("Run the experiment first: the program is written for the selected run."), false});
        return;
    }
    QFileDialog* dialog =
        makeFileDialog(this, Tr::tr("Name a new folder for the program"), workspace_->document().workingFolder(),
                       [this](const auto& folder) { errands_->exportProgram(folder); });
    dialog->setAcceptMode(QFileDialog::AcceptSave);
    dialog->selectFile(toQt(workspace_->document().experimentFile().name).remove(toQt(experiment_suffix)) + "-program");
    dialog->open();
}

} // namespace lathe::ui
