// The strip under the editor that offers to supply a define or a header that the compiler missed.
#pragma once

#include <QFrame>

#include <filesystem>

class QLabel;
class QLineEdit;
class QPushButton;

namespace lathe::ui {

class Workspace;

class FixBar : public QFrame {
    Q_OBJECT
public:
    explicit FixBar(Workspace& workspace);

    /// Adds -I to the options of the steps that have a source.
    void addIncludeFolder(const std::filesystem::path& folder);

private:
    void refresh();
    void accept();

    Workspace& workspace_;
    std::string missingName_;
    QLabel* message_;
    QLineEdit* value_;
    QPushButton* button_;
};

} // namespace lathe::ui
