// Lessons in the window: the gallery's shelf, the column in Bench, and the student's work.
#include "driver.hpp"
#include "suites.hpp"
#include "support/sandbox.hpp"

#include <lathe/base/files.hpp>
#include <lathe/lessons/catalog.hpp>
#include <lathe/ui/lessons/course.hpp>
#include <lathe/ui/state/strings.hpp>

#include <QLabel>
#include <QPushButton>

namespace lathe::test {
using namespace ui;
namespace {

Course& courseOf(Driver& user) {
    return *user.window().findChild<Course*>();
}

void waitForLesson(Driver& user, const std::string& source, bool solution = false) {
    const Course& course = courseOf(user);
    Driver::waitFor(
        [&] { return course.sourceName() == source && course.session()->work.solution == solution && course.idle(); },
        "the lesson");
    user.editor().setFocus();
}

void check(Driver& user) {
    user.press("Ctrl+Return");
    QVERIFY(courseOf(user).checking());
    Driver::waitFor([&] { return courseOf(user).idle(); }, "the check");
}

} // namespace

class LessonsTest : public QObject {
    Q_OBJECT

private slots:
    void init() { forgetUser(); }

    void aStudentWorksThroughALesson() {
        {
            Driver user;
            user.settle();
            QVERIFY(!user.says("GOALS"));
            user.press("Ctrl+N");
            user.click("1. Map");
            waitForLesson(user, "map.cu");
            QVERIFY(user.says("LESSON 1 OF 14"));
            QCOMPARE(user.window().size(), QSize(1366, 768));

            check(user);
            user.waitToSay("Every block has a thread 0.");
            QVERIFY(user.says("0 of 3 met"));
            user.click("Hint");
            user.waitToSay("HINT 1 OF 3");
            QVERIFY(!user.says("HINT 2 OF 3"));

            user.edit("= threadIdx.x", "= threadIdx.x + 128 * blockIdx.x");
            QVERIFY(user.says("Edited since the check"));
            user.run();
            user.waitToSay("All met");
            user.click("Next lesson");
            waitForLesson(user, "bounds.cu");
        }
        Driver later;
        waitForLesson(later, "bounds.cu");
        later.press("Ctrl+N");
        Driver::waitFor([&] { return later.says("1 of 14 done"); }, "the progress");
        later.click("1. Map");
        waitForLesson(later, "map.cu");
        QVERIFY(later.editor().text().contains("128 * blockIdx.x"));
        QVERIFY(!later.document().manuscript().modified());
        Driver::waitFor([&] { return later.says("HINT 1 OF 3"); }, "the hint from before");
    }

    void theSolutionAnotherLanguageAndResetLoseNothing() {
        const lessons::Lesson lesson = lessons::find_lesson("map");
        Driver user(lesson.folder);
        waitForLesson(user, "map.cu");
        user.edit("TODO", "mine");
        user.click("Solution");
        waitForLesson(user, "map.cu", true);
        QCOMPARE(user.editor().contents(), lesson.editions[0].solution);
        check(user);
        QVERIFY(courseOf(user).grade()->score().passed());
        QVERIFY(lessons::read_progress(lesson.folder).best.empty());

        user.click("Back to my work");
        waitForLesson(user, "map.cu");
        user.click("OpenCL");
        waitForLesson(user, "map.cl");
        user.waitToSay("get_group_id(0)");
        user.click("CUDA");
        waitForLesson(user, "map.cu");
        QVERIFY(user.editor().text().contains("mine"));
        QVERIFY(!user.says("restored"));

        user.click("Reset");
        Driver::waitFor([&] { return user.editor().contents() == lesson.editions[0].starter; }, "the starter");
        user.click("Undo");
        QVERIFY(user.editor().text().contains("mine"));
        QCOMPARE(lessons::find_lesson("map").editions[0].starter, lesson.editions[0].starter);
    }

    void aTeachersLessonOpensAndIsGradedByItsOwnExperiment() {
        Driver user(test_file("core/lessons/fixtures/format-1/lesson.toml"));
        waitForLesson(user, "format-1.cu");
        user.waitToSay("&lt;b&gt;one&lt;/b&gt;");

        user.edit("BLOCK 32", "BLOCK 64");
        QCOMPARE(user.workspace().choices().values.at("BLOCK"), std::string("64"));
        user.workspace().chooseValue("BLOCK", "");
        QVERIFY(user.editor().text().contains("BLOCK 32"));

        user.document().setText(user.document().experimentFile().name,
                                user.experimentText().replace("\"2 * x\"", "\"x\"").toStdString());
        check(user);
        COMPARE_STATUS(user.workspace().shown()->run, Status::correct);
        QCOMPARE(courseOf(user).grade()->score().met, std::size_t{0});

        user.press("Ctrl+N");
        user.waitToSay("CUDA 0 of 2");
        user.click("Blank kernel");
        Driver::waitFor([&] { return !user.says("GOALS"); }, "the column to go");
    }

    void aFaultyLessonIsANotice() {
        const ScratchDirectory folder;
        write_file(folder.path() / "lesson.toml", {"format = 1\ntitel = 'x'\n"});
        Driver user(folder.path());
        user.waitToSay("lesson.toml:2: unknown key 'titel'");
    }
};

const Suite lessonsSuite("lessons", execute<LessonsTest>);

} // namespace lathe::test

#include "lessons_test.moc"
