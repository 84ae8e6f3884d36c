#include "binding/fortran/staged_requests.hpp"

#include <mutex>
#include <unordered_map>

namespace methane::fortran {
namespace {

struct Staging {
    std::vector<StagedSection> copies;
    bool is_persistent, is_active;

    // Copies back once, as soon as the request has completed, whether or not the program has been told.
    void settle(MPI_Request request) {
        int done = request == MPI_REQUEST_NULL;
        if (is_active && !done) PMPI_Request_get_status(request, &done, MPI_STATUS_IGNORE);
        if (!is_active || !done) return;
        for (const StagedSection& copy : copies) copy.copy_back();
        is_active = false;
    }
};

class StagedRequests {
public:
    // Keeps it only if it is still needed.
    void put(MPI_Request request, Staging staging) {
        if (request == MPI_REQUEST_NULL || !(staging.is_active || staging.is_persistent)) return;
        const std::lock_guard hold(lock_);
        by_request_.insert_or_assign(request, std::move(staging));
        Watched::staged_count = by_request_.size();
    }
    std::optional<Staging> take(MPI_Request request) {
        const std::lock_guard hold(lock_);
        auto node = by_request_.extract(request);
        Watched::staged_count = by_request_.size();
        return node ? std::optional(std::move(node.mapped())) : std::nullopt;
    }
    // MPI may go on using the copies of a request that is freed while active, and never says for how long.
    void abandon(Staging staging) {
        const std::lock_guard hold(lock_);
        abandoned_.push_back(std::move(staging));
    }

private:
    std::mutex lock_;
    std::unordered_map<MPI_Request, Staging> by_request_;
    std::vector<Staging> abandoned_;
};

StagedRequests& staged_requests() {
    static StagedRequests& all = *new StagedRequests;
    return all;
}

}  // namespace

// Requests that are complete from the start may share a handle, so those must not be kept.
void keep_for_request(MPI_Request request, std::vector<StagedSection> copies, bool is_persistent) {
    Staging staging{std::move(copies), is_persistent, !is_persistent};
    staging.settle(request);
    staged_requests().put(request, std::move(staging));
}

// Out of the table during the call, since another thread may be given a handle that the call frees.
struct Watched::Taken {
    std::vector<std::pair<int, Staging>> by_index;
    Purpose purpose;
};

void Watched::before(int count, Purpose purpose) {
    for (int index = 0; index < count; ++index) {
        std::optional<Staging> staging = staged_requests().take(requests_[index]);
        if (!staging) continue;
        if (purpose == release) staging->settle(requests_[index]);
        if (purpose == start && !staging->is_active) {
            for (const StagedSection& copy : staging->copies) copy.copy_in();
            staging->is_active = true;
        }
        if (!taken_) taken_ = new Taken{{}, purpose};
        taken_->by_index.emplace_back(index, std::move(*staging));
    }
}

void Watched::after() {
    const std::unique_ptr<Taken> taken(taken_);
    for (auto& [index, staging] : taken->by_index) {
        const MPI_Request request = requests_[index];
        if (taken->purpose == complete) staging.settle(request);
        if (request == MPI_REQUEST_NULL && staging.is_active)
            staged_requests().abandon(std::move(staging));
        else
            staged_requests().put(request, std::move(staging));
    }
}

}  // namespace methane::fortran
