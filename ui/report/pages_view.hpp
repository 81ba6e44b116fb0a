// Shows a report's pages one under the other, as they will be printed.
#pragma once

#include "page.hpp"

#include <QAbstractScrollArea>

namespace lathe::ui {

class PagesView : public QAbstractScrollArea {
public:
    PagesView();

    /// With no pages, it shows `whenEmpty`.
    void setPages(std::shared_ptr<const Pages> pages, const QString& whenEmpty = {});
    [[nodiscard]] const std::shared_ptr<const Pages>& pages() const { return pages_; }

protected:
    void paintEvent(QPaintEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    [[nodiscard]] double zoom() const;
    /// From one page's top to the next one's.
    [[nodiscard]] double pitch() const;
    void fitScrollBar();

    std::shared_ptr<const Pages> pages_;
    QString whenEmpty_;
};

} // namespace lathe::ui
