// The plain descriptors that the netmod table's collectives and hooks take.
#pragma once

#include "base/label.hpp"
#include "netmod/netmod.hpp"

namespace methane::netmod {

// One step of a schedule: send the data as it is now, then wait for a peer's. Either half may be absent.
struct Step {
    static constexpr int nobody = -1;
    enum class Use {
        replace,          // data = incoming
        combine_as_left,  // data = incoming op data
        combine_as_right  // data = data op incoming
    };

    Endpoint* to = nullptr;
    int from = nobody;  // the rank that the peer gives in its own schedule
    Use use = Use::replace;
};

// result = left op right, each as long as the schedule's data. It runs no user code.
struct Combine {
    void (*apply)(const Combine& self, const std::byte* left, const std::byte* right,
                  std::byte* result) noexcept;
};

// A schedule's messages carry `sent` as it is at the time. One that comes with another label than `expected`,
// or with data of another length, goes to `inspect` first, which may change `sent`.
struct Labels {
    Label sent, expected;
    void (*inspect)(Labels& self, int from, const Label& label, std::size_t bytes) noexcept;
};

// One rank's part in a small collective. Messages between two ranks with the same context and tag are used
// in the order in which they were sent, and may arrive before the receiver has started.
struct Schedule {
    static constexpr std::size_t most_bytes = 1024;
    // The failure of a rank whose peer gave data of another length.
    static constexpr const char* lengths_differ = "the ranks gave different amounts of data";

    std::uint64_t context;
    int tag;
    int rank;
    std::span<const Step> steps;
    std::span<std::byte> data;  // equally long on all ranks; empty for a barrier
    const Combine* combine = nullptr;
    Labels* labels = nullptr;  // without them, messages carry a label of zeros, and none is inspected
};

// A schedule's message that no step has used yet.
struct EarlyMessage {
    std::uint64_t context;
    int tag, rank;
    Label label;
    std::size_t bytes;
};

// What a netmod is told of a communicator.
struct CommunicatorSetup {
    std::uint64_t name;  // the same on all members, and seldom that of another communicator
    int rank, size;
    void* owner;
    // Collects `mine` from each member, by rank. One may be under way at a time, and only until the
    // communicator is ready. `done` runs later, in turn with the worker's other calls.
    void (*allgather)(void* owner, Bytes mine, std::span<std::byte> all, Completion& done) noexcept;
};

struct Reduction {
    enum class Op { sum, product, max, min, bit_and, bit_or, bit_xor };
    enum class Number { signed_integer, unsigned_integer, real };

    Op op;
    Number number;
    std::size_t width;  // of one number, in bytes
};

// A collective that the netmod carries out by its own algorithms. Buffers are contiguous and do not overlap.
struct Collective {
    enum class Kind { barrier, bcast, reduce, allreduce, allgather, alltoall };

    Kind kind;
    Bytes input = {};                  // not for bcast
    std::span<std::byte> output = {};  // for bcast, the data; for reduce, only at the root
    int root = 0;
    Reduction reduction = {};
};

// `name` tells objects apart until they are freed.
struct DatatypeDescription {
    std::uintptr_t name;
    std::int64_t size, extent;
    bool contiguous;
};

struct OpDescription {
    std::uintptr_t name;
    bool commutative;
};

}  // namespace methane::netmod
