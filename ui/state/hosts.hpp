// The other machines that the user has added. Each is reached on a thread of its own, so none holds up anything else.
#pragma once

#include "lane.hpp"

#include <lathe/compute/op_plan.hpp>

namespace lathe::ui {

class Runner;

class Hosts : public QObject {
    Q_OBJECT
public:
    struct Host {
        std::string name;
        bool busy = false; ///< Connecting, or copying the worker.
        bool failed = false;
        bool needsCopy = false;
        QString message;       ///< What it is doing, why it failed, or a warning.
        HardwareList hardware; ///< As last seen: a run connects by itself.
        std::vector<OpSupport> support;
    };

    /// Reads the stored hosts, and connects to them.
    explicit Hosts(Runner* runner);
    ~Hosts() override;
    [[nodiscard]] static Hosts& of(const Runner& runner);

    [[nodiscard]] const std::vector<Host>& all() const { return hosts_; }
    [[nodiscard]] const Host& named(const std::string& name) const;
    /// Why the last name was refused, or why the list is not kept.
    [[nodiscard]] const QString& problem() const { return problem_; }
    [[nodiscard]] bool idle() const;

    /// False for a bad name.
    bool add(const std::string& name);
    void remove(const std::string& name);
    void reconnect(const std::string& name) { reach(name, false); }
    void copyWorker(const std::string& name) { reach(name, true); }

signals:
    void changed();
    void hardwareChanged();
    /// `fraction` is negative when it is unknown.
    void progressed(const std::string& host, const QString& text, double fraction);

private:
    [[nodiscard]] Host& entry(const std::string& name);
    void reach(const std::string& name, bool copy);

    std::vector<Host> hosts_;
    QString problem_;
    std::map<std::string, Lane> lanes_; ///< A removed host's stays, so that nobody waits for its thread.
    Lane disk_;
};

} // namespace lathe::ui
