// bench-tensor-viewer [CONTAINER]
// The tensor viewer on a 4 MB and a 4 GB file: the first picture, the memory, and the frames of a zoom and a pan. Then
// one wrong element in a hundred million. It writes 4 GB under $TMPDIR. With a container, such as a model's weights, it
// only steps through that one's tensors.
#include "support/sandbox.hpp"

#include <lathe/profiler/comparison.hpp>
#include <lathe/ui/shell/main_window.hpp>
#include <lathe/ui/tensors/tensor_view.hpp>
#include <lathe/ui/tensors/tensor_window.hpp>

#include <QAction>
#include <QApplication>
#include <QLoggingCategory>
#include <QMouseEvent>
#include <fmt/format.h>

#include <fcntl.h>
#include <unistd.h>

#include <atomic>
#include <ctime>
#include <fstream>
#include <random>

namespace {

using namespace lathe;
using namespace lathe::ui;
using Clock = std::chrono::steady_clock;
namespace fs = std::filesystem;

constexpr int rounds = 9;

double millisecondsSince(Clock::time_point start) {
    return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

/// Of all threads. Unlike the time on the clock, it holds on a busy machine.
double processorMilliseconds() {
    return static_cast<double>(std::clock()) * 1e3 / CLOCKS_PER_SEC;
}

double median(const std::vector<double>& samples) {
    return summarize(samples).median;
}

/// Runs the event loop, and notes the most processor time that one turn of it took.
class Loop {
public:
    void until(const std::function<bool()>& condition) {
        while (!condition()) {
            const double before = threadMilliseconds();
            QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
            longestTurn = std::max(longestTurn, threadMilliseconds() - before);
        }
    }

    double longestTurn = 0;

private:
    static double threadMilliseconds() {
        timespec now{};
        ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
        return static_cast<double>(now.tv_sec) * 1e3 + static_cast<double>(now.tv_nsec) / 1e6;
    }
};

/// Samples the whole process's memory that no file backs, and its page tables.
class MemoryWatch {
public:
    [[nodiscard]] double peakMegabytes() const { return static_cast<double>(peak_) * 1024 / 1e6; }

private:
    std::atomic<long> peak_ = 0;
    std::jthread thread_{[this](const std::stop_token& stop) {
        for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
            std::ifstream status("/proc/self/status");
            long kibibytes = 0;
            for (std::string line; std::getline(status, line);) {
                kibibytes += line.starts_with("RssAnon:") || line.starts_with("VmPTE:")
                                 ? std::stol(line.substr(line.find(':') + 1))
                                 : 0;
            }
            peak_ = std::max(peak_.load(), kibibytes);
        }
    }};
};

/// Random f32 with one NaN, so that the viewer has all of its work to do. Written in pieces, to stay out of the memory
/// figure.
fs::path writeSquare(const fs::path& folder, std::size_t side) {
    fs::path path = folder / fmt::format("{}.npy", side);
    std::ofstream file(path, std::ios::binary);
    file << std::string("\x93NUMPY\x01\x00\x76\x00", 10)
         << fmt::format("{:117}\n",
                        fmt::format("{{'descr': '<f4', 'fortran_order': False, 'shape': ({0}, {0}), }}", side));
    std::mt19937 random(1);
    std::normal_distribution<float> normal;
    std::vector<float> pool(std::size_t{1} << 20U);
    std::generate(pool.begin(), pool.end(), [&] { return normal(random); });
    for (std::size_t row = 0; row < side; ++row) {
        float* start = &pool[random() % (pool.size() - side)];
        const float kept = std::exchange(start[side / 3], row == side / 2 ? NAN : start[side / 3]);
        file.write(reinterpret_cast<const char*>(start), static_cast<std::streamsize>(side * sizeof(float)));
        start[side / 3] = kept;
    }
    if (!file.flush()) {
        throw std::runtime_error("cannot write " + path.string());
    }
    return path;
}

void evict(const fs::path& path) {
    const Descriptor file(::open(path.c_str(), O_RDONLY));
    ::fdatasync(file.get());
    ::posix_fadvise(file.get(), 0, 0, POSIX_FADV_DONTNEED);
}

struct Opening {
    double first = 0; ///< Until pixels of the tensor are painted.
    double sharp = 0; ///< Until every pixel has been read.
};

Opening timeOpening(TensorWindow& window, Loop& loop, const std::function<void()>& open) {
    HeatMap& map = window.view().map(outputAspect);
    Opening times;
    const QObject context;
    const auto start = Clock::now();
    QObject::connect(&map, &HeatMap::painted, &context, [&] {
        times.first = times.first == 0 ? millisecondsSince(start) : times.first;
        times.sharp = times.sharp == 0 && !map.raster().sketch ? millisecondsSince(start) : times.sharp;
    });
    open();
    loop.until([&] { return times.sharp > 0; });
    return times;
}

std::unique_ptr<TensorWindow> showWindow() {
    auto window = std::make_unique<TensorWindow>();
    window->resize(1280, 820);
    window->show();
    QCoreApplication::processEvents();
    return window;
}

void compareOpenings(const std::array<fs::path, 2>& files, bool cold) {
    std::array<std::vector<double>, 2> firsts;
    std::array<std::vector<double>, 2> sharps;
    for (int round = 0; round < 2 * rounds; ++round) {
        const fs::path& file = files.at(round % 2);
        if (cold) {
            evict(file);
        }
        Loop loop;
        const auto window = showWindow();
        const Opening times = timeOpening(*window, loop, [&] { window->open({file}); });
        firsts.at(round % 2).push_back(times.first);
        sharps.at(round % 2).push_back(times.sharp);
    }
    fmt::print("  {:44}{:8.1f}{:8.1f} ms  {:5.2f}x (target: 3x)\n",
               cold ? "first picture, from the disk" : "first picture, from the page cache", median(firsts[0]),
               median(firsts[1]), median(firsts[1]) / median(firsts[0]));
    fmt::print("  {:44}{:8.1f}{:8.1f} ms\n", "  with every pixel read", median(sharps[0]), median(sharps[1]));
}

/// The processor time from each step of a zoom, and of a pan at each zoom, to its final pixels on the screen. It stops
/// where a pixel holds one element, since larger cells cost less.
std::vector<double> timeFrames(TensorView& view, Aspect aspect, Loop& loop) {
    HeatMap& map = view.map(aspect);
    std::vector<double> frames;
    const auto frame = [&](const std::function<void()>& move) {
        const double start = processorMilliseconds();
        move();
        loop.until([&] { return view.idle(); });
        QCoreApplication::processEvents();
        frames.push_back(processorMilliseconds() - start);
    };
    for (double zoom = 1; zoom * 1.1 < map.zoomForCells(1); zoom *= 1.1) {
        frame([&] { map.zoomBy(1.1); });
        for (const Qt::Key key : {Qt::Key_Down, Qt::Key_Up}) {
            QKeyEvent press(QEvent::KeyPress, key, Qt::NoModifier);
            frame([&] { QCoreApplication::sendEvent(&map, &press); });
        }
    }
    std::sort(frames.begin(), frames.end());
    return frames;
}

void measureFiles() {
    const ScratchDirectory folder;
    const std::array files{writeSquare(folder.path(), 1024), writeSquare(folder.path(), 32768)};
    const MemoryWatch memory;
    fmt::print("f32 .npy in a window of 1280x820, median of {}    4 MB    4 GB\n", rounds);
    compareOpenings(files, true);
    std::array<double, 2> refined{};
    std::array<std::vector<double>, 2> frames;
    std::array<Loop, 2> loops;
    for (std::size_t index = 0; index < 4; ++index) {
        // The first pass brings the file back into the page cache.
        Loop& loop = loops.at(index % 2);
        const auto window = showWindow();
        const double start = processorMilliseconds();
        window->open({files.at(index % 2)});
        loop.until([&] { return window->idle(); });
        refined.at(index % 2) = processorMilliseconds() - start;
        if (const Study& study = window->view().study();
            study.statistics.nans != 1 || study.peaks[outputAspect]->marked() != 1) {
            throw std::runtime_error("the NaN was not found");
        }
        frames.at(index % 2) = timeFrames(window->view(), outputAspect, loop);
    }
    compareOpenings(files, false);
    fmt::print("Processor time\n");
    fmt::print("  {:44}{:8.1f}{:8.1f} ms\n", "exact figures, and the NaN found", refined[0], refined[1]);
    fmt::print("  {:44}{:8.1f}{:8.1f} ms  {:5.2f}x\n", "frame of a zoom or a pan, median", median(frames[0]),
               median(frames[1]), median(frames[1]) / median(frames[0]));
    fmt::print("  {:44}{:8.1f}{:8.1f} ms  {:5.2f}x\n", "  slowest", frames[0].back(), frames[1].back(),
               frames[1].back() / frames[0].back());
    fmt::print("  {:44}{:8.1f}{:8.1f} ms\n", "longest turn of the interface thread", loops[0].longestTurn,
               loops[1].longestTurn);
    fmt::print("  {:44}{:16.1f} MB  (target: 300 MB)\n", "peak memory beyond the mapping", memory.peakMegabytes());
}

void measureOneWrong() {
    constexpr std::size_t side = 10'000;
    constexpr std::size_t wrong = 6'543 * side + 2'109;
    const auto make = [](float change) {
        return HostTensor::build<float>({side, side}, [&](std::span<float> values) {
            std::minstd_rand random(2);
            std::generate(values.begin(), values.end(),
                          [&] { return std::uniform_real_distribution<float>(1, 2)(random); });
            values[wrong] += change;
        });
    };
    const HostTensor output = make(0.01F);
    const Evidence evidence{"y", output.spec(), output, make(0), {1e-4, 1e-4}};
    TensorView view;
    view.resize(700, 480);
    view.show();
    Loop loop;
    const double start = processorMilliseconds();
    view.setTensors({evidence});
    loop.until([&] { return view.idle(); });
    const double elapsed = processorMilliseconds() - start;
    HeatMap& errors = view.map(errorAspect);
    const QPointF centre = errors.rectOf(wrong).center();
    if (errors.grab().toImage().pixel(static_cast<int>(centre.x()), static_cast<int>(centre.y())) !=
        ColourMap(Ramp::error).at({255, Mark::wrong})) {
        throw std::runtime_error("the wrong element does not show");
    }
    fmt::print("One wrong element in {}: painted in a map {} pixels wide after {:.0f} ms of processor time\n",
               side * side, errors.raster().image.width(), elapsed);
}

void browse(const fs::path& container) {
    const auto window = showWindow();
    const MemoryWatch memory;
    Loop loop;
    const auto start = Clock::now();
    window->open({container});
    loop.until([&] { return window->idle(); });
    fmt::print("{}: open, and its first tensor refined, in {:.0f} ms\n", container.filename().string(),
               millisecondsSince(start));
    window->view().findChild<QAction*>("Heat map")->trigger();
    const std::string first = window->view().study().evidence.name;
    std::vector<double> pictures;
    std::vector<double> refinements;
    do {
        loop.until([&] { return window->idle(); });
        const std::string before = window->view().study().evidence.name;
        const auto pressed = Clock::now();
        window->view().findChild<QAction*>("Next tensor")->trigger();
        const HeatMap& map = window->view().map(outputAspect);
        loop.until([&] { return window->idle() || (window->view().study().evidence.name != before && map.idle()); });
        pictures.push_back(millisecondsSince(pressed));
        loop.until([&] { return window->idle(); });
        refinements.push_back(millisecondsSince(pressed));
    } while (window->view().study().evidence.name != first);
    const auto report = [](const char* what, const std::vector<double>& times) {
        fmt::print("  {:34} median {:6.1f} ms, slowest {:6.1f} ms\n", what, median(times),
                   *std::max_element(times.begin(), times.end()));
    };
    fmt::print("  {} tensors\n", pictures.size());
    report("from the key to the picture", pictures);
    report("to exact figures", refinements);
    fmt::print("  longest turn of the interface thread {:.1f} ms; peak memory beyond the mapping {:.0f} MB\n",
               loop.longestTurn, memory.peakMegabytes());
}

} // namespace

int main(int argc, char** argv) {
    try {
        const test::Sandbox sandbox;
        ::setenv("QT_QPA_PLATFORM", "offscreen", 0);
        const QApplication application(argc, argv);
        // The offscreen platform warns of each change of a layout, which would bury the figures.
        QLoggingCategory::setFilterRules("default.warning=false");
        prepareApplication();
        if (argc > 1) {
            browse(argv[1]);
        } else {
            measureFiles();
            measureOneWrong();
        }
        return 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "bench-tensor-viewer: %s\n", error.what());
        return 1;
    }
}
