// Requests that work on copies of array sections. Fortran's waits and tests copy the results back.
#pragma once

#include <atomic>

#include "binding/fortran/section.hpp"

namespace methane::fortran {

void keep_for_request(MPI_Request request, std::vector<StagedSection> copies, bool is_persistent);

// The requests of a call that may start, complete or free them. While no request has copies, it costs one
// load.
class Watched {
public:
    enum Purpose { complete, start, release };

    Watched(MPI_Request* requests, int count, Purpose purpose = complete) : requests_(requests) {
        if (staged_count.load(std::memory_order_relaxed) > 0) [[unlikely]]
            before(count, purpose);
    }
    Watched(const Watched&) = delete;
    Watched& operator=(const Watched&) = delete;
    ~Watched() {
        if (taken_) [[unlikely]]
            after();
    }
    operator MPI_Request*() const { return requests_; }

    static inline std::atomic<std::size_t> staged_count = 0;

private:
    struct Taken;

    void before(int count, Purpose purpose);
    void after();

    MPI_Request* requests_;
    Taken* taken_ = nullptr;
};

}  // namespace methane::fortran
