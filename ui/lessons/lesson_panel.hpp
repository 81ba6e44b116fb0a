// The column that a lesson adds to Bench: its text and hints above, its goals and commands below.
#pragma once

#include <QFrame>

class QLabel;
class QLayout;
class QPushButton;
class QScrollArea;
class QToolButton;
class QVBoxLayout;

namespace lathe::ui {

class Course;
class EditorTabs;
class GoalList;
class Workspace;

class LessonPanel : public QFrame {
public:
    LessonPanel(Workspace& workspace, EditorTabs& editors);

    [[nodiscard]] Course& course() const { return *course_; }

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] QWidget* makeHeader();
    [[nodiscard]] QWidget* makeFooter();
    void showSession();
    void showText();
    void addHint(std::size_t index);
    void showGrade();

    Course* course_;
    GoalList* goals_;
    QScrollArea* reader_;
    QVBoxLayout* text_ = nullptr;
    QLabel* place_ = nullptr;
    QLabel* title_ = nullptr;
    QLabel* tally_ = nullptr;
    QWidget* solutionNote_ = nullptr;
    QToolButton* previous_ = nullptr;
    QToolButton* following_ = nullptr;
    QToolButton* cuda_ = nullptr;
    QToolButton* opencl_ = nullptr;
    QPushButton* hint_ = nullptr;
    QPushButton* solution_ = nullptr;
    QPushButton* reset_ = nullptr;
    QPushButton* next_ = nullptr;
    QString lessonShown_;
    bool followsEnd_ = false; ///< Whether the text scrolls to a hint that is being laid out.
};

} // namespace lathe::ui
