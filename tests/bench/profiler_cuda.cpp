// bench-profiler-cuda: the kernel times and DRAM bytes of Lathe's profiler beside those of Nsight Compute, which must
// be in PATH. With --plain it only launches the kernels, which is what ncu gets to see.
#include <lathe/base/directories.hpp>
#include <lathe/base/process.hpp>
#include <lathe/compute/backend.hpp>
#include <lathe/compute/probe.hpp>
#include <lathe/profiler/recorder.hpp>
#include <lathe/profiler/statistics.hpp>

#include <fmt/core.h>

#include <array>
#include <cmath>
#include <regex>

namespace lathe::bench {
namespace {

constexpr std::array kernel_names{"stream", "transpose", "polynomial"};
constexpr int rounds = 3;

/// Samples by kernel, and then by ncu's name for the figure.
using Figures = std::map<std::string, std::map<std::string, std::vector<double>>>;
constexpr const char* time_metric = "gpu__time_duration.sum";
constexpr std::array<std::pair<const char*, const char*>, 2> byte_metrics{
    {{"dram__bytes_read.sum", "dram_read_bytes"}, {"dram__bytes_write.sum", "dram_write_bytes"}}};

class Workload {
public:
    Workload() { backend_.queue().fill(x_, 0.75F); }

    [[nodiscard]] const Device& device() const { return backend_.device(); }

    void launch() const {
        for (int round = 0; round < rounds; ++round) {
            for (const char* name : kernel_names) {
                program_.kernel(name).launch(Items{side * side}, GroupSize{256}, x_, y_, side);
                backend_.finish();
            }
        }
    }

private:
    static constexpr std::size_t side = 20480;

    Backend backend_ = Backend::open("cuda");
    Program program_ = backend_.compile(Source::from_file(shared_directory() / "bench" / "counted.cl"));
    Buffer x_ = backend_.device().allocate(side * side * sizeof(float));
    Buffer y_ = backend_.device().allocate(side * side * sizeof(float));
};

Figures from_lathe() {
    const Workload workload;
    workload.launch();
    Figures figures;
    constexpr std::size_t capacity = 1000;
    Recorder recorder(capacity, Probes::serial);
    workload.launch();
    const Trace trace = recorder.stop();
    for (const TraceEvent& event : trace.events) {
        if (event.track == Track::compute) {
            figures[event.name][time_metric].push_back(static_cast<double>(event.end_ns - event.start_ns));
        }
    }
    for (const std::string& note : trace.notes) {
        fmt::print("{}\n", note);
    }
    try {
        const auto nothing = [] {};
        for (const KernelCounters& kernel :
             read_counters(workload.device(), nothing, [&] { workload.launch(); }).kernels) {
            for (const auto& [metric, counter] : byte_metrics) {
                figures[kernel.kernel][metric].push_back(kernel.values.at(counter));
            }
        }
    } catch (const Error& error) {
        fmt::print("No counters: {}\n", error.what());
    }
    return figures;
}

Figures from_ncu(const std::string& program) {
    const ProgramOutput output = run_program(
        {"ncu", "--clock-control", "none", "--cache-control", "none", "--csv", "--print-units", "base", "--metrics",
         fmt::format("{},{},{}", time_metric, byte_metrics[0].first, byte_metrics[1].first), program, "--plain"});
    const std::regex row(R"re("(stream|transpose|polynomial)[^\n]*"(\w+__[\w.]+)","[^"]*","([\d,.]+)")re");
    Figures figures;
    for (std::sregex_iterator match(output.text.begin(), output.text.end(), row), end; match != end; ++match) {
        std::string digits = match->str(3);
        std::erase(digits, ',');
        figures[match->str(1)][match->str(2)].push_back(std::stod(digits));
    }
    if (figures.empty()) {
        fmt::print("ncu measured nothing:\n{}\n", output.text);
    }
    return figures;
}

void print(Figures ours, Figures theirs) {
    fmt::print("{:12}{:26}{:>16}{:>16}{:>8}   target: 0.95 to 1.05\n", "kernel", "ns or bytes", "Lathe", "ncu",
               "ratio");
    const auto median = [](const std::vector<double>& samples) {
        return samples.empty() ? std::nan("") : summarize(samples).median;
    };
    for (const char* kernel : kernel_names) {
        for (const char* metric : {time_metric, byte_metrics[0].first, byte_metrics[1].first}) {
            const double own = median(ours[kernel][metric]);
            const double peer = median(theirs[kernel][metric]);
            fmt::print("{:12}{:26}{:16.0f}{:16.0f}{:8.3f}\n", kernel, metric, own, peer, own / peer);
        }
    }
}

} // namespace
} // namespace lathe::bench

int main(int argc, char** argv) {
    using namespace lathe::bench;
    try {
        if (argc == 2 && std::string_view(argv[1]) == "--plain") {
            Workload().launch();
            return 0;
        }
        // ncu goes first, while no other profiler holds the counters.
        Figures theirs = from_ncu(argv[0]);
        print(from_lathe(), std::move(theirs));
        return 0;
    } catch (const std::exception& error) {
        fmt::print(stderr, "{}: {}\n", argv[0], error.what());
        return 1;
    }
}
