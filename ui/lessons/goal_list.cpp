#include "goal_list.hpp"

#include "../look/controls.hpp"
#include "../look/icons.hpp"
#include "../state/strings.hpp"
#include "course.hpp"
#include "prose.hpp"

#include <QEvent>
#include <QPushButton>

namespace lathe::ui {
using namespace lessons;
namespace {

QLabel* makeWrapped(const QString& text, const char* role) {
    QLabel* words = makeLabel(text, role);
    words->setWordWrap(true);
    words->setMinimumWidth(1);
    return words;
}

} // namespace

GoalList::GoalList(const Course& course, std::function<void(int)> goToLine)
    : course_(course), goToLine_(std::move(goToLine)) {
    setWidget(makeFrame("panel"));
    setWidgetResizable(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setAccessibleName(Tr::tr("Goals"));
    rows_ = makeColumn(widget(), {16, 0, 12, 0}, 5);
    connect(&course, &Course::gradeChanged, this, &GoalList::refresh);
    connect(&course, &Course::sessionChanged, this, [this] { shown_.clear(); });
    connect(&Theme::instance(), &Theme::changed, this, [this] {
        shown_.clear();
        refresh();
    });
}

void GoalList::setMostHeight(int pixels) {
    most_ = pixels;
    fit();
}

bool GoalList::eventFilter(QObject* watched, QEvent* event) {
    if (watched == widget() && event->type() == QEvent::LayoutRequest) {
        fit();
    }
    return QScrollArea::eventFilter(watched, event);
}

void GoalList::fit() {
    setFixedHeight(std::clamp(widget()->heightForWidth(width()), 0, most_));
}

void GoalList::refresh() {
    if (!course_.session()) {
        return;
    }
    const std::optional<Grade>& judged = course_.grade();
    QString state = course_.stale() || course_.checking() ? "old" : "new";
    for (const GoalResult& result : judged ? judged->goals : std::vector<GoalResult>()) {
        state += QString("\n%1 %2 ").arg(toQt(to_string(result.outcome))).arg(result.line) + toQt(result.message);
    }
    if (std::exchange(shown_, state) == state) {
        return;
    }
    clearLayout(rows_);
    for (std::size_t index = 0; index < course_.session()->lesson.goals.size(); ++index) {
        addGoal(index, judged && judged->first_missed() == &judged->goals[index] && judged->status == Status::wrong);
    }
}

void GoalList::addGoal(std::size_t index, bool explained) {
    const Goal& goal = course_.session()->lesson.goals[index];
    const Language language = course_.session()->work.language;
    const GoalResult result = course_.grade() ? course_.grade()->goals[index] : GoalResult();
    const bool met = result.outcome == Outcome::met;
    const bool missed = result.outcome == Outcome::missed;
    const bool old = course_.stale() || course_.checking();
    const QString title = toQt(in_language(goal.title, language));

    QLabel* mark = makeLabel();
    mark->setObjectName(Tr::tr("Goal %1").arg(index + 1));
    mark->setAccessibleName(title + ": " + toQt(to_string(result.outcome)));
    const Tone tone = old || !(met || missed) ? Tone::muted : met ? Tone::good : Tone::bad;
    mark->setPixmap(themedIcon(met      ? "correct"
                               : missed ? "wrong"
                                        : "goal",
                               tone)
                        .pixmap(QSize(scaled(16), scaled(16)), devicePixelRatio()));

    QVBoxLayout* words = makeColumn(nullptr, {}, 2);
    QHBoxLayout* heading = makeRow();
    QLabel* name = makeWrapped(title, missed || met || !course_.grade() ? "" : "muted");
    name->setToolTip(missed || met ? QString() : plainToolTip(toSentence(result.message)));
    heading->addWidget(name, 1);
    words->addLayout(heading);
    if (result.line > 0) {
        QPushButton* place = makeButton(Tr::tr("Line %1").arg(result.line), "field");
        connect(place, &QPushButton::clicked, this, [this, line = result.line] { goToLine_(line); });
        heading->addWidget(place, 0, Qt::AlignTop);
    }
    if ((met || missed) && !result.message.empty()) {
        QLabel* found = makeWrapped(toSentence(result.message), "remark");
        found->setTextInteractionFlags(Qt::TextSelectableByMouse);
        words->addWidget(found);
    }
    if (explained && !goal.advice.empty()) {
        words->addWidget(makeProse(toQt(in_language(goal.advice, language)), 12));
    }
    QHBoxLayout* row = makeRow();
    row->addWidget(mark, 0, Qt::AlignTop);
    row->addLayout(words, 1);
    rows_->addLayout(row);
}

} // namespace lathe::ui
