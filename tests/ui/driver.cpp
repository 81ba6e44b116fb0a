#include "driver.hpp"

#include <lathe/base/directories.hpp>
#include <lathe/ui/bench/bench_page.hpp>
#include <lathe/ui/editor/editor_tabs.hpp>
#include <lathe/ui/report/report_page.hpp>
#include <lathe/ui/state/strings.hpp>
#include <lathe/ui/state/tuning.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>
#include <lathe/ui/timeline/timeline_page.hpp>

#include <QAbstractButton>
#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QTabWidget>

namespace lathe::test {

Driver::Driver(const std::filesystem::path& file, bool testModels) : window_(file) {
    for (auto* model : testModels ? window_.findChildren<QAbstractItemModel*>() : QList<QAbstractItemModel*>()) {
        testers_.push_back(std::make_unique<QAbstractItemModelTester>(model));
    }
    window_.resize(1366, 768);
    window_.show();
    window_.activateWindow();
    waitFor([this] { return window_.isActiveWindow(); }, "the window to be active");
}

ui::CodeEditor& Driver::editor() {
    waitFor([this] { return window_.bench().editors().current() != nullptr; }, "an editor");
    return *window_.bench().editors().current();
}

ui::TensorView& Driver::tensors() {
    return *window_.findChild<ui::TensorView*>();
}

QString Driver::experimentText() {
    return ui::toQt(document().experimentFile().text);
}

QWidget* Driver::findWidget(const QMetaObject& type, const QString& name) {
    for (QWidget* widget : window_.findChildren<QWidget*>(name)) {
        if (type.cast(widget) != nullptr && (!widget->isHidden() || !widget->parentWidget()->isVisible() ||
                                             name.isEmpty() || widget->parentWidget()->inherits("QStackedWidget"))) {
            return widget;
        }
    }
    throw std::runtime_error(std::string("no ") + type.className() + " named " + name.toStdString());
}

bool Driver::says(const QString& text) {
    const auto labels = window_.findChildren<QLabel*>();
    return std::any_of(labels.begin(), labels.end(),
                       [&](const QLabel* label) { return label->isVisible() && label->text().contains(text); });
}

void Driver::waitToSay(const QString& text) {
    waitFor([&] { return says(text); }, qPrintable(text));
}

void Driver::waitFor(const std::function<bool()>& condition, const char* what) {
    constexpr int patience = 120'000;
    if (!QTest::qWaitFor(condition, patience)) {
        throw std::runtime_error(std::string("gave up waiting for ") + what);
    }
}

void Driver::settle() {
    waitFor(
        [this] {
            return workspace().idle() && window_.tuning().idle() && window_.timeline().idle() && tensors().idle() &&
                   window_.report().draft().idle();
        },
        "the window to settle");
}

void Driver::press(const QString& keys) {
    const QKeyCombination key = QKeySequence(keys)[0];
    QWidget* target = QApplication::activePopupWidget();
    target = target != nullptr ? target : window_.focusWidget();
    QTest::keyClick(target != nullptr ? target : &window_, key.key(), key.keyboardModifiers());
}

void Driver::click(const QString& name) {
    QAbstractButton* found = nullptr;
    waitFor(
        [&] {
            for (auto* button : window_.findChildren<QAbstractButton*>()) {
                if (button->isVisible() && button->isEnabled() &&
                    (button->objectName() == name || button->text().trimmed() == name)) {
                    found = button;
                    return true;
                }
            }
            return false;
        },
        qPrintable("the button " + name));
    QTest::mouseClick(found, Qt::LeftButton);
}

void Driver::openTab(QWidget& page) {
    qobject_cast<QTabWidget*>(page.parentWidget()->parentWidget())->setCurrentWidget(&page);
    settle();
}

void Driver::choose(const QString& picker, const QString& text) {
    auto& box = find<QComboBox>(picker);
    waitFor([&] { return box.findText(text, Qt::MatchContains) >= 0; }, qPrintable("the entry " + text));
    box.setCurrentIndex(box.findText(text, Qt::MatchContains));
    const QString chosen = box.currentText();
    emit box.activated(box.currentIndex());
    emit box.textActivated(chosen);
}

void Driver::fill(const QString& field, const QString& text) {
    auto& line = find<QWidget>(field);
    line.setFocus();
    QTest::keyClick(&line, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClick(&line, Qt::Key_Delete);
    QTest::keyClicks(&line, text);
    QTest::keyClick(&line, Qt::Key_Return);
}

void Driver::edit(const QString& from, const QString& to) {
    editor().setFocus();
    if (!editor().findFirst(from, false, true, false, false, true, 0, 0)) {
        throw std::runtime_error("the editor has no " + from.toStdString());
    }
    editor().replace(to);
}

void Driver::pasteIntoBlank(const QString& kernel) {
    press("Ctrl+N");
    click("Blank kernel");
    waitFor([this] { return document().manuscript().untitled() && editor().length() == 0; }, "a blank experiment");
    QApplication::clipboard()->setText(kernel);
    press("Ctrl+V");
}

const Run& Driver::run() {
    const ui::SharedRecord before = workspace().shown();
    press("Ctrl+R");
    waitFor([&] { return workspace().shown() != before; }, "a run");
    settle();
    return workspace().shown()->run;
}

void forgetUser() {
    std::filesystem::remove_all(data_directory());
    QSettings(QSettings::IniFormat, QSettings::UserScope, "lathe", "window").clear();
}

} // namespace lathe::test
