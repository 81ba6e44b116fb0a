#include "host_turns.hpp"

#include <csignal>

namespace lathe {
namespace {

void signal_group(int group, int signal) {
    if (group > 0) {
        ::kill(-group, signal);
    }
}

} // namespace

HostTurns::Seat::Seat(HostTurns& turns) : turns_(turns), turn_(turns.turn_, std::defer_lock) {
    const std::scoped_lock lock(turns_.state_);
    turns_.seats_.push_back(this);
    if (turns_.taken_) {
        pause();
    }
}

HostTurns::Seat::~Seat() {
    end_turn();
    const std::scoped_lock lock(turns_.state_);
    std::erase(turns_.seats_, this);
}

void HostTurns::Seat::follow(int group) {
    const std::scoped_lock lock(turns_.state_);
    if (paused_at_) {
        signal_group(group_, SIGCONT);
        signal_group(group, SIGSTOP);
    }
    group_ = group;
}

void HostTurns::Seat::take_turn() {
    if (has_turn()) {
        return;
    }
    turn_.lock();
    const std::scoped_lock lock(turns_.state_);
    turns_.taken_ = true;
    for (Seat* other : turns_.seats_) {
        if (other != this) {
            other->pause();
        }
    }
}

void HostTurns::Seat::end_turn() {
    if (!has_turn()) {
        return;
    }
    const std::scoped_lock lock(turns_.state_);
    for (Seat* other : turns_.seats_) {
        other->resume();
    }
    turns_.taken_ = false;
    turn_.unlock();
}

HostTurns::Clock::time_point HostTurns::Seat::now() const {
    const std::scoped_lock lock(turns_.state_);
    return paused_at_.value_or(Clock::now()) - paused_for_;
}

void HostTurns::Seat::pause() {
    paused_at_ = Clock::now();
    signal_group(group_, SIGSTOP);
}

void HostTurns::Seat::resume() {
    if (paused_at_) {
        signal_group(group_, SIGCONT);
        paused_for_ += Clock::now() - *paused_at_;
        paused_at_.reset();
    }
}

} // namespace lathe
