// Other machines in the window, through a real sshd.
#include "driver.hpp"
#include "suites.hpp"
#include "support/loopback_host.hpp"

#include <lathe/ui/state/hosts.hpp>
#include <lathe/ui/state/strings.hpp>
#include <lathe/ui/state/tuning.hpp>

#include <QComboBox>
#include <QTreeView>

namespace lathe::test {
using namespace ui;
namespace {

std::filesystem::path writeDoubler(const ScratchDirectory& folder, const std::string& size) {
    write_file(folder.path() / "k.cl", {"kernel void k(global const float* x, global float* y, int pad) {\n"
                                        "    y[get_global_id(0)] = 2 * x[get_global_id(0)];\n}\n"});
    write_file(folder.path() / "k.lathe.toml", {"format = 1\n[sizes]\nn = ", size, R"toml(
[params]
PAD = { values = [0, 1, 2, 3], define = false }
[tensors]
x = { type = "f32", shape = ["n"], fill = "uniform(1, 2)" }
y = { type = "f32", shape = ["n"] }
[[step]]
source = "k.cl"
args = ["x", "y", "PAD"]
global = ["n"]
local = [64]
[[check]]
tensor = "y"
equals = "2 * x"
)toml"});
    return folder.path() / "k.lathe.toml";
}

Hosts& hostsOf(Driver& user) {
    return Hosts::of(user.workspace().runner());
}

void addHost(Driver& user, const QString& name) {
    user.press("Ctrl+5");
    user.fill("host", name);
}

} // namespace

class HostsTest : public QObject {
    Q_OBJECT

private slots:
    void init() {
        if (!LoopbackHost::available()) {
            QSKIP(LoopbackHost::absence);
        }
        forgetUser();
        host_.emplace();
    }

    void addsAHostCopiesTheWorkerAndRemembersIt() {
        const ScratchDirectory folder;
        const std::filesystem::path file = writeDoubler(folder, "1024");
        {
            Driver user(file);
            user.settle();
            addHost(user, "two words");
            user.waitToSay("is no host");
            addHost(user, "box");
            user.waitToSay("Lathe's worker is not on box.");
            user.click("Copy Lathe's worker there");
            user.click("box/opencl:1");
            user.waitToSay("box · OpenCL on ");
        }
        Driver user(file);
        user.choose("Device", "box · OpenCL 1");
        COMPARE_STATUS(user.run(), Status::correct);
        QCOMPARE(user.workspace().shown()->run.device->id(), "box/opencl:1");
        QVERIFY(user.workspace().shown()->tensors.at(1).value);

        user.press("Ctrl+2");
        user.settle();
        user.choose("devices", "that are alike");
        user.click("start");
        user.settle();
        const TuningResult& result = user.window().tuning().findings()->result;
        QVERIFY(result.confirmed);
        QCOMPARE(result.device, "box/opencl:1");
        QVERIFY(toQt(result.notes.back()).contains("on box/opencl:0"));

        user.press("Ctrl+5");
        user.openTab(*user.find<QTreeView>("op choices").parentWidget());
        QVERIFY(user.find<QComboBox>("tuned device").findText("box/opencl:1") >= 0);
        user.click("remove box");
        user.settle();
        QCOMPARE(user.find<QComboBox>("tuned device").findText("box", Qt::MatchContains), -1);
        QCOMPARE(user.find<QComboBox>("Device").findText("box", Qt::MatchContains), -1);
        QCOMPARE(user.workspace().device()->id(), "opencl:0");
    }

    void largeTensorsComeWhenAskedFor() {
        host_->link_worker();
        const ScratchDirectory folder;
        Driver user(writeDoubler(folder, "2_500_032"));
        addHost(user, "box");
        user.choose("Device", "box · OpenCL 0");
        user.press("Ctrl+1");
        COMPARE_STATUS(user.run(), Status::correct);
        QVERIFY(user.workspace().shown()->tensors.at(1).value);
        QVERIFY(!user.workspace().shown()->tensors.at(0).value);
        user.waitToSay("of this run's tensors stayed on box");
        user.click("Fetch them");
        user.settle();
        QVERIFY(user.workspace().shown()->tensors.at(0).value);
    }

    void aSilentHostHoldsNothingUp() {
        const ScratchDirectory folder;
        Driver user(writeDoubler(folder, "1024"));
        addHost(user, "mute");
        addHost(user, "closed");
        user.waitToSay("Connection refused");
        COMPARE_STATUS(user.run(), Status::correct);
        QVERIFY(hostsOf(user).named("mute").busy);

        host_->link_worker();
        host_->on_login("exit 1");
        addHost(user, "box");
        user.waitToSay("did not start");
        host_->on_login("");
        user.click("reconnect box");
        user.click("box/native:0");
    }

private:
    std::optional<LoopbackHost> host_;
};

const Suite hostsSuite("hosts", execute<HostsTest>);

} // namespace lathe::test

#include "hosts_test.moc"
