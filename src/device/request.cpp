#include "device/request.hpp"

#include <algorithm>
#include <vector>

#include "base/concurrency.hpp"
#include "device/explanation.hpp"

namespace methane::device {
namespace {

// Requests that were released before they were done. Nobody waits for them, so they are swept up whenever
// their number has doubled.
struct Abandoned {
    SpinLock lock;
    std::vector<Request*> requests;
    std::size_t sweep_at = 1;
};

Abandoned& abandoned() {
    static auto* const instance = new Abandoned;
    return *instance;
}

}  // namespace

void Request::start() {
    throw Error(ErrorClass::request, "the request is not persistent, so it cannot be started");
}

void Request::explain(Explanation& explanation) const {
    explanation.unknown("an operation that is under way");
}

void Request::set_error(const Error& error) {
    if (!error_) error_ = std::make_unique<Error>(error);
}

void Request::abandon() {
    Abandoned& list = abandoned();
    {
        const Guard guard(list.lock);
        list.requests.push_back(this);
        if (list.requests.size() < list.sweep_at) return;
    }
    sweep_abandoned_requests();
}

std::size_t sweep_abandoned_requests() {
    Abandoned& list = abandoned();
    std::vector<RequestPtr> finished;  // released after the lock
    const Guard guard(list.lock);
    std::erase_if(list.requests,
                  [&](Request* request) { return request->done() && finished.emplace_back(request); });
    list.sweep_at = 2 * list.requests.size() + 1;
    return list.requests.size();
}

}  // namespace methane::device
