// The state that every mode shows: the open experiment, the user's choices, the last compile and the selected run.
#pragma once

#include "document.hpp"
#include "fitter.hpp"
#include "history.hpp"
#include "outline.hpp"
#include "runner.hpp"
#include "tensor_source.hpp"

namespace lathe::ui {

class Workspace : public QObject {
    Q_OBJECT
public:
    static constexpr int defaultTimeout = 10; ///< Seconds for one launch.

    Workspace();

    [[nodiscard]] Document& document() { return document_; }
    [[nodiscard]] Runner& runner() { return runner_; }
    [[nodiscard]] History& history() { return history_; }

    /// The experiment as it last parsed.
    [[nodiscard]] const Experiment& experiment() const { return experiment_; }
    /// Whether that is the text as it stands.
    [[nodiscard]] bool parsed() const { return parsed_; }
    [[nodiscard]] const Outline& outline() const { return outline_; }
    [[nodiscard]] QString title() const;
    /// Changes the experiment's text. An Error from `change` becomes a notice, changes nothing, and gives false.
    bool editExperiment(const std::function<std::string(const std::string&)>& change);

    /// Writes a file that the next edit will name: off the interface thread, but before any compile or run.
    void writeFirst(const std::function<void()>& write);

    [[nodiscard]] const Choices& choices() const { return choices_; }
    /// The same, with the device named even where the user has chosen none.
    [[nodiscard]] Choices resolvedChoices() const;
    /// The user's choice, or else the default for this experiment.
    [[nodiscard]] std::optional<Hardware> device() const;
    /// A step's keys for the chosen device and variant.
    [[nodiscard]] StepKeys keysOf(std::size_t step) const;
    /// The first source that the chosen device will run; empty when there is none.
    [[nodiscard]] std::string activeSource() const;
    void chooseDevice(const std::string& id);
    void chooseVariant(const std::string& name);
    /// An empty expression goes back to the file's value.
    void chooseValue(const std::string& name, const std::string& expression);
    void chooseKernel(std::size_t step, const std::string& name);
    [[nodiscard]] double timeout() const { return timeoutSeconds_; }
    void setTimeout(double seconds) { timeoutSeconds_ = seconds; }
    /// While `wanted`, each compile also gives assembly: for `architecture`, or for the device when that is empty.
    void wantAssembly(bool wanted, const std::string& architecture);

    void compile();
    void run() { request(Pending::run); }
    void runOnAllDevices() { request(Pending::runOnAll); }
    /// A run that also records every device's work and its counters.
    void profile() { request(Pending::profile); }
    void stop();

    /// Null before the first.
    [[nodiscard]] const std::shared_ptr<const Run>& compiled() const { return compiled_; }
    [[nodiscard]] const SharedRecord& shown() const { return shown_; }
    /// Whether the experiment has changed, or is being run again, since shown() was.
    [[nodiscard]] bool stale() const { return stale_; }
    /// Of the experiment file, of the latest compile or run, and the inspector's.
    [[nodiscard]] std::vector<Diagnostic> diagnostics() const;
    void setInspectorDiagnostics(std::vector<Diagnostic> found);
    /// Whether nothing is under way or about to start.
    [[nodiscard]] bool idle() const;

signals:
    /// The experiment, its outline or the choices changed.
    void setupChanged();
    /// Tensors have new initial values.
    void previewChanged();
    void compiledChanged();
    void diagnosticsChanged();
    void shownChanged();
    void staleChanged();
    /// Asks views to hand over what the user is still typing.
    void typingWanted();
    /// A file was dropped on a tensor, or a table was pasted there.
    void valuesOffered(const std::string& tensor, const lathe::ui::TensorSource& source);
    void aboutToRun();
    /// A benchmark, a tuning or a measurement of a device begins, and wants the cores to itself.
    void aboutToTime();
    void noticed(const lathe::ui::Notice& notice);

private:
    enum class Pending : std::uint8_t { nothing, compile, run, runOnAll, profile };

    void onOpened();
    void onEdited(const std::string& name);
    void onChoice();
    void onRan(const SharedRecord& record, std::uint64_t revision, bool mayRetry);
    void parse();
    void nameUntitledSource();
    void request(Pending what);
    void refreshOutline();
    void startPending();
    void startCompile();
    void startRun(Pending what, bool mayRetry);
    [[nodiscard]] bool fitTo(const Run& result);
    void show(SharedRecord record, bool isStale);
    void setStale(bool isStale);

    Document document_;
    Runner runner_;
    History history_;
    Fitter fitter_;

    Experiment experiment_;
    bool parsed_ = false;
    Outline outline_;
    Choices choices_;
    double timeoutSeconds_ = defaultTimeout;
    bool assembly_ = false;
    std::string architecture_;

    std::uint64_t revision_ = 0; ///< Counts edits and choices, so that a result knows whether it is still current.
    std::uint64_t compiledRevision_ = 0;
    std::uint64_t ranRevision_ = 0; ///< Of the run under way, or else of the last.
    bool outlineCurrent_ = false;
    bool previewCurrent_ = false;
    bool touched_ = false; ///< Whether the user has edited, compiled or run it since it was opened.
    Pending pending_ = Pending::nothing;
    QTimer typingPause_;

    std::shared_ptr<const Run> compiled_;
    std::vector<Diagnostic> diagnostics_;
    std::vector<Diagnostic> inspectorDiagnostics_;
    SharedRecord shown_;
    bool stale_ = false;
    Lane outliner_;
};

} // namespace lathe::ui
