// Lets a long command end in good order on a signal.
#pragma once

#include <array>
#include <atomic>
#include <csignal>
#include <thread>

namespace lathe::cli {

/// While it lives, Ctrl-C and SIGTERM ask for a stop instead of ending the program.
class Interruption {
public:
    Interruption() {
        received = 0;
        for (const int signal : handled) {
            std::signal(signal, [](int number) {
                received = number;
                std::signal(number, SIG_DFL);
            });
        }
    }
    ~Interruption() {
        for (const int signal : handled) {
            std::signal(signal, SIG_DFL);
        }
    }
    Interruption(const Interruption&) = delete;
    Interruption& operator=(const Interruption&) = delete;

    [[nodiscard]] std::stop_token token() const { return source_.get_token(); }
    [[nodiscard]] static int signal() { return received; }

private:
    static constexpr std::array handled{SIGINT, SIGTERM};
    static inline std::atomic<int> received;

    std::stop_source source_;
    // A handler may not take the locks that a stop does.
    std::jthread watcher_{[this](const std::stop_token& ended) {
        while (!ended.stop_requested() && received == 0) {
            std::this_thread::sleep_for(std::chrono::milliseconds(20));
        }
        source_.request_stop();
    }};
};

} // namespace lathe::cli
