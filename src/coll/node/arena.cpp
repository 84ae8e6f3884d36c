#include "coll/node/arena.hpp"

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "device/other_jobs.hpp"
#include "device/team.hpp"

namespace methane::coll::node {
namespace {

constexpr std::size_t most_own_boards = 16, most_idle_mappings = 32;

using MappingPtr = std::shared_ptr<const device::SharedMapping>;

struct OwnBoard {
    Geometry geometry;
    device::SharedExtent extent;
    MappingPtr mapping;

    bool is_free() const { return header_of(mapping->data()).holders.load(std::memory_order_acquire) == 0; }
};

struct Arena {
    std::mutex mutex;
    std::vector<OwnBoard> own_boards;
    std::map<std::uint64_t, MappingPtr> mappings;  // by offset, which is never used twice
};

Arena& the_arena() {
    static auto* const arena = new Arena;
    return *arena;
}

MappingPtr mapping_of(Arena& arena, device::SharedExtent extent) {
    if (extent.segment != 0) return std::make_shared<const device::SharedMapping>(device::map_shared(extent));
    if (const auto known = arena.mappings.find(extent.offset); known != arena.mappings.end())
        return known->second;
    const auto is_idle = [](const auto& entry) { return entry.second.use_count() == 1; };
    if (std::count_if(arena.mappings.begin(), arena.mappings.end(), is_idle) >= Count{most_idle_mappings})
        std::erase_if(arena.mappings, is_idle);
    MappingPtr mapping = std::make_shared<const device::SharedMapping>(device::map_shared(extent));
    return arena.mappings[extent.offset] = std::move(mapping);
}

std::optional<OwnBoard> make_board(Arena& arena, const device::Team& team, const Geometry& geometry) {
    try {
        const device::SharedExtent extent = device::reserve_shared(team, geometry.bytes());
        return OwnBoard{geometry, extent, mapping_of(arena, extent)};
    } catch (const Error&) {
        return std::nullopt;  // messages serve as well
    }
}

const OwnBoard* find_or_make(Arena& arena, const device::Team& team, const Geometry& geometry) {
    std::vector<OwnBoard>& boards = arena.own_boards;
    for (const OwnBoard& board : boards) {
        if (board.geometry == geometry && board.is_free()) return &board;
    }
    if (boards.size() == most_own_boards) {
        const auto misfit = std::find_if(boards.begin(), boards.end(), std::mem_fn(&OwnBoard::is_free));
        if (misfit == boards.end()) return nullptr;
        device::discard_shared(misfit->extent);
        boards.erase(misfit);
    }
    std::optional<OwnBoard> board = make_board(arena, team, geometry);
    return board ? &boards.emplace_back(std::move(*board)) : nullptr;
}

// Returns the first step, which is past any that earlier holders can have posted.
Step reset_for_new_holders(const OwnBoard& board) {
    const std::span seats(seats_of(board.mapping->data()), board.geometry.ranks);
    Step last = 0;
    for (const Seat& seat : seats) last = std::max(last, seat.finished.load(std::memory_order_relaxed));
    last += cells_per_seat;
    for (Seat& seat : seats) seat.finished.store(last, std::memory_order_relaxed);
    header_of(board.mapping->data()).holders.store(board.geometry.ranks, std::memory_order_release);
    return last + 1;
}

}  // namespace

Grant lend_board(const device::Team& team, const Geometry& geometry, bool is_for_persistent_call) {
    Arena& arena = the_arena();
    const std::lock_guard guard(arena.mutex);
    if (team.junction()) {
        const std::optional<OwnBoard> board =
            is_for_persistent_call ? std::nullopt : make_board(arena, team, geometry);
        return board ? Grant{board->extent, reset_for_new_holders(*board)} : Grant{};
    }
    const std::size_t lent = std::count_if(arena.own_boards.begin(), arena.own_boards.end(),
                                           [](const OwnBoard& board) { return !board.is_free(); });
    if (is_for_persistent_call && lent >= most_own_boards / 2) return {};
    const OwnBoard* board = find_or_make(arena, team, geometry);
    return board ? Grant{board->extent, reset_for_new_holders(*board)} : Grant{};
}

Lease::Lease(const Grant& grant) : extent_(grant.extent) {
    Arena& arena = the_arena();
    const std::lock_guard guard(arena.mutex);
    mapping_ = mapping_of(arena, grant.extent);
}

Lease::~Lease() {
    const bool is_last = header_of(memory()).holders.fetch_sub(1, std::memory_order_release) == 1;
    if (is_last && extent_.segment != 0 && device::knows_other_jobs()) device::discard_shared(extent_);
}

void close_arena() {
    Arena& arena = the_arena();
    const std::lock_guard guard(arena.mutex);
    arena.own_boards.clear();
    arena.mappings.clear();
}

}  // namespace methane::coll::node
