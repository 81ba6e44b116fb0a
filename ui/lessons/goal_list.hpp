// A lesson's goals, each with what the last check found. It is as tall as they need, up to a limit.
#pragma once

#include <QScrollArea>

#include <functional>

class QVBoxLayout;

namespace lathe::ui {

class Course;

class GoalList : public QScrollArea {
public:
    GoalList(const Course& course, std::function<void(int)> goToLine);

    void setMostHeight(int pixels);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    void refresh();
    void addGoal(std::size_t index, bool explained);
    void fit();

    const Course& course_;
    std::function<void(int)> goToLine_;
    QVBoxLayout* rows_;
    int most_ = 0;
    QString shown_; ///< Tells whether the rows would change.
};

} // namespace lathe::ui
