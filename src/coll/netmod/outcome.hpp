#pragma once

#include <atomic>
#include <string>

#include "coll/call.hpp"
#include "netmod/collectives.hpp"

namespace methane::coll {

// The completion of a netmod's operation, as a condition for View::until.
class NetmodOutcome : public netmod::Completion {
public:
    NetmodOutcome() {
        finish = [](netmod::Completion& self, const char* failure) noexcept {
            auto& outcome = static_cast<NetmodOutcome&>(self);
            if (failure) outcome.failure_ = failure;
            outcome.over_.store(true, std::memory_order_release);
        };
    }

    void posted(netmod::Posted result) {
        if (result == netmod::Posted::done) over_.store(true, std::memory_order_relaxed);
    }
    bool operator()() const { return over_.load(std::memory_order_acquire); }

    bool failed() const { return !failure_.empty(); }
    Error error() const {
        const bool lengths_differ = failure_ == netmod::Schedule::lengths_differ;
        return {lengths_differ ? ErrorClass::truncate : ErrorClass::other,
                "the netmod's collective failed: {}", failure_};
    }
    void report_to(Call& call) const {
        if (failed()) call.fail(error());
    }

private:
    std::atomic<bool> over_{false};
    std::string failure_;
};

inline std::span<std::byte> span_of(const Buffer& contiguous) {
    return {contiguous.data(), static_cast<std::size_t>(contiguous.bytes())};
}

}  // namespace methane::coll
