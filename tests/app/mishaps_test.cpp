// Full disks, kills, damaged files and odd surroundings: nothing is lost, and lathe says what happened.
#include "command_line.hpp"

#include <lathe/formats/tensor_file.hpp>

#include <fmt/core.h>

#include <csignal>
#include <future>
#include <set>

namespace lathe {
namespace {

namespace fs = std::filesystem;

class Mishap : public CommandLine {
protected:
    using Words = std::vector<std::string>;

    void SetUp() override {
        launcher = {"XDG_DATA_HOME=" + at("data"), "XDG_CACHE_HOME=" + at("cache")};
        write("k.cpp", "extern \"C\" void k(float* y, int n) { y[0] = n + 0.5 * (P > 0); }");
        write("k.cl", "kernel void k(global float* y, int n) { y[0] = n + 0.5f * (P > 0); }");
        write("k.lathe.toml", "format = 1\n[sizes]\nn = 1\n[params]\nP = [1, 2]\n[tensors]\n"
                              "y = { type = 'f32', shape = [1] }\n[[step]]\nsource = 'k.cl'\nargs = ['y', 'n']\n"
                              "global = [1]\non.native = { source = 'k.cpp' }\n"
                              "[[check]]\ntensor = 'y'\nequals = 'n + 0.5'\n[sweep]\nn = [1, 2]\n");
    }

    [[nodiscard]] std::string at(const std::string& name) const { return scratch.path() / name; }
    void launch_through(const Words& words) { launcher.insert(launcher.end(), words.begin(), words.end()); }

    /// Both streams of `command` on the experiment.
    std::string said(int status, const std::string& command, Words more = {}, const char* device = "native") const {
        more.insert(more.begin(), {command, "k.lathe.toml", "--device", device});
        if (command == "bench") {
            more.insert(more.end(), {"--time", "0.01"});
        }
        return text(status, more, "2>&1");
    }
};

/// Root ignores a folder's mode, and only root may mount a disk. A user namespace makes both work for anyone.
class ConfinedMishap : public Mishap {
protected:
    void SetUp() override {
        Mishap::SetUp();
        fs::create_directory(at("disk"));
        const ProgramOutput tried = run_program({"unshare", "-Urm", "mount", "-t", "tmpfs", "none", at("disk")});
        if (!tried.status.succeeded()) {
            GTEST_SKIP() << "there are no user namespaces here: " << tried.text;
        }
        usual_ = launcher;
    }

    /// From now on, each command finds so much room in the folder "disk", and `variable` names that folder. What it
    /// wrote there is copied to "left".
    void fill_disk(const std::string& variable, int kibibytes = 0) {
        make_room();
        launch_through({"env", "-u", "POCL_CACHE_DIR", variable + "=" + at("disk"), "unshare", "-Urm", "sh", "-c",
                        fmt::format(R"(mount -t tmpfs -o size={}k none disk && echo >disk/ballast && "$@"; )"
                                    "status=$?; cp -rT disk left; exit $status",
                                    kibibytes + 4),
                        "sh"});
    }
    void make_room() { launcher = usual_; }

private:
    Words usual_;
};

TEST_F(Mishap, AKillInMidSaveLeavesTheOldFile) {
    write_tensor(at("large.npy"), HostTensor::from<float>({100'000}, std::vector<float>(100'000)));
    write("saved.npy", "old");
    // The limit's signal ends the program within the write, with no more warning than SIGKILL gives.
    const ProgramOutput killed =
        run_program({"env", "--default-signal=XFSZ", "prlimit", "--fsize=50000", "--core=0",
                     install_directory() / "bin/lathe", "tensor", "large.npy", "--to", "saved.npy"},
                    scratch.path());
    EXPECT_EQ(killed.status.signal, SIGXFSZ);
    EXPECT_EQ(read("saved.npy"), "old");
    text(0, {"tensor", "large.npy", "--to", "saved.npy"});
    EXPECT_EQ(read("saved.npy"), read("large.npy"));
}

TEST_F(Mishap, AFileNameThatIsNotUtf8IsNamedAsTheCause) {
    write("gr\xFCn.cl", read("k.cl"));
    write("gr\xFCn.csv", "1,2\n");
    EXPECT_CONTAINS(text(2, {"run", "gr\xFCn.cl"}, "2>&1"), "is not UTF-8; rename the file");
    EXPECT_CONTAINS(text(2, {"op", "relu", "gr\xFCn.csv"}, "2>&1"), "is not UTF-8; rename the file");
}

TEST_F(Mishap, OutputThatIsLostIsAFailure) {
    EXPECT_CONTAINS(text(3, {"--version"}, "2>&1 >/dev/full"), "the output is incomplete");
    EXPECT_CONTAINS(text(3, {"bench", "quick", "--list", "--json"}, "2>&1 >/dev/full"), "No space left on device");
    text(3, {"run", "absent.cl"}, "2>/dev/full");
}

TEST_F(ConfinedMishap, AFullDataFolderOrCacheCostsNoResult) {
    fill_disk("XDG_DATA_HOME");
    const std::string run = said(0, "run");
    EXPECT_CONTAINS(run, "this run is not kept");
    EXPECT_CONTAINS(run, "disk is full");
    EXPECT_CONTAINS(said(0, "tune"), "Results are not kept");
    EXPECT_CONTAINS(said(3, "bench"), "No space left on device");
    fill_disk("XDG_CACHE_HOME");
    EXPECT_CONTAINS(said(0, "run"), "Run 1 on");
}

TEST_F(ConfinedMishap, AFileThatDoesNotFitCostsNoResult) {
    fill_disk("UNUSED");
    const std::string run = said(3, "run", {"--save", "disk"});
    EXPECT_CONTAINS(run, "y matches");
    EXPECT_CONTAINS(run, "cannot write disk/y.npy: No space left on device");
    EXPECT_CONTAINS(said(3, "tune", {"--csv", "disk/all.csv"}), "2 of 2 configurations");

    // Room for an early save beside its successor, and not for the last.
    const Words sweep{"--set", "n=range(1, 41)", "--out", "disk/r.json"};
    const std::size_t planned = said(0, "bench", {"--set", "n=range(1, 41)", "--list", "--json"}).size();
    fill_disk("UNUSED", static_cast<int>(2 * planned / 1024) + 24);
    const std::string stopped = said(3, "bench", sweep);
    const json cases = json::parse(read("left/r.json"))["cases"];
    const auto pending = std::ranges::count_if(cases, [](const json& it) { return it["status"] == "pending"; });
    EXPECT_EQ(cases[0]["status"], "correct");
    EXPECT_CONTAINS(stopped, fmt::format("stopped with {} cases to go, which --resume adds to disk/r.json", pending));
}

TEST_F(ConfinedMishap, AFullScratchFolderIsNotHeldAgainstTheKernel) {
    // With no room Lathe's own write fails, and with a little the compiler's.
    write("k.cpp", read("k.cpp") + "\nchar large[1 << 20] = {1};");
    for (const int room : {0, 512}) {
        fill_disk("TMPDIR", room);
        const char* const cause = room == 0 ? "No space left on device" : "a disk is full";
        EXPECT_CONTAINS(said(3, "tune"), cause);
        EXPECT_CONTAINS(said(3, "bench", {"--out", "r.json", "--resume"}), cause);
    }
    make_room();
    EXPECT_CONTAINS(said(0, "tune"), "2 of 2 configurations on");
    EXPECT_CONTAINS(said(0, "bench", {"--out", "r.json", "--resume"}), "2 cases: 2 correct");
}

TEST_F(ConfinedMishap, AFullDriversCacheIsNotHeldAgainstTheKernel) {
    const json devices = lathe(0, {"devices", "--device", "opencl"})["devices"];
    const auto pocl = std::ranges::find_if(devices, [](const json& it) { return it["kind"] == "cpu"; });
    ASSERT_NE(pocl, devices.end());
    const std::string id = pocl->at("id");
    // With no room PoCL gives no reason, and with a little it ends the process.
    for (const int room : {0, 16}) {
        fill_disk("XDG_CACHE_HOME", room);
        EXPECT_CONTAINS(said(3, "tune", {}, id.c_str()), "a disk is full");
    }
    make_room();
    EXPECT_CONTAINS(said(0, "tune", {}, id.c_str()), "2 of 2 configurations on");
}

TEST_F(ConfinedMishap, AReadOnlyHomeCostsOnlyWhatWouldBeKept) {
    for (const char* folder : {"data/lathe", "cache"}) {
        fs::create_directories(at(folder));
        fs::permissions(at(folder), fs::perms::owner_read | fs::perms::owner_exec);
    }
    launch_through({"unshare", "--user"});
    EXPECT_CONTAINS(said(0, "run"), "runs.sqlite: it or its folder cannot be written");
    EXPECT_CONTAINS(said(0, "tune"), "Results are not kept");
    EXPECT_CONTAINS(said(3, "bench"), "Permission denied");
    EXPECT_CONTAINS(said(0, "bench", {"--out", "r.json"}), "2 cases: 2 correct");

    launch_through({"env", "-u", "POCL_CACHE_DIR", "OCL_ICD_VENDORS=pocl.icd"});
    EXPECT_CONTAINS(text(0, {"devices"}, "2>&1"), "Set XDG_CACHE_HOME to a folder that you can write");
}

TEST_F(Mishap, DamagedFilesAreNamedAndKept) {
    said(0, "run");
    const std::string junk(5000, '\xF7');
    for (const fs::directory_entry& entry : fs::directory_iterator(at("cache/lathe/programs"))) {
        write_file(entry.path(), {junk});
    }
    for (const std::string name : {"runs.sqlite", "tuning.sqlite", "hosts.json", "lessons/map/progress.toml"}) {
        write("data/lathe/" + name, junk);
    }
    EXPECT_EQ(lathe(0, {"run", "k.lathe.toml", "--device", "native"})["cache"], "cold");
    EXPECT_CONTAINS(said(0, "run"), "runs.sqlite: it is damaged");
    EXPECT_CONTAINS(said(0, "tune"), "tuning.sqlite: it is damaged");
    EXPECT_CONTAINS(text(3, {"hosts", "remove", "any"}, "2>&1"), "invalid literal; mend it, or move it away");
    write("map.cu", "no kernel");
    EXPECT_CONTAINS(text(3, {"lessons", "map", "--check", "map.cu"}, "2>&1"), "set aside as");
    for (const std::string name : {"runs.sqlite", "tuning.sqlite", "hosts.json", "lessons/map/progress.toml.damaged"}) {
        EXPECT_TRUE(read("data/lathe/" + name) == junk) << name;
    }
}

TEST_F(Mishap, InstancesThatStartTogetherKeepEachOthersResults) {
    const auto work = [&] {
        const int number = lathe(0, {"run", "k.lathe.toml", "--device", "native"})["run"];
        said(0, "tune");
        said(0, "bench");
        return number;
    };
    std::future<int> other = std::async(std::launch::async, work);
    EXPECT_EQ((std::set{work(), other.get()}), (std::set{1, 2}));
    EXPECT_EQ(std::distance(fs::directory_iterator(at("data/lathe/benchmarks")), {}), 2);
    EXPECT_CONTAINS(said(0, "tune"), "(2 from before)");
}

TEST_F(Mishap, ApplyingAWinnerKeepsAnEditMadeMeanwhile) {
    write("k.cpp", fmt::format("#include <cstdio>\nextern \"C\" void k(float* y, int n) {{ y[0] = n + 0.5; "
                               "if (P == 2) std::rename(\"{}\", \"{}\"); }}",
                               at("edited"), at("k.lathe.toml")));
    const std::string edited = "# Saved in an editor.\n" + read("k.lathe.toml");
    write("edited", edited);
    const std::string refused = said(3, "tune", {"--apply"});
    EXPECT_CONTAINS(refused, "2 of 2 configurations");
    EXPECT_CONTAINS(refused, "k.lathe.toml was changed during the tuning");
    EXPECT_EQ(read("k.lathe.toml"), edited);
    EXPECT_CONTAINS(said(0, "tune", {"--apply"}), "The winner is now the default");
}

TEST_F(Mishap, AGermanLocaleAndAccentsInEveryPathChangeNothing) {
    const ProgramOutput made = run_program({"localedef", "-i", "de_DE", "-f", "UTF-8", at("de_DE.UTF-8")});
    if (!made.status.succeeded()) {
        GTEST_SKIP() << "the German locale could not be made: " << made.text;
    }
    const std::string home = "Jürgen's Büro/";
    fs::create_directories(at(home + "é t"));
    fs::create_directories(at(home + "é p"));
    for (const char* part : {"bin", "lib", "share"}) {
        fs::copy(install_directory() / part, at(home + "é p/" + part),
                 fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    }
    executable = at(home + "é p/bin/lathe");
    launcher = {"HOME=" + at(home),           "XDG_DATA_HOME=",    "XDG_CACHE_HOME=" + at(home + "é c"),
                "TMPDIR=" + at(home + "é t"), "LOCPATH=" + at(""), "LC_ALL=de_DE.UTF-8"};
    ASSERT_EQ(run_program({"env", launcher.end()[-2], launcher.back(), "printf", "%.1f", "1"}).text, "1,0");
    const std::string experiment = home + "Größe 1.lathe.toml";
    write(experiment, read("k.lathe.toml"));
    write(home + "k.cl", "#include <lathe/portable.h>\n" + read("k.cl"));
    write(home + "k.cpp", read("k.cpp"));

    for (const char* device : {"native", "opencl"}) {
        EXPECT_EQ(lathe(0, {"run", experiment, "--device", device, "--timeout", "9.5", "--save", home})["status"],
                  "correct");
    }
    EXPECT_TRUE(fs::exists(at(home + ".local/share/lathe/runs.sqlite")));
    text(0, {"tensor", home + "y.npy", "--to", home + "ÿ.csv"});
    EXPECT_EQ(read(home + "ÿ.csv"), "1.5\n");
    text(0, {"bench", experiment, "--device", "native", "--time", "0.01", "--out", home + "ß 1.json"});
    text(0, {"report", home + "ß 1.json", "--out", home + "ß 1.html", "--out", home + "ß 1.csv"});
    EXPECT_CONTAINS(read(home + "ß 1.html"), "Größe 1");
    EXPECT_CONTAINS(read(home + "ß 1.csv"), ",correct,cold,0.");
}

} // namespace
} // namespace lathe
