// Where boards come from. Each process owns a bounded number, and lends them to the sets of ranks that it
// leads. Once a job has warmed up, neither lending nor giving back makes a system call.
#pragma once

#include <memory>

#include "coll/node/layout.hpp"
#include "device/node.hpp"

namespace methane::coll::node {

// Plain data, which the leader sends to the other ranks.
struct Grant {
    device::SharedExtent extent;
    Step first_step = 0;

    explicit operator bool() const { return first_step != 0; }
};

// An empty grant if all boards are taken. Persistent calls, of which a program may have any number, get one
// only while half are free. A team that spans jobs gets a board of its own, which goes with its last lease.
Grant lend_board(const device::Team& team, const Geometry& geometry, bool is_for_persistent_call);

// One rank's hold on a board. Every rank of the geometry makes one, and ends it whenever it likes.
class Lease {
public:
    explicit Lease(const Grant& grant);
    Lease(const Lease&) = delete;
    ~Lease();

    std::byte* memory() const { return mapping_->data(); }

private:
    device::SharedExtent extent_;
    std::shared_ptr<const device::SharedMapping> mapping_;
};

// When the device's shared memory goes away. Leases may outlive this.
void close_arena();

}  // namespace methane::coll::node
