#include "hosts.hpp"

#include "runner.hpp"
#include "strings.hpp"

#include <lathe/engine/hosts.hpp>
#include <lathe/engine/ssh.hpp>
#include <lathe/engine/worker_copy.hpp>

#include <algorithm>

namespace lathe::ui {
namespace {

constexpr int reaching = 0;

/// A button takes the place of the command that the message ends with.
QString withoutCommand(std::string_view message) {
    return toSentence(message.substr(0, message.find("; 'lathe hosts install")));
}

} // namespace

Hosts::Hosts(Runner* runner) : QObject(runner) {
    connect(&disk_, &Lane::failed, this, [this](const QString& cause) {
        problem_ = Tr::tr("Hosts are not being remembered. %1").arg(cause);
        emit changed();
    });
    disk_.post([this](const auto&) -> Lane::Reply {
        return [this, names = stored_hosts()] {
            for (const std::string& name : names) {
                reconnect(name);
            }
        };
    });
}

Hosts::~Hosts() {
    for (auto& lane : lanes_) {
        lane.second.cancel(reaching);
    }
}

Hosts& Hosts::of(const Runner& runner) {
    return *runner.findChild<Hosts*>();
}

const Hosts::Host& Hosts::named(const std::string& name) const {
    return *std::ranges::find(hosts_, name, &Host::name);
}

Hosts::Host& Hosts::entry(const std::string& name) {
    const auto found = std::ranges::find(hosts_, name, &Host::name);
    return found != hosts_.end() ? *found : hosts_.emplace_back(Host{name});
}

bool Hosts::idle() const {
    return disk_.idle() && std::ranges::all_of(lanes_, [](const auto& lane) { return lane.second.idle(); });
}

bool Hosts::add(const std::string& name) {
    try {
        check_host_name(name);
    } catch (const Error& error) {
        problem_ = toSentence(error.what());
        emit changed();
        return false;
    }
    problem_.clear();
    disk_.post([name](const auto&) {
        add_host(name);
        return Lane::Reply();
    });
    reconnect(name);
    return true;
}

void Hosts::remove(const std::string& name) {
    lanes_[name].cancel(reaching);
    disk_.post([name](const auto&) {
        remove_host(name);
        return Lane::Reply();
    });
    std::erase_if(hosts_, [&](const Host& host) { return host.name == name; });
    emit hardwareChanged();
    emit changed();
}

void Hosts::reach(const std::string& name, bool copy) {
    Lane& lane = lanes_[name];
    lane.cancel(reaching);
    lane.postLatest(reaching, [this, &lane, name, copy](const std::stop_token& stop) -> Lane::Reply {
        const Control control{stop, [&](const Progress& progress) {
                                  lane.tell([this, name, progress] {
                                      entry(name).message = toQt(progress.text) + "…";
                                      emit progressed(name, entry(name).message, progress.fraction);
                                  });
                              }};
        try {
            if (copy) {
                copy_worker(name, control);
            }
            return [this, name, report = ask_host(name, control, true)] {
                entry(name) = {.name = name,
                               .message = toSentence(report.warning),
                               .hardware = report.hardware,
                               .support = report.ops.support};
                emit hardwareChanged();
                emit changed();
            };
        } catch (const std::exception& error) {
            const auto* own = dynamic_cast<const HostError*>(&error);
            return [this, name, needsCopy = own != nullptr ? own->needs_copy() : copy,
                    cause = withoutCommand(error.what())] {
                Host& host = entry(name);
                host.busy = false;
                host.failed = true;
                host.needsCopy = needsCopy;
                host.message = cause;
                emit changed();
            };
        }
    });
    Host& host = entry(name);
    host.busy = true;
    host.message = Tr::tr("Connecting…");
    emit changed();
}

} // namespace lathe::ui
