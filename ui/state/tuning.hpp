// The Tune mode's state: the open experiment's space, the search over it, and recordings from other tuners.
#pragma once

#include "findings.hpp"
#include "lane.hpp"

#include <lathe/engine/tuner.hpp>
#include <lathe/experiment/tuning_space.hpp>

#include <QTimer>

namespace lathe::ui {

class Workspace;

class Tuning : public QObject {
    Q_OBJECT
public:
    struct Settings {
        tuning::SearchOptions search;
        double seconds = 0;
        bool spread = false; ///< Whether the twins() share the work.
    };
    struct Space {
        std::optional<tuning::SpaceSize> size; ///< Nothing while it is unknown, or there is a problem.
        QString problem;
        std::vector<OfferedParameter> offers;
    };

    explicit Tuning(Workspace& workspace);
    ~Tuning() override;

    /// Counting and loading stored rows cost time and a worker, so they are done only while a view wants them.
    void setWatched(bool watched);
    [[nodiscard]] const Space& space() const { return space_; }
    [[nodiscard]] const Settings& settings() const { return settings_; }
    void setSettings(const Settings& settings);
    /// The ids of the other devices, on any host, that are like the chosen one.
    [[nodiscard]] std::vector<std::string> twins() const;

    /// Goes on from the stored rows, or forgets them if `fresh`. With a recording open, replays the search on that.
    /// Changing or running the experiment stops it, so that nothing else competes for the device.
    void start(bool fresh = false);
    void stop();
    /// Cuts the search short, and holds the final among the rows so far.
    void finish();
    [[nodiscard]] bool running() const { return running_; }
    [[nodiscard]] const TuningProgress& progress() const { return progress_; }
    /// Never null.
    [[nodiscard]] const SharedFindings& findings() const { return findings_; }

    /// Whether the open experiment has every parameter that the findings vary.
    [[nodiscard]] bool fitsExperiment() const;
    /// Runs a row in Bench.
    void runRow(std::size_t row);
    /// Makes a row's values the experiment's defaults.
    void applyRow(std::size_t row);

    /// By its name alone.
    [[nodiscard]] static bool mayOpen(const std::filesystem::path& path);
    /// A T1 problem becomes the open experiment, and a recording is shown in place of its results.
    void openFile(const std::filesystem::path& path);
    /// Null while none is open.
    [[nodiscard]] const SharedFindings& recording() const { return recording_; }
    [[nodiscard]] const QString& recordingName() const { return recordingName_; }
    /// Ends a replay's view.
    void showRecording() { show(recording_); }
    void closeRecording();

    /// Calls `contents` off the interface thread.
    void save(const std::filesystem::path& file, const std::function<std::string()>& contents);
    [[nodiscard]] bool idle() const;

signals:
    /// The space, the settings, the recording or whether it is running.
    void setupChanged();
    void progressed();
    void findingsChanged();
    /// Asks the window to show the Tune mode.
    void wanted();
    /// Asks the window to let the user choose a file.
    void fileWanted();

private:
    [[nodiscard]] TuningRequest request() const;
    void onOpened();
    void onExperimentChanged();
    void follow();
    void survey(const TuningRequest& now);
    void begin(bool fresh);
    [[nodiscard]] TuningControl control();
    void publish();
    void show(const SharedFindings& findings);
    void setRunning(bool running);

    Workspace& workspace_;
    bool watched_ = false;
    Settings settings_;
    std::optional<Settings> imported_; ///< Of a T1 problem that is being opened.
    Space space_;
    std::optional<TuningRequest> followed_; ///< What the space and the findings are of.
    QTimer followPause_;

    bool running_ = false;
    std::optional<bool> pending_; ///< A start, fresh or not, that waits for the workspace.
    bool finishing_ = false;      ///< The search that starts next has no budget, which leaves only its final.
    std::stop_source stop_;
    TuningProgress progress_;
    TuningResult growing_;
    QTimer publishPause_; ///< Drawing takes time from a CPU that is being timed, so rows are shown in batches.
    SharedFindings findings_;
    SharedFindings recording_;
    QString recordingName_;

    Lane desk_;  ///< Counts, analyses, reads and writes.
    Lane tuner_; ///< Waits for workers.
};

} // namespace lathe::ui
