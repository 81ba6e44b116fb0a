#include "lesson_panel.hpp"

#include "../editor/editor_tabs.hpp"
#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "course.hpp"
#include "goal_list.hpp"
#include "prose.hpp"

#include <QPushButton>
#include <QScrollBar>
#include <QToolButton>

namespace lathe::ui {
using namespace lessons;

LessonPanel::LessonPanel(Workspace& workspace, EditorTabs& editors)
    : course_(new Course(workspace, this)),
      goals_(new GoalList(*course_, [this, tabs = &editors](int line) { tabs->reveal(course_->sourceName(), line); })),
      reader_(new QScrollArea) {
    withRole(this, "panel");
    setObjectName("Lesson");
    reader_->setWidget(makeFrame("panel"));
    reader_->setWidgetResizable(true);
    reader_->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    reader_->setAccessibleName(Tr::tr("The lesson's text"));
    QVBoxLayout* page = makeColumn(reader_->widget(), {16, 12, 12, 14});
    text_ = makeColumn(nullptr, {}, 10);
    page->addLayout(text_);
    page->addStretch(1);

    solutionNote_ = makeFrame("notice");
    QPushButton* back = makeButton(Tr::tr("Back to my work"), "small");
    QHBoxLayout* note = makeRow(solutionNote_, {16, 6, 12, 6});
    note->addWidget(makeElidedLabel(Tr::tr("This is the solution.")), 1);
    note->addWidget(back);

    QVBoxLayout* column = makeColumn(this);
    column->addWidget(makeHeader());
    column->addWidget(solutionNote_);
    column->addWidget(reader_, 1);
    column->addWidget(makeFooter());

    connect(back, &QPushButton::clicked, this, [this] { course_->showSolution(false); });
    connect(course_, &Course::sessionChanged, this, &LessonPanel::showSession);
    connect(course_, &Course::gradeChanged, this, &LessonPanel::showGrade);
    connect(course_, &Course::hintRevealed, this, [this] {
        followsEnd_ = true;
        addHint(course_->session()->progress.hints - 1);
        showGrade();
    });
    connect(&Theme::instance(), &Theme::changed, this, &LessonPanel::showText);
    QScrollBar* bar = reader_->verticalScrollBar();
    connect(bar, &QScrollBar::actionTriggered, this, [this] { followsEnd_ = false; });
    connect(bar, &QScrollBar::rangeChanged, this,
            [this, bar] { bar->setValue(followsEnd_ ? bar->maximum() : bar->value()); });
    hide();
}

QWidget* LessonPanel::makeHeader() {
    place_ = makeElidedLabel({}, "heading");
    title_ = makeElidedLabel({}, "title");
    previous_ = makeIconButton("left", Tr::tr("Previous lesson"));
    following_ = makeIconButton("right", Tr::tr("Following lesson"));
    cuda_ = makeChip("CUDA");
    opencl_ = makeChip("OpenCL");
    QHBoxLayout* upper = makeRow(nullptr, {}, 0);
    upper->addWidget(place_, 1);
    upper->addWidget(withRole(previous_, "tiny"));
    upper->addWidget(withRole(following_, "tiny"));
    QHBoxLayout* lower = makeRow(nullptr, {}, 4);
    lower->addWidget(title_, 1);
    lower->addWidget(cuda_);
    lower->addWidget(opencl_);
    QFrame* header = makeFrame("headline");
    QVBoxLayout* column = makeColumn(header, {16, 6, 12, 8});
    column->addLayout(upper);
    column->addLayout(lower);

    const auto move = [this](int by) {
        if (course_->session()) {
            course_->goTo(course_->session()->place + static_cast<std::size_t>(by));
        }
    };
    connect(previous_, &QToolButton::clicked, this, [move] { move(-1); });
    connect(following_, &QToolButton::clicked, this, [move] { move(1); });
    connect(cuda_, &QToolButton::clicked, this, [this] { course_->switchTo(Language::cuda); });
    connect(opencl_, &QToolButton::clicked, this, [this] { course_->switchTo(Language::opencl); });
    return header;
}

QWidget* LessonPanel::makeFooter() {
    tally_ = makeElidedLabel({}, "remark");
    tally_->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    QHBoxLayout* heading = makeRow(nullptr, {16, 0, 12, 0});
    heading->addWidget(makeLabel(Tr::tr("GOALS"), "heading"));
    heading->addWidget(tally_, 1);

    QPushButton* check = makeCommand(Tr::tr("Check"), themedIcon("correct", Tone::onAccent),
                                     Tr::tr("Run, and judge the goals (Ctrl+Return)"), "primary");
    hint_ = makeButton(Tr::tr("Hint"));
    hint_->setObjectName("Hint");
    solution_ = makeButton(Tr::tr("Solution"));
    solution_->setToolTip(Tr::tr("Opens the solution. Your own work is kept."));
    reset_ = makeButton(Tr::tr("Reset"));
    reset_->setToolTip(Tr::tr("Brings back the starter. It can be undone."));
    next_ = makeCommand(Tr::tr("Next lesson"), themedIcon("right", Tone::onAccent), {}, "primary");
    QHBoxLayout* commands = makeRow(nullptr, {16, 2, 12, 0}, 6);
    commands->addWidget(check);
    commands->addStretch(1);
    for (QPushButton* button : {hint_, solution_, reset_}) {
        commands->addWidget(button);
    }
    QHBoxLayout* onward = makeRow(nullptr, {16, 0, 12, 0});
    onward->addWidget(next_);

    QFrame* footer = makeFrame("strip");
    QVBoxLayout* column = makeColumn(footer, {0, 9, 0, 10}, 7);
    column->addLayout(heading);
    column->addWidget(goals_);
    column->addLayout(onward);
    column->addLayout(commands);

    connect(check, &QPushButton::clicked, course_, &Course::check);
    connect(hint_, &QPushButton::clicked, course_, &Course::revealHint);
    connect(solution_, &QPushButton::clicked, this, [this] { course_->showSolution(true); });
    connect(reset_, &QPushButton::clicked, course_, &Course::reset);
    connect(next_, &QPushButton::clicked, following_, &QToolButton::click);
    return footer;
}

void LessonPanel::resizeEvent(QResizeEvent* event) {
    QFrame::resizeEvent(event);
    goals_->setMostHeight(height() * 2 / 5);
}

void LessonPanel::showSession() {
    const std::optional<Course::Session>& session = course_->session();
    setVisible(session.has_value());
    if (!session) {
        return;
    }
    const bool alone = session->series.size() == 1;
    place_->setText(alone ? Tr::tr("LESSON")
                          : Tr::tr("LESSON %1 OF %2").arg(session->place + 1).arg(session->series.size()));
    title_->setText(toQt(session->lesson.title));
    previous_->setEnabled(session->place > 0);
    following_->setEnabled(session->place + 1 < session->series.size());
    cuda_->setVisible(session->lesson.find(Language::cuda) != nullptr);
    opencl_->setVisible(session->lesson.find(Language::opencl) != nullptr);
    (session->work.language == Language::cuda ? cuda_ : opencl_)->setChecked(true);
    solutionNote_->setVisible(session->work.solution);
    solution_->setVisible(!session->lesson.edition(session->work.language).solution.empty());
    solution_->setEnabled(!session->work.solution);
    reset_->setEnabled(!session->work.solution);
    showText();
}

void LessonPanel::showText() {
    const std::optional<Course::Session>& session = course_->session();
    if (!session) {
        return;
    }
    // The reader keeps their place when only the language or the theme changes.
    const QString folder = toQt(session->lesson.folder.string());
    if (std::exchange(lessonShown_, folder) != folder) {
        followsEnd_ = false;
        reader_->verticalScrollBar()->setValue(0);
    }
    clearLayout(text_);
    addLessonText(text_, toQt(in_language(session->lesson.text, session->work.language)),
                  QByteArray::fromStdString(session->lesson.diagram));
    for (std::size_t index = 0; index < std::min(session->progress.hints, session->lesson.hints.size()); ++index) {
        addHint(index);
    }
}

void LessonPanel::addHint(std::size_t index) {
    const Course::Session& session = *course_->session();
    QFrame* card = makeFrame("segments");
    QVBoxLayout* column = makeColumn(card, {10, 7, 10, 8}, 3);
    column->addWidget(makeLabel(Tr::tr("HINT %1 OF %2").arg(index + 1).arg(session.lesson.hints.size()), "heading"));
    column->addWidget(makeProse(toQt(in_language(session.lesson.hints[index], session.work.language))));
    text_->addWidget(card);
}

void LessonPanel::showGrade() {
    const std::optional<Course::Session>& session = course_->session();
    if (!session) {
        return;
    }
    const std::optional<Grade>& judged = course_->grade();
    const Score score = judged ? judged->score() : Score();
    const bool last = session->place + 1 == session->series.size();
    const QString before = toQt(session->progress.in_words());
    tally_->setText(course_->checking() ? Tr::tr("Checking…")
                    : course_->stale()  ? Tr::tr("Edited since the check")
                    : score.passed()   ? (last && !session->work.solution ? Tr::tr("All met. That was the last lesson.")
                                                                          : Tr::tr("All met"))
                    : judged           ? Tr::tr("%1 of %2 met").arg(score.met).arg(score.goals)
                    : before.isEmpty() ? Tr::tr("Not checked yet")
                                       : Tr::tr("So far: %1").arg(before));
    next_->setVisible(score.passed() && !last && !session->work.solution);
    hint_->setVisible(!session->lesson.hints.empty());
    hint_->setEnabled(session->progress.hints < session->lesson.hints.size());
}

} // namespace lathe::ui
