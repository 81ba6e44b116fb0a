// The Report mode: what goes into the report on the left, and its pages on the right.
#pragma once

#include "report_draft.hpp"

#include <QWidget>

class QLabel;
class QPushButton;
class QTreeWidget;

namespace lathe::ui {

class PagesView;

class ReportPage : public QWidget {
    Q_OBJECT
public:
    ReportPage(Workspace& workspace, Tuning& tuning);

    [[nodiscard]] ReportDraft& draft() { return draft_; }
    void offerExports();

protected:
    void showEvent(QShowEvent* event) override;
    void hideEvent(QHideEvent* event) override;

private:
    [[nodiscard]] QWidget* makeChoices();
    [[nodiscard]] QLayout* makeSections();
    [[nodiscard]] QWidget* makePreview();
    void change(const std::function<void(Material&)>& edit);
    void showOffers();
    void showPages();
    void askForFiles();
    void askToExport(const FormatInfo& info);

    Workspace& workspace_;
    ReportDraft draft_;
    QTreeWidget* offers_;
    PagesView* view_;
    QLabel* count_;
    QPushButton* export_;
};

} // namespace lathe::ui
