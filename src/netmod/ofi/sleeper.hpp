#pragma once

#include <rdma/fi_eq.h>

#include "netmod/ofi/provider.hpp"

namespace methane::netmod::ofi {

// The descriptor that a worker sleeps on. It joins the completion queue's own with a timer, for the times
// when libfabric has work to do and no way to say so.
class Sleeper {
public:
    // Null: the queue has no descriptor worth waiting on, so every sleep is a nap.
    Sleeper(fid_fabric& fabric, fid_cq* queue);

    int descriptor() const { return events_.get(); }
    // Returns false if there is work now. With `nap`, the descriptor turns readable soon in any case.
    bool arm(bool nap);
    void saw_traffic() { naps_in_a_row_ = 0; }

private:
    class File {
    public:
        explicit File(int result);
        File(const File&) = delete;
        File& operator=(const File&) = delete;
        ~File();
        int get() const { return number_; }

    private:
        int number_;
    };

    void watch(int descriptor) const;
    void set_timer(long nanoseconds);

    fid_fabric& fabric_;
    fid_cq* queue_;
    File events_, timer_;
    bool timer_set_ = false;
    int naps_in_a_row_ = 0;
};

}  // namespace methane::netmod::ofi
