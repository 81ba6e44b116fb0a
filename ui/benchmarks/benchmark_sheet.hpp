// The sheet on which a benchmark is put together: what to measure, over which values, variants and devices.
#pragma once

#include "../shell/sheet.hpp"

#include <map>

class QComboBox;
class QGridLayout;
class QLabel;
class QLineEdit;
class QPushButton;
class QToolButton;

namespace lathe {
struct Sweep;
}

namespace lathe::ui {

class Benchmarks;
class Workspace;

class BenchmarkSheet : public Sheet {
public:
    BenchmarkSheet(QWidget* window, Workspace& workspace, Benchmarks& benchmarks);

    /// Presents it for the experiment as it stands.
    void offer();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    void layOut();
    void addValues();
    void addChoices();
    QToolButton* addToggle(const QString& heading, const QString& text, const QString& key, bool usually);
    void addRow(const QString& heading, QWidget* name, QWidget* field);
    void count();
    [[nodiscard]] std::string suite() const;
    [[nodiscard]] Sweep sweep() const;

    Workspace& workspace_;
    Benchmarks& benchmarks_;
    QComboBox* subject_;
    QLabel* about_;
    QGridLayout* rows_;
    QLabel* count_;
    QPushButton* start_;
    int row_ = 0;
    QString heading_;
    std::map<std::string, QLineEdit*> values_;
    std::vector<std::pair<std::string, QToolButton*>> variants_;
    std::vector<std::pair<std::string, QToolButton*>> devices_;
    // What the user has entered stays until another experiment is opened.
    std::map<std::string, QString> typed_;
    std::map<QString, bool> toggled_;
};

} // namespace lathe::ui
