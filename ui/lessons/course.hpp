// The lesson that the open experiment belongs to, if any: its goals as last judged, its hints, and the ways out of it.
#pragma once

#include "../state/activity.hpp"
#include "../state/lane.hpp"

#include <lathe/lessons/grading.hpp>
#include <lathe/lessons/work.hpp>

namespace lathe::ui {

class Workspace;

class Course : public Activity {
    Q_OBJECT
public:
    struct Session {
        lessons::Lesson lesson;
        lessons::Work work;
        lessons::LessonProgress progress;
        std::vector<std::filesystem::path> series; ///< The lessons beside it, and itself.
        std::size_t place = 0;                     ///< In `series`.
    };

    Course(Workspace& workspace, QObject* parent);
    ~Course() override;

    /// Nothing while an ordinary experiment is open.
    [[nodiscard]] const std::optional<Session>& session() const { return session_; }
    /// Nothing before the first check.
    [[nodiscard]] const std::optional<lessons::Grade>& grade() const { return grade_; }
    /// Whether the source has changed since then.
    [[nodiscard]] bool stale() const { return grade_ && source() != gradedSource_; }
    [[nodiscard]] bool checking() const { return grading_ || awaitsRun_; }
    [[nodiscard]] bool idle() const { return lane_.idle() && !checking(); }
    [[nodiscard]] std::string sourceName() const;

    /// Runs the experiment unless its run is current, and then judges the goals. Every run leads here too.
    void check();
    void revealHint();
    /// Brings back the starter, as an edit that can be undone.
    void reset();
    void switchTo(Language language);
    /// The solution opens as a copy of its own, so that it can be run while the student's work stays as it is.
    void showSolution(bool shown);
    /// To a place in the series.
    void goTo(std::size_t place);

    [[nodiscard]] QString doing() const override;
    void stop() override;

signals:
    void sessionChanged();
    void gradeChanged();
    void hintRevealed();

private:
    [[nodiscard]] std::string source() const;
    void onOpened();
    void onRan();
    void judge();
    void setBusy(bool grading, bool awaitsRun);
    void save();
    void open(const std::function<std::filesystem::path()>& prepare);
    void keepProgress(const std::function<void(lessons::LessonProgress&)>& change);
    void matchSettings(bool sourceLeads);

    Workspace& workspace_;
    std::optional<Session> session_;
    std::optional<lessons::Grade> grade_;
    std::string gradedSource_;
    std::optional<std::string> ranSource_;
    bool grading_ = false;
    bool awaitsRun_ = false;
    bool matching_ = false;
    Lane lane_;
};

} // namespace lathe::ui
