// What the conformance tests share. They drive a netmod through its table alone, with several workers in one
// process.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <list>
#include <optional>

#include "netmod/environment.hpp"
#include "netmod/loader.hpp"

namespace methane::netmod {

using Data = std::vector<std::byte>;

// Differs between seeds, and does not repeat along its length.
Data pattern(std::size_t length, unsigned seed);

// Points METHANE_NETMOD_PATH at the build tree's plug-ins.
void use_build_tree();

// Removes UCX's settings from the environment. libfabric reads its own only once in a process, so
// ofi_providers.sh varies those from outside.
void forget_network_settings();

// A completion that remembers what happened to it.
struct Outcome : Completion {
    Outcome();
    // Takes the result of the entry that was given this completion.
    void posted(Posted result) { finished += result == Posted::done; }

    int finished = 0;
    std::string failure;
};

// One worker, and all that it was told.
class Side {
public:
    explicit Side(const Netmod& table);
    Side(const Side&) = delete;
    Side& operator=(const Side&) = delete;
    ~Side();

    Endpoint& connect(Side& other, int peer);
    bool progress();

    Limits limits{};
    Worker* worker;
    std::vector<Data> received;
    std::vector<int> failed_peers;
    std::function<void(Bytes)> on_message;

private:
    const Netmod& table_;
};

// A netmod and the transport that it is pinned to.
struct Variant {
    std::string name, netmod;
    Variables variables;
    bool notices_lost_peers = true;  // at once, and without sending to them
};
std::vector<Variant> variants();
void PrintTo(const Variant& variant, std::ostream* out);

class Conformance : public testing::TestWithParam<Variant> {
protected:
    void SetUp() override;
    void TearDown() override;

    Side& add_side() { return sides_.emplace_back(*table); }
    void close(Side& side);

    // Progresses all workers until `ready`; false after some seconds.
    [[nodiscard]] bool eventually(const std::function<bool()>& ready);
    // Whether the operation finishes once and well.
    [[nodiscard]] testing::AssertionResult succeeds(const Outcome& outcome);
    // Progresses all workers for long enough to show an event that should not come.
    void settle();

    const Netmod* table = nullptr;
    Side *left = nullptr, *right = nullptr;

private:
    std::optional<TemporaryVariables> variables_;
    std::list<Side> sides_;
};

}  // namespace methane::netmod
