// What the user does to the open experiment's steps, and which of them is selected.
#pragma once

#include <QObject>

#include <filesystem>
#include <functional>
#include <optional>

namespace lathe {
struct Feed;
struct OpInfo;
} // namespace lathe

namespace lathe::ui {

class Workspace;

class Steps : public QObject {
    Q_OBJECT
public:
    explicit Steps(Workspace& workspace);

    [[nodiscard]] std::optional<std::size_t> selected() const { return selected_; }
    /// Stays when the selection is dropped.
    [[nodiscard]] std::size_t lastSelected() const { return lastSelected_; }
    void select(std::optional<std::size_t> step);

    /// Opens a new experiment that runs the op on its example and checks it.
    void openOp(const OpInfo& op);
    /// A new step comes last, and reads what the one before it writes.
    void addOp(const OpInfo& op);
    /// Adds a source for the chosen device, with a kernel to start from.
    void addKernel();
    /// Its arguments are guessed.
    void addKernelFile(const std::filesystem::path& file);
    void remove(std::size_t step);
    void moveDown(std::size_t step);
    /// Replaces an op by the kernels that it launches on its device, and opens their source.
    void editCopy(std::size_t step);
    /// Makes the edited copy its op's implementation on the step's device, if it passes the op's conformance cases.
    void adoptCopy(std::size_t step);

signals:
    void selectionChanged();
    /// Asks the window to let the user choose a step to add.
    void choiceWanted();
    void tensorWanted(const std::string& name);
    void sourceWanted(const std::string& file);

private:
    /// Calls `add` with the last step's output, once its shape is known if that is needed.
    void withFeed(bool needsShape, const std::function<void(const Feed&)>& add);
    [[nodiscard]] Feed feed() const;
    /// False, with a notice, while the experiment's text has a mistake: then the steps on show are not the text's.
    [[nodiscard]] bool editable();
    void selectLast();

    Workspace& workspace_;
    std::optional<std::size_t> selected_;
    std::size_t lastSelected_ = 0;
    std::function<void(const Feed&)> waiting_; ///< For the run that will tell the shape.
};

} // namespace lathe::ui
