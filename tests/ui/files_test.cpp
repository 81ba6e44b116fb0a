// Saving, drafts, and files that change under the window: nothing that a user typed is ever lost.
#include "driver.hpp"
#include "suites.hpp"
#include "support/sandbox.hpp"

#include <QProcess>

#include <cstdio>

namespace lathe::test {
using namespace ui;
namespace fs = std::filesystem;
namespace {

constexpr std::string_view kernel =
    "\xEF\xBB\xBF// caf\xE9\r\nkernel void k(global float* y) { y[get_global_id(0)] = 1; }\r\n";

std::string kernelWith(const std::string& value) {
    std::string text(kernel);
    return text.replace(text.find("= 1") + 2, 1, value);
}

} // namespace

int editAndWait(const QStringList& arguments) {
    Driver user(arguments.at(1).toStdString());
    user.edit("= 1", "= 42");
    Driver::waitFor([&] { return user.document().idle(); }, "the draft");
    std::puts("edited");
    std::fflush(stdout);
    return QApplication::exec();
}

class FilesTest : public QObject {
    Q_OBJECT

    std::optional<ScratchDirectory> folder_;
    fs::path file_;

private slots:
    void init() {
        forgetUser();
        file_ = folder_.emplace().path() / "k.cl";
        write_file(file_, {kernel});
    }

    void savingKeepsEveryByteThatWasNotEdited() {
        Driver user(file_);
        user.settle();
        QVERIFY(!user.window().isWindowModified());
        user.edit("= 1", "= 2");
        QVERIFY(user.window().isWindowModified());
        user.settle();
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(readIfPresent(file_), kernelWith("2"));
        QVERIFY(!user.window().isWindowModified());
        QVERIFY(Drafts::experiments().empty());
        QVERIFY(!fs::exists(folder_->path() / "k.lathe.toml"));

        fs::remove(file_);
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(readIfPresent(file_), kernelWith("2"));
    }

    void editsSurviveAKill() {
        QProcess victim;
        victim.start(QCoreApplication::applicationFilePath(), {"edit-and-wait", file_.c_str()});
        QVERIFY(victim.waitForReadyRead(120'000));
        victim.kill();
        QVERIFY(victim.waitForFinished());
        QCOMPARE(victim.exitStatus(), QProcess::CrashExit);

        Driver user;
        user.settle();
        QCOMPARE(user.editor().contents(), kernelWith("42"));
        QCOMPARE(readIfPresent(file_), kernel);
        user.click("Discard them");
        user.settle();
        QCOMPARE(user.editor().contents(), kernel);
        QVERIFY(Drafts::experiments().empty());
    }

    void editsSurviveOpeningSomethingElse() {
        Driver user(file_);
        user.edit("= 1", "= 3");
        user.document().open(firstExample());
        user.settle();
        user.press("Ctrl+N");
        user.click("k.cl");
        user.settle();
        QCOMPARE(user.editor().contents(), kernelWith("3"));
    }

    void editsThatCannotBeKeptHoldTheirWindowOpen() {
        Driver user(file_);
        user.settle();
        fs::remove_all(Drafts::directory());
        write_file(Drafts::directory(), {"in the way"});
        user.edit("= 1", "= 3");
        user.document().open(firstExample());
        user.document().openBlank();
        user.settle();
        QCOMPARE(user.editor().contents(), kernelWith("3"));
        QVERIFY(!user.window().close());
        QVERIFY(user.says("Save your edits before closing"));
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(readIfPresent(file_), kernelWith("3"));
        QVERIFY(user.window().close());
    }

    void twoWindowsKeepSeparateDrafts() {
        {
            Driver first(file_);
            first.edit("= 1", "= 5");
            first.settle();
            Driver second(file_);
            QCOMPARE(second.editor().contents(), kernel);
            second.edit("= 1", "= 6");
        }
        Driver first(file_);
        const std::string one = first.editor().contents();
        Driver second(file_);
        const std::string other = second.editor().contents();
        QCOMPARE(std::min(one, other), kernelWith("5"));
        QCOMPARE(std::max(one, other), kernelWith("6"));
    }

    void aDraftKeepsAPathThatIsNotUtf8() {
        const fs::path file = folder_->path() / "gr\xFCn" / "k.cl";
        write_file(file, {kernel});
        {
            Driver first(file);
            first.edit("= 1", "= 5");
        }
        Driver user(file);
        QCOMPARE(user.editor().contents(), kernelWith("5"));
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(readIfPresent(file), kernelWith("5"));
    }

    void theFirstDraftFormatStillReads() {
        const Manuscript draft = readDraft(test_file("ui/fixtures/draft-format-1.json"));
        QCOMPARE(draft.path, "/kernels/k.cl");
        QCOMPARE(draft.files.size(), 2U);
        QVERIFY(!draft.files[0].onDisk);
        QCOMPARE(draft.files[1].text, kernelWith("42"));
        QCOMPARE(draft.files[1].onDisk, kernel);
    }

    void aNewerDraftIsRefusedUntouched() {
        const fs::path draft = Drafts::directory() / (content_id(file_.string()) + "-0.json");
        const std::string newer = R"({"format": 2, "edits": []})";
        write_file(draft, {newer});
        Driver user(file_);
        user.settle();
        QVERIFY(user.says("newer Lathe"));
        user.edit("= 1", "= 2");
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(readIfPresent(draft), newer);
    }

    void aChangeOnDiskIsLoadedUnlessThereAreEdits() {
        Driver user(file_);
        user.settle();
        for (const char* value : {"7", "8"}) {
            write_file(file_, {kernelWith(value)});
            Driver::waitFor([&] { return user.editor().contents() == kernelWith(value); }, "the reload");
        }
        QVERIFY(!user.document().manuscript().modified());

        user.edit("= 8", "= 9");
        write_file(file_, {kernelWith("10")});
        user.waitToSay("k.cl changed on the disk");
        QCOMPARE(user.editor().contents(), kernelWith("9"));
        user.press("Ctrl+S");
        user.settle();
        QVERIFY(user.says("Nothing was saved"));
        QCOMPARE(readIfPresent(file_), kernelWith("10"));

        user.click("Keep mine");
        user.press("Ctrl+S");
        user.settle();
        QCOMPARE(readIfPresent(file_), kernelWith("9"));
    }

    void anExampleIsSavedAsACopy() {
        const auto original = readIfPresent(firstExample().parent_path() / "transpose.cl");
        Driver user(firstExample());
        user.settle();
        user.edit("One work-item", "One thread");
        user.press("Ctrl+S");
        QVERIFY(QApplication::activeModalWidget()->inherits("QFileDialog"));
        QApplication::activeModalWidget()->close();
        user.window().activateWindow();

        const fs::path theirs = folder_->path() / "transpose.cpp";
        write_file(theirs, {"// another file of that name"});
        user.document().saveAs(folder_->path() / "mine");
        user.settle();
        QVERIFY(user.says("would replace"));
        QVERIFY(!fs::exists(folder_->path() / "transpose.cl"));

        fs::remove(theirs);
        user.document().saveAs(folder_->path() / "mine");
        user.settle();
        QCOMPARE(user.document().manuscript().path, folder_->path() / "mine.lathe.toml");
        QVERIFY(readIfPresent(folder_->path() / "transpose.cl")->find("One thread") != std::string::npos);
        QCOMPARE(readIfPresent(firstExample().parent_path() / "transpose.cl"), original);
        QVERIFY(Drafts::experiments().empty());
        COMPARE_STATUS(user.run(), Status::correct);
    }

    void aFileThatCannotBeOpenedChangesNothing() {
        Driver user(file_);
        user.edit("= 1", "= 2");
        user.document().open(folder_->path() / "absent.lathe.toml");
        user.settle();
        QVERIFY(user.says("absent.lathe.toml"));
        QCOMPARE(user.editor().contents(), kernelWith("2"));
    }

    void aBrokenExperimentOpensWithItsMistakeMarked() {
        write_file(folder_->path() / "bad.lathe.toml", {"format = 1\n[[step]]\nsorce = \"k.cl\"\n"});
        Driver user(folder_->path() / "bad.lathe.toml");
        user.settle();
        QVERIFY(user.editor().annotation(2).contains("source"));
        user.edit("sorce", "source");
        COMPARE_STATUS(user.run(), Status::unchecked);
    }

    void openingRunsNothing() {
        const fs::path mark = folder_->path() / "ran";
        write_file(folder_->path() / "k.cpp",
                   {"#include <cstdio>\nstatic auto* mark = std::fopen(\"", mark.string(),
                    "\", \"w\");\nextern \"C\" void k(float* y) { y[0] = mark != nullptr; }\n"});
        Driver user(folder_->path() / "k.cpp");
        user.settle();
        QVERIFY(!fs::exists(mark));
        user.run();
        QVERIFY(fs::exists(mark));
    }
};

const Suite filesSuite("files", execute<FilesTest>);

} // namespace lathe::test

#include "files_test.moc"
