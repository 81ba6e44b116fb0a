// The toolbar: which experiment, on which device, in which variant, and the buttons that run it.
#pragma once

#include <QFrame>

class QComboBox;
class QLabel;
class QMenu;
class QProgressBar;
class QPushButton;

namespace lathe::ui {

class Activity;
class Tuning;
class Workspace;

class RunBar : public QFrame {
    Q_OBJECT
public:
    RunBar(Workspace& workspace, Tuning& tuning);

    void addButton(QAction& action, const QString& icon);
    void follow(Activity& activity);
    /// Adds a submenu for each picker.
    void addChoicesTo(QMenu& menu);

signals:
    void galleryRequested();
    void commandsRequested();
    void stopRequested();

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    /// Leaves only the icons of as many buttons as it takes to fit the window.
    void fit();
    void letShrink(QPushButton* button);
    void showSetup();
    void showActivity();

    Workspace& workspace_;
    Tuning& tuning_;
    QPushButton* experiment_;
    QComboBox* devices_;
    QComboBox* variants_;
    QPushButton* stop_;
    QLabel* activity_;
    QProgressBar* progress_;
    std::vector<Activity*> activities_;
    std::vector<QPushButton*> shrinkable_; ///< The first loses its text first.
};

} // namespace lathe::ui
