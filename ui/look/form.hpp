// Shows rows of fields. It keeps its widgets while only values change, so that the focus stays where it is.
#pragma once

#include "form_row.hpp"

#include <QScrollArea>
#include <QTimer>

class QGridLayout;
class QLabel;

namespace lathe::ui {

class Form : public QScrollArea {
    Q_OBJECT
public:
    enum class Headings : std::uint8_t { beside, above };

    Form(Headings headings, QString whenEmpty);

    void setRows(const std::vector<FormRow>& given);
    /// Hands over what the user is still typing.
    void commitTyping();
    /// Scrolls to the field with this id, once it has its place.
    void reveal(const QString& id);

signals:
    /// The height at which nothing would need scrolling.
    void heightWanted(int height);

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;

private:
    [[nodiscard]] bool narrow() const;
    void rebuild(const std::vector<FormRow>& rows);
    [[nodiscard]] QWidget* makeControl(const FormField& field, std::size_t index);
    void commit(std::size_t index, const QString& value);

    Headings headings_;
    QString whenEmpty_;
    QGridLayout* grid_;
    QRect group_;       ///< In cells of the grid.
    QTimer measuring_;  ///< New widgets have their size only once the event loop has styled and shown them.
    QString structure_; ///< Widgets are remade only when this changes.
    QString revealed_;
    std::vector<FormRow> rows_; ///< As they were given, before any was broken.
    bool broken_ = false;
    std::vector<FormField> fields_;
    std::vector<QWidget*> controls_;
    std::vector<QLabel*> captions_;
};

} // namespace lathe::ui
