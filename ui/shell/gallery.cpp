#include "gallery.hpp"

#include "../look/controls.hpp"
#include "../state/drafts.hpp"
#include "../state/preferences.hpp"
#include "../state/strings.hpp"
#include "card.hpp"
#include "op_browser.hpp"

#include <lathe/lessons/work.hpp>

#include <QScrollArea>
#include <QStackedWidget>
#include <QTabBar>
#include <QToolButton>

namespace lathe::ui {
namespace fs = std::filesystem;

Gallery::Gallery(QWidget* window, Runner& runner)
    : Sheet(window, {1100, 720}), examples_(new QGridLayout), recents_(new QGridLayout), pages_(new QStackedWidget),
      ops_(new OpBrowser(runner, Tr::tr("Open as an experiment"))) {
    auto* blank = new Card("plus", Tr::tr("Blank kernel"), Tr::tr("Paste OpenCL, CUDA or C++, and run it"), false);
    auto* browse = new Card("folder", Tr::tr("Open a file"), Tr::tr("An experiment, kernel or tuning file"), false);
    auto* operations = new Card("gallery", Tr::tr("Operations"), Tr::tr("BLAS and neural network ops to try"), false);
    QHBoxLayout* starts = makeRow(nullptr, {}, 10);
    starts->addWidget(blank, 1);
    starts->addWidget(operations, 1);
    starts->addWidget(browse, 1);
    examples_->setSpacing(10);
    recents_->setSpacing(6);
    setFocusProxy(blank);

    QFrame* page = makeFrame("backdrop");
    auto* grid = new QGridLayout(page);
    grid->setContentsMargins(18, 0, 18, 18);
    grid->setHorizontalSpacing(22);
    grid->setVerticalSpacing(10);
    QVBoxLayout* fresh = makeColumn(nullptr, {}, 10);
    fresh->addWidget(makeLabel(Tr::tr("NEW"), "heading"));
    fresh->addLayout(starts);
    fresh->addSpacing(8);
    fresh->addWidget(makeLabel(Tr::tr("EXAMPLES"), "heading"));
    fresh->addLayout(examples_);
    fresh->addStretch(1);
    QVBoxLayout* old = makeColumn(nullptr, {}, 10);
    old->addWidget(makeLabel(Tr::tr("RECENT"), "heading"));
    old->addLayout(recents_);
    old->addStretch(1);
    grid->addLayout(fresh, 1, 0);
    grid->addLayout(old, 1, 1);
    grid->setRowStretch(1, 1);
    sections_ = grid;
    grid->setColumnStretch(0, 5);
    grid->setColumnStretch(1, 2);
    auto* scroller = new QScrollArea;
    scroller->setWidget(page);
    scroller->setWidgetResizable(true);

    QHBoxLayout* header = makeRow(nullptr, {18, 12, 10, 14});
    header->addWidget(makeLabel(Tr::tr("Gallery"), "title"));
    header->addSpacing(16);
    auto* tabs = new QTabBar;
    tabs->addTab(Tr::tr("Start"));
    tabs->addTab(Tr::tr("Operations"));
    header->addWidget(tabs);
    header->addStretch();
    header->addWidget(makeCloser());
    QVBoxLayout* layout = makeColumn(panel(), {6, 6, 6, 6});
    layout->addLayout(header);
    pages_->addWidget(scroller);
    pages_->addWidget(ops_);
    layout->addWidget(pages_, 1);
    connect(tabs, &QTabBar::currentChanged, pages_, &QStackedWidget::setCurrentIndex);
    connect(pages_, &QStackedWidget::currentChanged, tabs, &QTabBar::setCurrentIndex);
    connect(operations, &QPushButton::clicked, this, &Gallery::presentOps);
    connect(ops_, &OpBrowser::chosen, this, [this](const OpInfo& op) {
        dismiss();
        emit opChosen(op);
    });

    for (QAbstractButton* button : std::initializer_list<QAbstractButton*>{blank, browse}) {
        connect(button, &QAbstractButton::clicked, this, &Sheet::dismiss);
    }
    connect(blank, &QPushButton::clicked, this, &Gallery::blankChosen);
    connect(browse, &QPushButton::clicked, this, &Gallery::browseChosen);
    connect(&lane_, &Lane::failed, this,
            [this](const QString& cause) { examples_->addWidget(makeElidedLabel(cause, "muted")); });
}

void Gallery::presentOps() {
    present();
    pages_->setCurrentWidget(ops_);
}

void Gallery::putFirst(QWidget* section) {
    sections_->addWidget(section, 0, 0, 1, 2);
}

void Gallery::hideEvent(QHideEvent* event) {
    Sheet::hideEvent(event);
    pages_->setCurrentIndex(0);
}

void Gallery::showEvent(QShowEvent* event) {
    Sheet::showEvent(event);
    lane_.post(
        [this](const auto&) -> Lane::Reply { return [this, found = recents()] { list(recents_, found, true); }; });
    lane_.post(
        [this](const auto&) -> Lane::Reply { return [this, found = examples()] { list(examples_, found, false); }; });
}

std::vector<Gallery::Entry> Gallery::examples() {
    std::vector<Entry> entries;
    for (const fs::directory_entry& folder : fs::directory_iterator(examplesDirectory())) {
        const std::string name = folder.path().filename();
        if (const fs::path path = folder.path() / (name + std::string(experiment_suffix)); fs::exists(path)) {
            const Experiment example = Project::open(path).parse();
            entries.push_back(
                {toQt(example.title.empty() ? name : example.title), toQt(example.description).simplified(), path});
        }
    }
    std::sort(entries.begin(), entries.end(), [first = firstExample()](const Entry& a, const Entry& b) {
        return std::pair(a.path != first, a.title) < std::pair(b.path != first, b.title);
    });
    return entries;
}

std::vector<Gallery::Entry> Gallery::recents() {
    // Whatever has unsaved edits is listed, however long ago it was open.
    const std::vector<fs::path> drafted = Drafts::experiments();
    std::vector<fs::path> paths = recentExperiments();
    paths.insert(paths.end(), drafted.begin(), drafted.end());
    std::vector<Entry> entries;
    for (const fs::path& path : paths) {
        const bool edited = std::find(drafted.begin(), drafted.end(), path) != drafted.end();
        const bool listed =
            std::any_of(entries.begin(), entries.end(), [&](const Entry& entry) { return entry.path == path; });
        std::error_code unreadable;
        if (!listed && (edited || fs::exists(path, unreadable))) {
            const Manuscript kind{path};
            const std::optional<lessons::Work> work = lessons::work_at(path);
            if (work && work->solution) {
                continue;
            }
            const QString place = work ? Tr::tr("Lesson in %1").arg(toQt(lessons::name_of(work->language)))
                                  : kind.savesInPlace() ? toQt(path.parent_path().string())
                                  : kind.untitled()     ? Tr::tr("Never saved")
                                                        : Tr::tr("Example");
            entries.push_back(
                {toQt(path.filename().string()), edited ? Tr::tr("Unsaved edits") + " · " + place : place, path});
        }
    }
    return entries;
}

void Gallery::list(QGridLayout* grid, const std::vector<Entry>& entries, bool compact) {
    clearLayout(grid);
    const int across = compact ? 1 : 2;
    int place = 0;
    for (const Entry& entry : entries) {
        auto* card = new Card({}, entry.title, entry.text, compact);
        grid->addWidget(card, place / across, place % across);
        grid->setColumnStretch(place++ % across, 1);
        connect(card, &QPushButton::clicked, this, [this, path = entry.path] {
            dismiss();
            emit fileChosen(path);
        });
    }
}

} // namespace lathe::ui
