// The window's commands, with their shortcuts, and its modes.
#include "../bench/bench_page.hpp"
#include "../bench/drawer.hpp"
#include "../devices/devices_page.hpp"
#include "../editor/code_editor.hpp"
#include "../editor/editor_tabs.hpp"
#include "../editor/find_bar.hpp"
#include "../help/help_window.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../look/tab_order.hpp"
#include "../report/report_page.hpp"
#include "../state/activity.hpp"
#include "../state/preferences.hpp"
#include "../state/strings.hpp"
#include "../state/tuning.hpp"
#include "../state/workspace.hpp"
#include "../tensors/tensor_view.hpp"
#include "../tensors/tensor_window.hpp"
#include "../timeline/timeline_page.hpp"
#include "../timeline/traces.hpp"
#include "../tune/tune_page.hpp"
#include "command_search.hpp"
#include "example_menu.hpp"
#include "gallery.hpp"
#include "main_window.hpp"
#include "recent_menu.hpp"
#include "run_bar.hpp"
#include "step_sheet.hpp"

#include <lathe/base/directories.hpp>

#include <QMenuBar>
#include <QMessageBox>
#include <QStackedWidget>
#include <QToolButton>

namespace lathe::ui {

QAction* MainWindow::addCommand(QMenu* menu, const QString& text, const QStringList& keys,
                                const std::function<void()>& act) {
    QAction* action = menu->addAction(text);
    action->setObjectName(QString(text).remove('&'));
    action->setShortcuts(QKeySequence::listFromString(keys.join("; ")));
    connect(action, &QAction::triggered, commands_, &Sheet::dismiss);
    connect(action, &QAction::triggered, this, act);
    return action;
}

QAction* MainWindow::addRunCommand(const QString& text, const QStringList& keys, const std::function<void()>& act,
                                   const QString& icon) {
    QAction* action = addCommand(runMenu_, text, keys, act);
    runMenu_->insertAction(stop_, action);
    if (!icon.isEmpty()) {
        runBar_->addButton(*action, icon);
    }
    return action;
}

void MainWindow::follow(Activity& activity) {
    runBar_->follow(activity);
    connect(stop_, &QAction::triggered, &activity, &Activity::stop);
}

void MainWindow::addFileMenu() {
    QMenu* menu = menuBar()->addMenu(Tr::tr("&File"));
    Document* document = &workspace_->document();
    addCommand(menu, Tr::tr("&Gallery…"), {"Ctrl+N"}, [this] { gallery_->present(); });
    addCommand(menu, Tr::tr("&Blank kernel"), {"Ctrl+Shift+N"}, [document] { document->openBlank(); });
    addCommand(menu, Tr::tr("O&perations…"), {"Ctrl+Shift+O"}, [this] { gallery_->presentOps(); });
    addCommand(menu, Tr::tr("&Open…"), {"Ctrl+O"}, [this] { askToOpen(); });
    menu->addMenu(new RecentMenu(*document, this));
    menu->addMenu(new ExampleMenu(*document, this));
    menu->addSeparator();
    addCommand(menu, Tr::tr("&Save"), {"Ctrl+S"}, [this, document] {
        emit workspace_->typingWanted();
        document->save();
    });
    addCommand(menu, Tr::tr("Save &as…"), {"Ctrl+Shift+S"}, [this] { askToSaveAs(); });
    addCommand(menu, Tr::tr("&Discard unsaved edits"), {}, [document] { document->revert(); });
    addCommand(menu, Tr::tr("&Export the program, tuning, trace or report…"), {"Ctrl+E"}, [this] { askToExport(); });
    menu->addSeparator();
    addCommand(menu, Tr::tr("Se&ttings…"), {"Ctrl+,"}, [this] {
        settings_->present();
    })->setData(Tr::tr("preferences options font tab width cache storage", "Other words that find the settings"));
    menu->addSeparator();
    addCommand(menu, Tr::tr("&Quit"), {"Ctrl+Q"}, [this] { close(); });
}

void MainWindow::addEditMenu() {
    QMenu* menu = menuBar()->addMenu(Tr::tr("&Edit"));
    const auto edit = [&](const QString& text, const QStringList& keys, const std::function<void(CodeEditor&)>& act) {
        addCommand(menu, text, keys, [this, act] {
            if (CodeEditor* editor = bench_->editors().current(); editor != nullptr && bench_->isVisible()) {
                act(*editor);
            }
        });
    };
    FindBar* bar = &bench_->editors().findBar();
    // Outside Bench, and in its form and its tensor viewer, only the experiment's own text is changed.
    const auto retrace = [&](const QString& text, const QString& key, void (CodeEditor::*act)()) {
        addCommand(menu, text, {key}, [this, act] {
            const EditorTabs& editors = bench_->editors();
            if (editors.current() != nullptr) {
                const bool editing = bench_->isVisible() && !bench_->editsExperiment(focusWidget());
                std::invoke(act, editing ? editors.current()
                                         : editors.editorOf(workspace_->document().experimentFile().name));
            }
        });
    };
    retrace(Tr::tr("&Undo"), "Ctrl+Z", &CodeEditor::undo);
    retrace(Tr::tr("&Redo"), "Ctrl+Shift+Z", &CodeEditor::redo);
    menu->addSeparator();
    edit(Tr::tr("Cu&t"), {"Ctrl+X"}, &CodeEditor::cut);
    edit(Tr::tr("&Copy"), {"Ctrl+C"}, &CodeEditor::copy);
    edit(Tr::tr("&Paste"), {"Ctrl+V"}, &CodeEditor::paste);
    addCommand(menu, Tr::tr("Paste a ta&ble into a new window"), {"Ctrl+Shift+V"},
               [] { TensorWindow::openNew(TensorSource::ofClipboard()); });
    menu->addSeparator();
    addCommand(menu, Tr::tr("&Find"), {"Ctrl+F"}, [this, bar] {
        if (bench_->isVisible()) {
            bar->open(FindBar::Task::find);
        } else if (timeline_->isVisible()) {
            timeline_->find();
        } else {
            pages_->currentWidget()->setFocus();
        }
    });
    const auto findNext = [this, bar](bool forward) {
        if (timeline_->isVisible()) {
            timeline_->findNext(forward);
        } else if (bench_->editors().current() != nullptr && bench_->isVisible()) {
            bar->findNext(forward);
        }
    };
    addCommand(menu, Tr::tr("Find &next"), {"F3"}, [findNext] { findNext(true); });
    addCommand(menu, Tr::tr("Find pre&vious"), {"Shift+F3"}, [findNext] { findNext(false); });
    edit(Tr::tr("R&eplace"), {"Ctrl+H"}, [bar](CodeEditor&) { bar->open(FindBar::Task::replace); });
    edit(Tr::tr("&Go to line"), {"Ctrl+L", "Ctrl+G"}, [bar](CodeEditor&) { bar->open(FindBar::Task::goToLine); });
    menu->addSeparator();
    edit(Tr::tr("Toggle co&mment"), {"Ctrl+/"}, &CodeEditor::toggleComment);
    edit(Tr::tr("Complete &word"), {"Ctrl+Space"}, &CodeEditor::complete);
    menu->addSeparator();
    addCommand(menu, Tr::tr("Add a &step…"), {"Ctrl+I"}, [this] { stepSheet_->present(); });
}

void MainWindow::addRunMenu() {
    QMenu* menu = menuBar()->addMenu(Tr::tr("&Run"));
    Workspace* workspace = workspace_.get();
    Drawer* drawer = &bench_->drawer();
    addCommand(menu, Tr::tr("&Run"), {"Ctrl+R", "F5"}, [workspace] { workspace->run(); });
    addCommand(menu, Tr::tr("Run on &all devices"), {"Ctrl+F5"}, [workspace] { workspace->runOnAllDevices(); });
    addCommand(menu, Tr::tr("&Compile"), {"Ctrl+B"}, [workspace] { workspace->compile(); });
    addCommand(menu, Tr::tr("T&une or resume"), {"F6"}, [this] { tuning_->start(); });
    addCommand(menu, Tr::tr("Pro&file"), {"F7"}, [this] { traces_->profile(); });
    runMenu_ = menu;
    stop_ = addCommand(menu, Tr::tr("&Stop"), {"Shift+F5"}, [this] {
        workspace_->stop();
        tuning_->stop();
        traces_->stop();
    });
    connect(runBar_, &RunBar::stopRequested, stop_, &QAction::trigger);
    menu->addSeparator();
    addCommand(menu, Tr::tr("&Next problem"), {"F8"}, [drawer] { drawer->goToProblem(true); });
    addCommand(menu, Tr::tr("&Previous problem"), {"Shift+F8"}, [drawer] { drawer->goToProblem(false); });
    menu->addSeparator();
    addCommand(menu, Tr::tr("Pin or unpin as &baseline"), {}, [drawer] { drawer->togglePin(); });

    menu->addSeparator();
    runBar_->addChoicesTo(*menu);
    addTimeLimits(menu->addMenu(Tr::tr("&Time limit for a launch")));
}

void MainWindow::addTimeLimits(QMenu* menu) {
    for (const int seconds : {2, Workspace::defaultTimeout, 60, 600}) {
        QAction* limit = addCommand(menu, Tr::plural("%1 second(s)", seconds), {}, [seconds] {
            Settings settings = loadSettings();
            settings.timeoutSeconds = seconds;
            storeSettings(settings);
        });
        limit->setCheckable(true);
        limit->setData(seconds);
    }
    const auto follow = [this, menu](const Settings& settings) {
        workspace_->setTimeout(settings.timeoutSeconds);
        for (QAction* limit : menu->actions()) {
            limit->setChecked(limit->data() == settings.timeoutSeconds);
        }
    };
    connect(&SettingsWatcher::instance(), &SettingsWatcher::changed, this, follow);
    follow(loadSettings());
}

void MainWindow::addViewMenu(QBoxLayout* modeBar) {
    QMenu* menu = menuBar()->addMenu(Tr::tr("&View"));
    addMode(menu, modeBar, Tr::tr("&Bench"), "bench", "Ctrl+1", bench_);
    addMode(menu, modeBar, Tr::tr("&Tune"), "tune", "Ctrl+2", tune_);
    addMode(menu, modeBar, Tr::tr("T&imeline"), "timeline", "Ctrl+3", timeline_);
    addMode(menu, modeBar, Tr::tr("&Report"), "report", "Ctrl+4", report_);
    addMode(menu, modeBar, Tr::tr("&Devices"), "devices", "Ctrl+5", new DevicesPage(workspace_->runner()));
    menu->addSeparator();
    tabMenu_ = menu->addMenu(Tr::tr("Sho&w"));
    addCommand(menu, Tr::tr("Tensors or &assembly"), {"Ctrl+Shift+A"}, [this] { bench_->toggleAssembly(); });
    addCommand(menu, Tr::tr("&Search commands…"), {"Ctrl+K"}, [this] { commands_->present(); });
    addCommand(menu, Tr::tr("Next &control"), {"Ctrl+M"}, [this] { moveFocus(focusScope(), true); });
    addCommand(menu, Tr::tr("&Previous control"), {"Ctrl+Shift+M"}, [this] { moveFocus(focusScope(), false); });
    menu->addSeparator();

    Theme* theme = &Theme::instance();
    constexpr int step = 10;
    QAction* toggle = addCommand(menu, Tr::tr("Light or dark t&heme"), {"Ctrl+T"},
                                 [theme] { theme->apply(!theme->dark(), theme->percent()); });
    addCommand(menu, Tr::tr("&Larger"), {"Ctrl++", "Ctrl+="},
               [theme] { theme->apply(theme->dark(), theme->percent() + step); });
    addCommand(menu, Tr::tr("S&maller"), {"Ctrl+-"}, [theme] { theme->apply(theme->dark(), theme->percent() - step); });
    addCommand(menu, Tr::tr("&Normal size"), {"Ctrl+0"}, [theme] { theme->apply(theme->dark(), 100); });

    QToolButton* themeButton = makeIconButton("theme", Tr::tr("Light or dark theme (Ctrl+T)"));
    connect(themeButton, &QToolButton::clicked, toggle, &QAction::trigger);
    modeBar->addStretch();
    modeBar->addWidget(themeButton, 0, Qt::AlignHCenter);
    QToolButton* settingsButton = makeIconButton("settings", Tr::tr("Settings (Ctrl+,)"));
    connect(settingsButton, &QToolButton::clicked, settings_, &Sheet::present);
    modeBar->addWidget(settingsButton, 0, Qt::AlignHCenter);
}

void MainWindow::addTabCommands(QMenu* menu) {
    for (QTabWidget* tabs : std::initializer_list<QTabWidget*>{&bench_->evidence(), &bench_->drawer()}) {
        menu->addSeparator();
        for (int index = 0; index < tabs->count(); ++index) {
            connect(menu->addAction(tabs->tabText(index)), &QAction::triggered, this, [this, tabs, index] {
                showPage(*bench_);
                tabs->setCurrentIndex(index);
            });
        }
    }
}

void MainWindow::addHelpMenu() {
    QMenu* menu = menuBar()->addMenu(Tr::tr("&Help"));
    const auto visit = [this](const QString& link) {
        auto* help = findChild<HelpWindow*>();
        (help != nullptr ? help : new HelpWindow(this))->visit(link);
    }; // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): the window owns it.
    addCommand(menu, Tr::tr("&Help on this mode"), {"F1"}, [this, visit] {
        const QStringList links{"window.md#bench", "window.md#tune", "timeline.md", "reports.md", "window.md#devices"};
        visit(links.value(pages_->currentIndex()));
    });
    addCommand(menu, Tr::tr("&Tutorial"), {}, [visit] { visit("tutorial.md"); });
    addCommand(menu, Tr::tr("&Keys"), {}, [visit] { visit("window.md#keys"); });
    addCommand(menu, Tr::tr("T&roubleshooting"), {}, [visit] { visit("troubleshooting.md"); });
    menu->addSeparator();
    addCommand(menu, Tr::tr("&About Lathe"), {}, [this] {
        auto* about = new QMessageBox(QMessageBox::NoIcon, Tr::tr("About"),
                                      Tr::tr("Lathe %1, a workbench for compute kernels.").arg(toQt(version())),
                                      QMessageBox::Close, this);
        about->setInformativeText(Tr::tr("Its source is under the MIT licence. This program links QScintilla, and so "
                                         "is under GPL-3. It runs on Qt %1.")
                                      .arg(qVersion()));
        about->setIconPixmap(windowIcon().pixmap(scaled(56)));
        about->setAttribute(Qt::WA_DeleteOnClose);
        about->open();
    }); // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): it deletes itself.
}

void MainWindow::addMode(QMenu* menu, QBoxLayout* modeBar, const QString& name, const QString& icon, const QString& key,
                         QWidget* page) {
    auto* button = withRole(new QToolButton, "mode");
    button->setText(QString(name).remove('&'));
    button->setIcon(themedIcon(icon));
    button->setToolTip(key);
    button->setToolButtonStyle(Qt::ToolButtonTextUnderIcon);
    button->setFocusPolicy(Qt::NoFocus);
    button->setCheckable(true);
    button->setAutoExclusive(true);
    modeBar->addWidget(button);
    connect(pages_, &QStackedWidget::currentChanged, button,
            [this, button, page] { button->setChecked(pages_->currentWidget() == page); });
    pages_->addWidget(page);
    QAction* action = addCommand(menu, name, {key}, [this, page] { pages_->setCurrentWidget(page); });
    connect(button, &QToolButton::clicked, action, &QAction::trigger);
}

} // namespace lathe::ui
