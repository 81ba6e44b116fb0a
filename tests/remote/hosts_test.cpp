// Names of hosts and of their devices, and the stored list. Nothing here connects.
#include "support/errors.hpp"
#include "support/sandbox.hpp"

#include <lathe/compute/device_host.hpp>
#include <lathe/engine/hosts.hpp>
#include <lathe/engine/spread.hpp>
#include <lathe/engine/ssh.hpp>
#include <lathe/experiment/peak_store.hpp>

#include <rapidcheck/gtest.h>

namespace lathe {
namespace {

using Names = std::vector<std::string>;

Hardware gpu_on(const std::string& host) {
    Hardware gpu{.framework = "cuda", .name = "A card", .vendor = "NVIDIA", .kind = HardwareKind::gpu};
    set_host(gpu, host);
    return gpu;
}

TEST(RemoteDevice, IsChosenOnlyByItsHostsName) {
    const HardwareList list{{gpu_on("Box"), gpu_on("other"), {.framework = "native", .kind = HardwareKind::cpu}}};
    EXPECT_EQ(choose_hardware(list, "").id(), "native:0");
    EXPECT_EQ(choose_hardware(list, "other/").id(), "other/cuda:0");
    EXPECT_EQ(choose_hardware(list, "Box/NVIDIA").id(), "Box/cuda:0");
    EXPECT_REFUSED(choose_hardware(list, "cuda:0"), "there is no device 'cuda:0'");
    EXPECT_REFUSED(choose_hardware(list, "Box/native"), "there is no device 'native' on Box");
    EXPECT_EQ(framework_of("Box/cuda:0"), "cuda");
}

TEST(RemoteDevice, IsNeverTakenForItsTwinOnAnotherMachine) {
    EXPECT_TRUE(alike(gpu_on(""), gpu_on("box")));
    EXPECT_FALSE(same_processor(gpu_on(""), gpu_on("box")));
    EXPECT_NE(PeakStore().path_of(gpu_on("")), PeakStore().path_of(gpu_on("box")));
    EXPECT_NE((lathe::Run{.device = gpu_on("other")}).problem_key(),
              (lathe::Run{.device = gpu_on("box")}).problem_key());
}

TEST(HostName, IsNeverAnOptionOrShellText) {
    for (const char* name :
         {"", "-v", "ada@-v", "-v@box", "two words", "a;b", "$USER", "a\nb", "box:22", "a/b", "@box", "ada@"}) {
        EXPECT_REFUSED(ssh_command(name, "true"), "is no host") << name;
    }
    EXPECT_REFUSED(check_host_name(std::string(256, 'a')), "is no host");
    const Names command = ssh_command("ada.l@gpu-1_a", "true");
    EXPECT_EQ(Names(command.end() - 3, command.end()), (Names{"--", "ada.l@gpu-1_a", "sh -c 'true'"}));
}

TEST(StoredHosts, Format1StaysReadable) {
    EXPECT_EQ(stored_hosts(test::test_file("remote/fixtures/hosts-format-1.json")), (Names{"gpubox", "ada@lab-2"}));
}

TEST(StoredHosts, ThatCannotBeReadAreLeftUntouched) {
    const ScratchDirectory folder;
    const std::filesystem::path file = folder.path() / "hosts.json";
    const std::vector<std::pair<std::string, std::string>> cases{
        {R"({"format": 2, "machines": {}})", "it has format 2"},
        {R"({"format": 1, "hosts": ["a", )", "is damaged"},
        {R"({"format": 1, "hosts": ["-v"]})", "is no host"},
        {std::string(100'000, '['), "nested more than 16"},
        {std::string((1U << 20U) + 1, ' '), "larger than 1 MiB"}};
    for (const auto& one : cases) {
        write_file(file, {one.first});
        EXPECT_REFUSED(add_host("box", file), one.second);
        EXPECT_EQ(read_file(file).text(), one.first);
    }
    write_file(file, {"\xEF\xBB\xBF{\"format\": 1,\r\n\"hosts\": [\"a\"]}\r\n"});
    EXPECT_TRUE(add_host("b", file));
    EXPECT_FALSE(add_host("a", file));
    EXPECT_EQ(stored_hosts(file), (Names{"a", "b"}));
    EXPECT_TRUE(remove_host("a", file));
    EXPECT_EQ(stored_hosts(file), Names{"b"});
}

RC_GTEST_PROP(HostName, ThatIsAcceptedSurvivesInASelector, ()) {
    const auto name =
        *rc::gen::resize(6, rc::gen::container<std::string>(rc::gen::elementOf(std::string("abcZ9._-@/: '$"))));
    try {
        check_host_name(name);
    } catch (const Error&) {
        return;
    }
    RC_ASSERT(name.front() != '-' && name.find_first_of("/: '$") == std::string::npos);
    RC_ASSERT(host_of(on_host(name, "cuda:1")) == name);
    RC_ASSERT(without_host(on_host(name, "cuda:1")) == "cuda:1");
}

RC_GTEST_PROP(CarrierOutput, BecomesOnePlainLine, (const std::string& printed)) {
    const std::string line = last_lines(printed + "\r\n\x1b");
    RC_ASSERT(line.find_first_of("\r\n\x1b") == std::string::npos);
    RC_ASSERT(queue_news(printed + "srun: job 12 queued and waiting for resources\n") ==
              "Slurm job 12 is waiting in the queue");
}

} // namespace
} // namespace lathe
