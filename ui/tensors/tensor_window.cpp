#include "tensor_window.hpp"

#include "../look/controls.hpp"
#include "../look/tab_order.hpp"
#include "../look/theme.hpp"
#include "../shell/notice_bar.hpp"
#include "../state/strings.hpp"
#include "entry_list.hpp"
#include "question_page.hpp"
#include "tensor_filters.hpp"
#include "tensor_view.hpp"

#include <lathe/base/units.hpp>
#include <lathe/experiment/experiment_edit.hpp>

#include <QDragEnterEvent>
#include <QFileDialog>
#include <QMenuBar>
#include <QMimeData>
#include <QPushButton>
#include <QScreen>
#include <QSplitter>
#include <QStackedWidget>

namespace lathe::ui {
namespace {

enum WindowTopic { reading, comparing };
enum RivalId : std::int64_t { noRival, fileRival, anotherRival };

/// What `rival` has for an entry of another file.
std::optional<HostTensor> counterpart(const TensorFile& rival, const TensorEntry& entry) {
    for (std::size_t index = 0; index < rival.entries().size(); ++index) {
        const TensorEntry& other = rival.entries()[index];
        if ((other.name == entry.name || rival.entries().size() == 1) && other.problem.empty() &&
            other.spec.shape == entry.spec.shape) {
            return rival.read(index);
        }
    }
    return std::nullopt;
}

} // namespace

TensorWindow::TensorWindow(QWidget* parent)
    : QMainWindow(parent), title_(makeElidedLabel({}, "strong")), details_(makeElidedLabel({}, "muted")),
      layout_(makeButton(Tr::tr("Type and shape…"), "small")), use_(makeButton({}, "primary")), notices_(new NoticeBar),
      entries_(new EntryList), pages_(new QStackedWidget), view_(new TensorView(TensorView::Setting::file)),
      question_(new QuestionPage) {
    QFrame* toolbar = makeFrame("toolbar");
    QHBoxLayout* heading = makeRow(toolbar, {14, 6, 12, 9}, 14);
    heading->addWidget(title_);
    heading->addWidget(details_, 1);
    heading->addWidget(layout_);
    heading->addWidget(use_);
    pages_->addWidget(view_);
    pages_->addWidget(question_);
    setCentralWidget(makeFrame("panel"));
    QVBoxLayout* whole = makeColumn(centralWidget());
    whole->addWidget(toolbar);
    whole->addWidget(notices_);
    whole->addWidget(makeSplitter(Qt::Horizontal, entries_, pages_, 33), 1);
    entries_->hide();
    use_->hide();
    addMenus();
    followDisk();
    listRivals();

    connect(question_, &QuestionPage::answered, this, &TensorWindow::open);
    connect(entries_, &EntryList::chosen, this, &TensorWindow::read);
    connect(layout_, &QPushButton::clicked, this, [this] { askLayout({}); });
    connect(use_, &QPushButton::clicked, this, &TensorWindow::use);
    connect(view_, &TensorView::stepped, entries_, &EntryList::step);
    connect(view_, &TensorView::noticed, notices_, &NoticeBar::post);
    connect(view_, &TensorView::rivalChosen, this, [this](std::int64_t id) {
        if (id == anotherRival) {
            askForFile(Tr::tr("Compare with"), [this](const auto& file) { compareWith(file); });
        } else if (id == noRival && rival_) {
            dropRival();
            read(entry_);
        }
        listRivals();
    });
    connect(&lane_, &Lane::failed, this, [this](const QString& cause) { notices_->post({"file", cause}); });
    setAcceptDrops(true);
    resize(QSize(1280, 820).boundedTo(screen()->availableSize()));
}

void TensorWindow::addMenus() {
    const auto add = [this](QMenu* menu, const QString& text, const QString& key, const std::function<void()>& act) {
        connect(menu->addAction(text, key), &QAction::triggered, this, act);
    };
    QMenu* file = menuBar()->addMenu(Tr::tr("&File"));
    add(file, Tr::tr("&Open…"), "Ctrl+O",
        [this] { askForFile(Tr::tr("Open"), [this](const auto& path) { open({path}); }); });
    add(file, Tr::tr("&Paste a table"), "Ctrl+Shift+V", [this] { open(TensorSource::ofClipboard()); });
    add(file, Tr::tr("&Close"), "Ctrl+W", [this] { close(); });
    menuBar()->addMenu(view_->menu());
    QMenu* looks = menuBar()->addMenu(Tr::tr("&View"));
    Theme* theme = &Theme::instance();
    add(looks, Tr::tr("Light or dark t&heme"), "Ctrl+T", [theme] { theme->apply(!theme->dark(), theme->percent()); });
    add(looks, Tr::tr("&Larger"), "Ctrl+=", [theme] { theme->apply(theme->dark(), theme->percent() + 10); });
    add(looks, Tr::tr("S&maller"), "Ctrl+-", [theme] { theme->apply(theme->dark(), theme->percent() - 10); });
    add(looks, Tr::tr("&Normal size"), "Ctrl+0", [theme] { theme->apply(theme->dark(), 100); });
}

void TensorWindow::followDisk() {
    diskPause_.setSingleShot(true);
    diskPause_.setInterval(300);
    connect(&diskPause_, &QTimer::timeout, this, [this] { open(source_); });
    connect(&watcher_, &QFileSystemWatcher::fileChanged, this, [this](const QString& path) {
        // Reading a mapping past the end of a file that was cut short is fatal, so let go of it at once.
        lane_.forget(reading);
        view_->setTensors({});
        file_.reset();
        if (path.toStdString() != source_.file) {
            dropRival();
            listRivals();
        }
        diskPause_.start();
    });
}

void TensorWindow::askForFile(const QString& title, const std::function<void(const std::filesystem::path&)>& chosen) {
    QFileDialog* dialog = makeFileDialog(this, title, source_.file.parent_path(), chosen);
    dialog->setFileMode(QFileDialog::ExistingFile);
    dialog->setNameFilters({Tr::tr("Tensors (%1)").arg(tensorPatterns()), Tr::tr("Any file, as raw elements (*)")});
    dialog->open();
}

void TensorWindow::openNew(const TensorSource& source) {
    auto* window = new TensorWindow;
    window->setAttribute(Qt::WA_DeleteOnClose);
    window->open(source);
    window->show();
} // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): closing deletes it.

bool TensorWindow::idle() const {
    return lane_.idle() && !diskPause_.isActive() && view_->idle();
}

void TensorWindow::chooseFor(const std::string& tensor, const std::optional<TensorSpec>& spec, TensorSource source) {
    choosing_ = true;
    suggested_ = spec;
    use_->setText(Tr::tr("Use for %1").arg(plainCaption(toQt(tensor))));
    use_->show();
    if (source.file.empty() && spec) {
        source.type = spec->type;
    }
    open(source);
}

void TensorWindow::open(const TensorSource& source) {
    if (!source_.file.empty()) {
        watcher_.removePath(toQt(source_.file.string()));
    }
    source_ = source;
    listRivals();
    if (!source.file.empty()) {
        watcher_.addPath(toQt(source.file.string()));
    }
    file_.reset();
    tensor_.reset();
    const QString name = source.file.empty() ? Tr::tr("Pasted table") : toQt(source.file.filename().string());
    title_->setText(name);
    setWindowTitle(QString(name).replace("[*]", "[*][*]"));
    details_->setText(Tr::tr("Reading…"));
    layout_->setVisible(source.raw());
    use_->setEnabled(false);
    entries_->hide();
    notices_->clearExcept({});
    view_->setTensors({});
    if (source.raw() && !source.type) {
        askLayout({});
    } else if (source.file.empty()) {
        attempt([this, source]() -> Lane::Reply {
            return [this, tensor = parse_table(source.text, source.options())] {
                details_->setText(toQt(to_string(tensor.spec())));
                showTensor("table", tensor, std::nullopt);
            };
        });
    } else {
        attempt([this, source, named = choosing_]() -> Lane::Reply {
            if (named) {
                require_spellable(source.file.string());
            }
            return [this, file = TensorFile(source.file, source.options())] { showFile(file); };
        });
    }
}

void TensorWindow::attempt(const std::function<Lane::Reply()>& job) {
    lane_.postLatest(reading, [this, job](const auto&) -> Lane::Reply {
        try {
            return job();
        } catch (const AmbiguousFile& doubt) {
            return [this, doubt] {
                question_->askWhich(source_, doubt);
                showQuestion();
            };
        } catch (const Error& error) {
            return [this, cause = toSentence(error.what())] {
                if (source_.raw()) {
                    askLayout(cause);
                } else {
                    question_->say(Tr::tr("It cannot be read"), cause);
                    showQuestion();
                }
            };
        }
    });
}

void TensorWindow::askLayout(const QString& problem) {
    TensorSource start = source_;
    if (suggested_ && !start.type) {
        start.type = suggested_->type;
        start.shape = suggested_->shape;
    }
    attempt([this, start, problem]() -> Lane::Reply {
        std::error_code failure;
        const std::uintmax_t bytes = std::filesystem::file_size(start.file, failure);
        const QString size = failure ? Tr::tr("It cannot be read: %1.").arg(toQt(failure.message()))
                                     : Tr::plural("It has %1 byte(s), and no header that says what they are.", bytes);
        return [this, start, text = problem.isEmpty() ? size : problem] {
            showQuestion();
            question_->askLayout(start, text);
        };
    });
}

void TensorWindow::showQuestion() {
    if (!file_) {
        details_->clear();
    }
    tensor_.reset();
    use_->setEnabled(false);
    view_->setTensors({});
    pages_->setCurrentWidget(question_);
    show();
}

void TensorWindow::showFile(const TensorFile& file) {
    file_ = file;
    const std::vector<TensorEntry>& entries = file.entries();
    std::size_t elements = 0;
    std::size_t bytes = 0;
    for (const TensorEntry& entry : entries) {
        elements += entry.problem.empty() ? entry.spec.size() : 0;
        bytes += entry.problem.empty() ? entry.spec.bytes() : 0;
    }
    QStringList details{toQt(file.format().title),
                        entries.size() == 1 ? toQt(to_string(entries.front().spec))
                                            : Tr::plural("%1 tensor(s)", entries.size()),
                        Tr::plural("%1 element(s)", elements), toQt(format_bytes(bytes)),
                        toQt(entries.size() == 1 ? entries.front().note : "")};
    details_->setText(joinFilled(details));
    if (entries.empty()) {
        question_->say(Tr::tr("Nothing to show"), Tr::tr("The file holds no tensors."));
        showQuestion();
    } else if (entries.size() == 1) {
        read(0);
    } else {
        entries_->show();
        entries_->present(entries, std::string(source_.name));
        entries_->setFocus();
        show();
    }
}

void TensorWindow::read(std::size_t entry) {
    if (!file_ || entry >= file_->entries().size()) {
        return;
    }
    entry_ = entry;
    use_->setEnabled(false);
    attempt([this, entry, file = *file_, rival = rival_]() -> Lane::Reply {
        const TensorEntry& listed = file.entries()[entry];
        return [this, name = listed.name, tensor = file.read(entry),
                other = rival ? counterpart(*rival, listed) : std::nullopt] { showTensor(name, tensor, other); };
    });
}

void TensorWindow::showTensor(const std::string& name, const HostTensor& tensor,
                              const std::optional<HostTensor>& rival) {
    tensor_ = tensor;
    source_.name = file_ && file_->entries().size() > 1 ? name : "";
    if (choosing_ && source_.name.empty()) {
        use();
        return;
    }
    use_->setEnabled(true);
    pages_->setCurrentWidget(view_);
    view_->setTensors({{.name = name,
                        .spec = tensor.spec(),
                        .value = tensor,
                        .reference = rival,
                        .rival = rival_ && file_ ? rivalFile_.filename().string() : "",
                        .needsTolerance = rival.has_value()}});
}

void TensorWindow::use() {
    emit chosen(source_, tensor_.value());
    close();
    deleteLater();
}

void TensorWindow::compareWith(const std::filesystem::path& file) {
    // The same answers are likely to hold for a file that is compared with this one.
    TensorSource other = source_.file.extension() == file.extension() ? source_ : TensorSource();
    lane_.postLatest(comparing, [this, file, other](const auto&) -> Lane::Reply {
        return [this, file, opened = TensorFile(file, other.options())] {
            dropRival();
            rival_ = opened;
            watcher_.addPath(toQt(file.string()));
            rivalFile_ = file;
            listRivals();
            read(entry_);
        };
    });
}

void TensorWindow::dropRival() {
    if (rival_ && rivalFile_ != source_.file) {
        watcher_.removePath(toQt(rivalFile_.string()));
    }
    rival_.reset();
}

void TensorWindow::listRivals() {
    std::vector<TensorView::Rival> rivals{{noRival, rival_ ? Tr::tr("No comparison") : Tr::tr("Compare with…")}};
    if (rival_) {
        rivals.push_back({fileRival, toQt(rivalFile_.filename().string())});
    }
    rivals.push_back({anotherRival, Tr::tr("Another file…")});
    // Only files are compared.
    view_->setRivals(source_.file.empty() ? decltype(rivals)() : rivals, rival_ ? fileRival : noRival);
}

bool TensorWindow::focusNextPrevChild(bool next) {
    moveFocus(*this, next);
    return true;
}

void TensorWindow::dragEnterEvent(QDragEnterEvent* event) {
    event->setAccepted(TensorSource::of(*event->mimeData()).has_value());
}

void TensorWindow::dropEvent(QDropEvent* event) {
    if (const std::optional<TensorSource> source = TensorSource::of(*event->mimeData())) {
        open(*source);
    }
}

} // namespace lathe::ui
