#include "lesson_shelf.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../shell/card.hpp"
#include "../state/strings.hpp"

#include <lathe/lessons/catalog.hpp>
#include <lathe/lessons/progress.hpp>
#include <lathe/lessons/work.hpp>

#include <QFileDialog>

namespace lathe::ui {
namespace fs = std::filesystem;
using namespace lessons;
namespace {

constexpr int cardsInRow = 5;

Card* makeCard(const QString& icon, Tone tone, const QString& title, const QString& text) {
    auto* card = new Card({}, title, text, false);
    QLabel* mark = makeLabel();
    mark->setPixmap(themedIcon(icon, tone).pixmap(QSize(scaled(16), scaled(16)), card->devicePixelRatio()));
    auto* row = static_cast<QBoxLayout*>(card->layout());
    row->setContentsMargins(10, 6, 6, 6);
    row->insertWidget(0, mark);
    return card;
}

} // namespace

LessonShelf::LessonShelf(std::function<void(const fs::path&)> chosen)
    : chosen_(std::move(chosen)), tally_(makeElidedLabel({}, "remark")), grid_(new QGridLayout) {
    QHBoxLayout* heading = makeRow(nullptr, {}, 12);
    heading->addWidget(makeLabel(Tr::tr("LESSONS"), "heading"));
    heading->addWidget(tally_, 1);
    grid_->setSpacing(6);
    for (int column = 0; column < cardsInRow; ++column) {
        grid_->setColumnStretch(column, 1);
    }
    QVBoxLayout* layout = makeColumn(this, {0, 0, 0, 8}, 10);
    layout->addLayout(heading);
    layout->addLayout(grid_);
    connect(&lane_, &Lane::failed, tally_, &QLabel::setText);
}

void LessonShelf::showEvent(QShowEvent* event) {
    QWidget::showEvent(event);
    lane_.postLatest(0, [this](const auto&) -> Lane::Reply { return [this, found = entries()] { list(found); }; });
}

std::vector<LessonShelf::Entry> LessonShelf::entries() {
    std::vector<fs::path> folders = lessons_at(shipped_directory());
    const std::size_t shipped = folders.size();
    const std::vector<fs::path> opened = opened_lessons();
    folders.insert(folders.end(), opened.begin(), opened.end());
    std::vector<Entry> found;
    for (const fs::path& folder : folders) {
        Entry& entry = found.emplace_back(Entry{folder, toQt(lesson_name(folder))});
        try {
            const Lesson lesson = read_lesson(folder);
            const LessonProgress progress = read_progress(folder);
            entry.title = (found.size() > shipped ? QString() : QString("%1. ").arg(found.size())) + toQt(lesson.title);
            entry.summary = toQt(lesson.summary);
            entry.begun = !progress.best.empty();
            entry.passed = progress.passed();
            entry.state = entry.begun ? toQt(progress.in_words()) : entry.summary;
        } catch (const Error& error) {
            entry.state = Tr::tr("It cannot be read");
            entry.summary = toSentence(error.what());
        }
    }
    return found;
}

void LessonShelf::list(const std::vector<Entry>& found) {
    clearLayout(grid_);
    const auto done = std::count_if(found.begin(), found.end(), [](const Entry& entry) { return entry.passed; });
    tally_->setText(done == 0 ? Tr::tr("Learn GPU programming in CUDA or OpenCL. No GPU is needed.")
                              : Tr::tr("%1 of %2 done").arg(done).arg(found.size()));
    int place = 0;
    for (const Entry& entry : found) {
        const Tone tone = entry.passed ? Tone::good : entry.begun ? Tone::accent : Tone::muted;
        Card* card = makeCard(entry.passed  ? "correct"
                              : entry.begun ? "begun"
                                            : "goal",
                              tone, entry.title, entry.state);
        card->setToolTip(plainToolTip(entry.begun ? entry.summary + "\n" + entry.state : entry.summary));
        card->setAccessibleDescription(entry.state);
        grid_->addWidget(card, place / cardsInRow, place % cardsInRow);
        ++place;
        connect(card, &QPushButton::clicked, this, [this, folder = entry.folder] { chosen_(folder); });
    }
    Card* other = makeCard("folder", Tone::muted, Tr::tr("Other lessons…"), Tr::tr("A teacher's folder"));
    grid_->addWidget(other, place / cardsInRow, place % cardsInRow);
    connect(other, &QPushButton::clicked, this, [this] {
        QFileDialog* dialog = makeFileDialog(window(), Tr::tr("Open a lesson, or a folder of lessons"),
                                             QDir::homePath().toStdString(), chosen_);
        dialog->setFileMode(QFileDialog::Directory);
        dialog->open();
    });
}

} // namespace lathe::ui
