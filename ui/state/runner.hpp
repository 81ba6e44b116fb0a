// The window's way to the worker: lists devices, compiles and runs, all off the interface thread.
#pragma once

#include "lane.hpp"
#include "notice.hpp"
#include "record.hpp"

namespace lathe {
class Engine;
class PeakStore;
struct CompileRequest;
struct Control;
struct OpCatalog;
struct OpInfo;
struct Project;
} // namespace lathe

namespace lathe::ui {

/// One worker serves everything in turn, so a compile never disturbs the timing of a run.
class Runner : public QObject {
    Q_OBJECT
public:
    Runner();
    ~Runner() override;

    void listDevices();
    /// These two load large libraries, so they are asked for only when a view needs them.
    void listOps(); ///< Asks once, or again after a failure.
    void listArchitectures();

    /// Each replaces an earlier request of its kind.
    void compile(const CompileRequest& request, const std::function<void(const Run&)>& done);
    /// Gives the project with an op step replaced by its kernels.
    void copyKernels(const CompileRequest& request, std::size_t step, const std::function<void(const Project&)>& done);
    /// Runs and stores the experiment once for each of `choices`.
    void run(const Project& project, const std::vector<Choices>& choices, double timeoutSeconds, Profiling profiling,
             const std::function<void(const SharedRecord&)>& done);
    /// Measures and keeps the peaks of these devices, one after the other.
    void measurePeaks(const std::vector<Hardware>& devices);
    /// For a job: sends a reply before it ends.
    using Tell = std::function<void(Lane::Reply)>;
    /// Does a job that wants the devices to itself, in place of any other such job. An Error becomes a notice.
    void occupy(const QString& occupation, const std::function<Lane::Reply(const Control&, const Tell&)>& job);
    /// Ends any compile, run or measurement, which then gives no answer.
    void stop();

    [[nodiscard]] const HardwareList& hardware() const { return hardware_; }
    [[nodiscard]] bool hardwareComplete() const { return hardwareComplete_; }
    /// Null until opsListed().
    [[nodiscard]] const std::shared_ptr<const OpCatalog>& catalog() const { return catalog_; }
    /// Null for an op that the catalog lacks.
    [[nodiscard]] const OpInfo* op(const std::string& name) const;
    /// Holds nothing until the first peaksChanged().
    [[nodiscard]] const PeakStore& peaks() const { return *peaks_; }
    /// Whether a job of occupy() is under way, and what it is.
    [[nodiscard]] bool measuring() const { return measuring_; }
    [[nodiscard]] const QString& occupation() const { return occupation_; }
    [[nodiscard]] bool running() const { return running_; }
    [[nodiscard]] bool compiling() const { return compiling_; }
    [[nodiscard]] bool idle() const { return lane_.idle(); }

signals:
    void hardwareChanged();
    void opsListed();
    void architecturesListed(const std::vector<std::string>& names);
    void peaksChanged();
    /// Whatever else uses a device should stop.
    void aboutToMeasure();
    void busyChanged();
    /// `fraction` is negative when it is unknown.
    void progressed(const QString& text, double fraction);
    void noticed(const lathe::ui::Notice& notice);

private:
    [[nodiscard]] Control control(const std::stop_token& stop, const QString& prefix = {});
    [[nodiscard]] SharedRecord keep(Run run, const Control& following);
    void useStore(const std::function<void(RunStore&)>& use);
    void sharePeaks();
    void setBusy(bool running, bool compiling);

    HardwareList hardware_;
    bool hardwareComplete_ = false;
    std::shared_ptr<const OpCatalog> catalog_;
    bool opsAsked_ = false;
    bool running_ = false;
    bool compiling_ = false;
    bool measuring_ = false;
    QString occupation_;
    std::shared_ptr<const PeakStore> peaks_;
    // Only the lane uses these three.
    std::unique_ptr<PeakStore> peakStore_;
    std::unique_ptr<Engine> engine_;
    std::optional<RunStore> store_;
    Lane lane_;
};

} // namespace lathe::ui
