#include "access_observer.hpp"

#include <utility>

namespace lathe {
namespace {

thread_local AccessObserver* observer = nullptr;

} // namespace

AccessObserver::AccessObserver() : earlier_(std::exchange(observer, this)) {}

AccessObserver::~AccessObserver() {
    observer = earlier_;
}

AccessObserver* AccessObserver::current() {
    return observer;
}

} // namespace lathe
