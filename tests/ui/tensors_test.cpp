// Tensors in the window: files that are opened or dropped, pasted tables, edited inputs, and runs side by side.
#include "driver.hpp"
#include "suites.hpp"

#include <lathe/base/files.hpp>
#include <lathe/ui/state/strings.hpp>
#include <lathe/ui/tensors/cell_table.hpp>
#include <lathe/ui/tensors/question_page.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>
#include <lathe/ui/tensors/tensor_window.hpp>

#include <QClipboard>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>
#include <QMimeData>
#include <QPushButton>
#include <QTreeView>

#include <set>

namespace lathe::test {
using namespace ui;
namespace {

using Numbers = std::vector<double>;

Numbers numbersOf(const HostTensor& tensor) {
    Numbers numbers(tensor.size());
    tensor.widen(0, numbers);
    return numbers;
}

HostTensor tensorOf(const Shape& shape, const Numbers& numbers, ElementType type = ElementType::f32) {
    return HostTensor::from<double>(shape, numbers).converted(type);
}

Numbers resultOf(Driver& user, const std::string& name) {
    for (const Evidence& tensor : user.workspace().shown()->tensors) {
        if (tensor.name == name) {
            return numbersOf(tensor.value.value());
        }
    }
    return {};
}

void settle(const TensorWindow& window) {
    QCoreApplication::processEvents();
    Driver::waitFor([&] { return window.idle(); }, "the tensor window to settle");
}

void drop(QWidget& target, const std::filesystem::path& file) {
    QMimeData data;
    data.setUrls({QUrl::fromEncoded("file://" + QByteArray::fromStdString(file.string()).toPercentEncoding("/"))});
    QDragEnterEvent entering({4, 4}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(&target, &entering);
    QDropEvent dropping({4, 4}, Qt::CopyAction, &data, Qt::LeftButton, Qt::NoModifier);
    QApplication::sendEvent(&target, &dropping);
}

bool says(const QWidget& window, const QString& text) {
    const auto labels = window.findChildren<QLabel*>();
    return std::any_of(labels.begin(), labels.end(),
                       [&](const QLabel* label) { return label->isVisible() && label->text().contains(text); });
}

} // namespace

class TensorsTest : public QObject {
    Q_OBJECT

    std::optional<ScratchDirectory> folder_;

    [[nodiscard]] std::filesystem::path pathOf(const char* name) const { return folder_->path() / name; }

    /// y = 2 * x, with no check.
    [[nodiscard]] std::filesystem::path doubling(const std::string& start) const {
        write_file(pathOf("twice.cl"), {"kernel void twice(global const float* x, global float* y) {\n"
                                        "    y[get_global_id(0)] = 2 * x[get_global_id(0)];\n}\n"});
        write_file(pathOf("twice.lathe.toml"),
                   {"format = 1\n[sizes]\nn = 4\n[tensors]\nx = { type = \"f32\", shape = [\"n\"], ", start,
                    " }\ny = { type = \"f32\", shape = [\"n\"] }\n"
                    "[[step]]\nsource = \"twice.cl\"\nargs = [\"x\", \"y\"]\nglobal = [\"n\"]\nlocal = [2]\n"});
        return pathOf("twice.lathe.toml");
    }

    static void waitForText(Driver& user, const QString& text) {
        Driver::waitFor([&] { return user.experimentText().contains(text); }, qPrintable(text));
        user.window().activateWindow();
        Driver::waitFor([&] { return user.window().isActiveWindow(); }, "the window to be active");
        user.settle();
    }

private slots:
    void init() {
        forgetUser();
        folder_.emplace();
    }

    void anEditedCellIsRunAndSavedAndLeavesTheUsersFileAlone() {
        write_file(pathOf("x.csv"), {"1\n2\n3\n4\n"});
        Driver user(doubling("file = \"x.csv\""));
        user.settle();
        user.run();
        user.choose("Tensor", "x");
        user.press("Alt+6");
        user.settle();
        auto& table = user.find<CellTable>();
        table.setFocus();
        table.setCurrentIndex(table.model()->index(2, 0));
        QTest::keyClick(&table, Qt::Key_7);
        QTest::keyClicks(user.window().focusWidget(), ",5");

        // Run takes what is still being typed.
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(resultOf(user, "y"), (Numbers{2, 4, 15, 8}));
        QVERIFY(table.cells().editable());
        QCOMPARE(read_file(pathOf("x.csv")).text(), "1\n2\n3\n4\n");

        user.press("Ctrl+S");
        user.settle();
        QVERIFY(!user.document().manuscript().modified());
        const std::string saved = Project::open(pathOf("twice.lathe.toml")).parse().tensors.front().value.file->value;
        QVERIFY(saved.starts_with("input-"));
        QCOMPARE(numbersOf(read_tensor(folder_->path() / saved)), (Numbers{1, 2, 7.5, 4}));

        table.model()->setData(table.model()->index(0, 0), "9");
        user.settle();
        user.press("Ctrl+Z");
        user.settle();
        QCOMPARE(numbersOf(*user.tensors().study().evidence.value), (Numbers{1, 2, 7.5, 4}));
    }

    void whatAReaderLeftOutIsAmongTheProblems() {
        write_file(pathOf("named.csv"), {",a,b\nfirst,1,2\nsecond,3,4\n"});
        Driver user(doubling("file = \"named.csv\""));
        user.settle();
        COMPARE_STATUS(user.run(), Status::unchecked);
        const std::vector<Diagnostic> found = user.workspace().diagnostics();
        QCOMPARE(found.size(), 1U);
        QCOMPARE(found.front().severity, Severity::note);
        QCOMPARE(found.front().message, "named.csv: the numbers start in row 2; column 1 labels the rows");

        // Its picture is stored as u8, and is asked for as f32.
        user.document().open(firstExample());
        user.settle();
        QVERIFY(user.workspace().diagnostics().empty());
    }

    void aFileOrAPastedTableBecomesAnArgumentsValues() {
        Driver user(doubling("fill = \"ones\""));
        user.settle();
        write_tensor(pathOf("six.npy"), tensorOf({2, 3}, {1, 2, 3, 4, 5, 6}, ElementType::i16));
        drop(user.find<QLineEdit>("step.0.args.0"), pathOf("six.npy"));
        waitForText(user, "file = \"six.npy\"");
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(resultOf(user, "y"), (Numbers{2, 4, 6, 8, 10, 12}));

        QGuiApplication::clipboard()->setText("weight\r\n0,5\r\n-1,25\r\n");
        user.find<QLineEdit>("tensors.x.fill").setFocus();
        user.press("Ctrl+V");
        user.click("one column");
        waitForText(user, "input-");
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(resultOf(user, "y"), (Numbers{1, -2.5}));
    }

    void aDroppedFileThatNeedsAnswersAsksAndKeepsThem() {
        Driver user(doubling("fill = \"ones\""));
        user.settle();
        const std::array both{NamedTensor{"a", tensorOf({4}, {1, 1, 1, 1})},
                              NamedTensor{"b", tensorOf({4}, {5, 6, 7, 8})}};
        write_tensors(pathOf("both.npz"), both);
        drop(user.find<QLineEdit>("tensors.x.fill"), pathOf("both.npz"));
        TensorWindow* window = user.window().findChild<TensorWindow*>();
        settle(*window);
        window->findChild<QAction*>("Next tensor")->trigger();
        user.click("Use for x");
        waitForText(user, "both.npz:b");
        user.run();
        QCOMPARE(resultOf(user, "y"), (Numbers{10, 12, 14, 16}));

        write_file(pathOf("dump.bin"), {"head", tensorOf({4}, {3, 2, 1, 0}).bytes().text()});
        drop(user.find<QLineEdit>("tensors.x.shape"), pathOf("dump.bin"));
        user.click("Read");
        user.waitToSay("takes 16 bytes");
        user.find<QLineEdit>("Offset").setText("4");
        user.click("Read");
        waitForText(user, "dump.bin");
        COMPARE_STATUS(user.run(), Status::unchecked);
        QCOMPARE(resultOf(user, "y"), (Numbers{6, 4, 2, 0}));
    }

    void aDroppedNameThatIsNotUtf8IsCalledThat() {
        Driver user(doubling("fill = \"ones\""));
        user.settle();
        write_file(pathOf("gr\xFCn.cl"), {"kernel void k() {}"});
        drop(user.window(), pathOf("gr\xFCn.cl"));
        user.waitToSay("is not UTF-8; rename the file");

        write_tensor(pathOf("gr\xFCn.npy"), tensorOf({4}, {1, 2, 3, 4}));
        drop(user.find<QLineEdit>("tensors.x.fill"), pathOf("gr\xFCn.npy"));
        const TensorWindow& window = *user.window().findChild<TensorWindow*>();
        settle(window);
        QVERIFY(says(window, "is not UTF-8; rename the file"));
    }

    void twoRunsAreComparedAndARunSaysWhereItsTensorsAre() {
        Driver user(doubling("fill = \"arange\""));
        user.settle();
        user.run();
        const Study& study = user.tensors().study();
        QCOMPARE(study.evidence.currentOn, std::vector{user.workspace().device()->id()});
        QVERIFY(says(user.find<QWidget>("current on"), "OpenCL"));
        QCOMPARE(GroupGrid::of(study.evidence).value().describe(3, {4}), "group 1");

        user.edit("2 * x[", "(get_global_id(0) == 2 ? 3 : 2) * x[");
        user.run();
        QVERIFY(!study.has(errorAspect));
        user.choose("Compare with", "Run 1");
        user.settle();
        QCOMPARE(study.errors.marked, 1U);
        user.press("Ctrl+J");
        user.settle();
        QVERIFY(user.says("y[2] = 6   Run 1: 4   off by 2"));

        user.fill("sizes.n", "6");
        user.run();
        QVERIFY(user.says("Run 1 has no values of y in this shape."));
    }

    void aContainerIsListedInOrderFilteredAndComparedWithAnother() {
        std::array tensors{NamedTensor{"h.10.w", tensorOf({2, 2}, {1, 2, 3, 4})},
                           NamedTensor{"<b>h.2.w", tensorOf({2}, {5, 6})},
                           NamedTensor{"h.9.w", tensorOf({2, 2}, {7, 8, 9, 10})}};
        write_tensors(pathOf("model.safetensors"), tensors);
        tensors[0].tensor = tensorOf({2, 2}, {1, 2, 3.5, 4}, ElementType::bf16);
        write_tensors(pathOf("tuned.safetensors"), tensors);
        TensorWindow window;
        window.open({pathOf("model.safetensors")});
        settle(window);
        const Study& study = window.view().study();
        QVERIFY(says(window, "3 tensors"));
        QCOMPARE(study.evidence.name, "h.9.w");

        window.compareWith(pathOf("tuned.safetensors"));
        settle(window);
        QCOMPARE(window.view().map(errorAspect).caption(), "Exact match");
        QTest::keyClicks(window.findChild<QLineEdit*>("Filter"), "10\r");
        settle(window);
        QCOMPARE(window.findChild<QTreeView*>("entries")->model()->rowCount(), 1);
        QCOMPARE(study.evidence.name, "h.10.w");
        QVERIFY(study.worst == 2U);

        tensors[0].tensor = tensorOf({2, 2}, {1, 2, 3, 40});
        write_tensors(pathOf("model.safetensors"), tensors);
        Driver::waitFor([&] { return study.statistics.max == 40; }, "the file to be read again");
        QCOMPARE(study.evidence.name, "h.10.w");
    }

    void onlyThePresentRivalIsWatchedAndATableHasNone() {
        for (const char* name : {"a.npy", "b.npy", "c.npy"}) {
            write_tensor(pathOf(name), tensorOf({2}, {1, 2}));
        }
        TensorWindow window;
        window.show();
        window.open({pathOf("a.npy")});
        for (const char* name : {"b.npy", "c.npy"}) {
            settle(window);
            window.compareWith(pathOf(name));
        }
        settle(window);
        write_tensor(pathOf("b.npy"), tensorOf({2}, {3, 4}));
        write_tensor(pathOf("a.npy"), tensorOf({2}, {1, 5}));
        const Study& study = window.view().study();
        Driver::waitFor([&] { return study.statistics.max == 5; }, "the file to be read again");
        const QComboBox& rivals = *window.findChild<QComboBox*>("Compare with");
        QCOMPARE(rivals.currentText(), "c.npy");

        window.open({.text = "1\n2\n"});
        settle(window);
        QVERIFY(!rivals.isVisible());
    }

    void aDoubtfulTableAsksAndABrokenFileSaysWhy() {
        write_file(pathOf("sales.csv"), {"1,234\t2,500\n3,000\t4,125\n"});
        TensorWindow window;
        window.open({pathOf("sales.csv")});
        settle(window);
        QVERIFY(says(window, "Which is meant?"));
        std::set<double> readings;
        for (int choice = 0; choice < 2; ++choice) {
            window.open({pathOf("sales.csv")});
            settle(window);
            QList<QPushButton*> buttons = window.findChild<QuestionPage*>()->findChildren<QPushButton*>();
            buttons.removeIf([](const QPushButton* button) { return !button->isVisible(); });
            buttons.at(choice)->click();
            settle(window);
            readings.insert(window.view().study().statistics.min);
        }
        QCOMPARE(readings, (std::set{1.234, 1234.0}));

        write_file(pathOf("cut.npy"), {"\x93NUMPY"});
        drop(window, pathOf("cut.npy"));
        settle(window);
        QVERIFY(says(window, "It cannot be read"));
        QVERIFY(!window.view().study().has(outputAspect));
    }

    void aFileOrAPastedTableOpensBesideTheExperiment() {
        Driver user(doubling("fill = \"ones\""));
        user.settle();
        const auto opened = [] {
            for (QWidget* widget : QApplication::topLevelWidgets()) {
                if (auto* window = qobject_cast<TensorWindow*>(widget)) {
                    settle(*window);
                    return numbersOf(std::unique_ptr<TensorWindow>(window)->view().study().evidence.value.value());
                }
            }
            return Numbers();
        };
        QGuiApplication::clipboard()->setText("a\tb\n1\t2\n3\t4\n");
        user.press("Ctrl+Shift+V");
        QCOMPARE(opened(), (Numbers{1, 2, 3, 4}));
        write_tensor(pathOf("one.npy"), tensorOf({}, {42}));
        drop(user.window(), pathOf("one.npy"));
        QCOMPARE(opened(), Numbers{42});
        QCOMPARE(user.document().manuscript().path, pathOf("twice.lathe.toml"));
    }
};

const Suite tensorsSuite("tensors", execute<TensorsTest>);

} // namespace lathe::test

#include "tensors_test.moc"
