// Runs the inspector off the interface thread, and holds what it found.
#pragma once

#include "../state/activity.hpp"
#include "../state/lane.hpp"

#include <lathe/inspection/inspection.hpp>

namespace lathe {
struct Inspection;
struct RunRequest;
} // namespace lathe

namespace lathe::ui {

class Workspace;

class Inspections : public Activity {
    Q_OBJECT
public:
    Inspections(Workspace& workspace, QObject* parent);
    ~Inspections() override;

    /// Inspects the experiment as it stands, and traces the first block of each launch.
    void start();
    void stop() override;
    void chooseLaunch(std::size_t index);
    /// These two look again at the chosen launch, with the source as it was when it was inspected.
    void traceBlock(std::uint64_t group);
    void watch(const ElementName& element);

    [[nodiscard]] const std::vector<LaunchInspection>& launches() const { return launches_; }
    [[nodiscard]] std::size_t chosen() const { return chosen_; }
    /// Null when there is none, like trace().
    [[nodiscard]] const LaunchInspection* launch() const;
    [[nodiscard]] const BlockTrace* trace() const;
    /// Why the last inspection did not reach its end.
    [[nodiscard]] const QString& failure() const { return failure_; }
    /// Whether the experiment has changed since.
    [[nodiscard]] bool stale() const { return stale_; }
    [[nodiscard]] bool idle() const { return lane_.idle(); }
    [[nodiscard]] QString doing() const override { return doing_; }

signals:
    void started();
    /// The findings, their staleness or the chosen launch.
    void changed();
    void traced();
    void watched();
    /// A second look failed.
    void refused(const QString& cause);

private:
    void look(const InspectionFocus& focus, const std::function<void(Inspection&)>& done);
    void lookAgain(InspectionFocus focus, const std::function<void(LaunchInspection&)>& done);
    void take(Inspection& inspection);
    void forget();
    void outdate();
    void setDoing(const QString& text);

    Workspace& workspace_;
    std::shared_ptr<const RunRequest> request_;
    std::vector<LaunchInspection> launches_;
    std::size_t chosen_ = 0;
    QString failure_;
    QString doing_;
    bool stale_ = false;
    Lane lane_;
};

} // namespace lathe::ui
