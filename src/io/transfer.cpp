#include "io/transfer.hpp"

#include <algorithm>
#include <chrono>

#include "base/clock.hpp"
#include "coll/scratch.hpp"
#include "datatype/walk.hpp"

namespace methane::io {
namespace {

constexpr Count window_size = 4 * mebibyte;
// Staged bytes should stay in the second-level cache, but a remote file wants few calls.
constexpr Count local_stage = 256 * kibibyte, remote_stage = window_size;
// A gap is worth passing over with the data if that costs less than a call.
constexpr Count widest_local_gap = 4 * kibibyte, widest_remote_gap = 256 * kibibyte;

Count stage_size(const Storage& storage) { return storage.is_local() ? local_stage : remote_stage; }

std::span<std::byte> front_of(const coll::Scratch& scratch, Count size) {
    return {scratch.buffer().data(), static_cast<std::size_t>(size)};
}

double cost_since(Clock::time_point start, Count bytes) {
    return std::chrono::duration<double, std::nano>(Clock::now() - start).count() /
           static_cast<double>(bytes);
}

}  // namespace

Transfer::Transfer(const Target& target, UserData& data, bool is_locked)
    : target_(target),
      data_(data),
      rest_(target.range),
      ascends_(target.view->ascends(target.range)),
      takes_locks_(writes() && !is_locked && !target.storage->is_local() && target.storage->can_lock() &&
                   target.policy.sieving != Use::disable) {}

void Transfer::step() {
    const Window window = next_window();
    std::optional<Storage::Lock> lock;
    if (takes_locks_) lock.emplace(*target_.storage, window.extent, Direction::write);
    const Count moved = move(window);
    rest_ = {window.range.end(), moved < window.range.size ? 0 : rest_.size - moved};
}

Transfer::Window Transfer::next_window() const {
    const View& view = *target_.view;
    Range range{rest_.start, std::min(rest_.size, window_size)};
    if (ascends_)
        range.size = view.bytes_before((view.place_of(range.start) / window_size + 1) * window_size, range);
    return {range, view.extent_of(range), view.runs_in(range)};
}

bool Transfer::suits_sieve(const Window& window) const {
    const Storage& storage = *target_.storage;
    if (!ascends_ || window.runs < 3 || target_.policy.sieving == Use::disable) return false;
    if (writes() && (storage.is_local() || !storage.can_lock() || !storage.is_readable())) return false;
    const Count gap = (window.extent.size() - window.range.size) / window.runs;
    return target_.policy.sieving == Use::enable ||
           gap <= (storage.is_local() ? widest_local_gap : widest_remote_gap);
}

// With two writes to each page, or one to each of many, no other way comes close.
bool Transfer::needs_mapping(const Window& window) const {
    constexpr Count fewest_runs = 8, longest_pitch = 2 * kibibyte;
    return writes() && window.runs >= fewest_runs && window.extent.size() / window.runs <= longest_pitch;
}

// Mapping takes every page in the window, and a write makes them all dirty.
bool Transfer::suits_mapping(const Window& window) const {
    constexpr Count sparsest = 16, longest_pitch = 8 * kibibyte;
    const Count size = window.extent.size();
    if (window.runs == 1) return size >= mebibyte && target_.range.size >= 2 * window_size;
    return size >= 256 * kibibyte &&
           (size <= sparsest * window.range.size || size / window.runs <= longest_pitch);
}

Count Transfer::move(const Window& window) {
    const bool can_map = ascends_ && target_.storage->can_map() && target_.policy.sieving != Use::disable;
    const bool is_needed = can_map && needs_mapping(window);
    if (!is_needed && !(can_map && suits_mapping(window))) return move_unmapped(window);

    const Clock::time_point start = Clock::now();
    if (is_needed || mapped_cost_ <= unmapped_cost_) {
        if (const std::optional<Count> moved = try_mapping(window)) {
            mapped_cost_ = cost_since(start, window.range.size);
            return *moved;
        }
    }
    const Count moved = move_unmapped(window);
    unmapped_cost_ = cost_since(start, window.range.size);
    mapped_cost_ *= 0.9;  // so that one slow window does not rule it out for good
    return moved;
}

Count Transfer::move_unmapped(const Window& window) {
    return suits_sieve(window) ? sieve(window) : call_for_each_run(window.range);
}

Count Transfer::call_for_each_run(Range range) {
    if (data_.is_plain()) {
        const Count moved = call_for_each_run(range, data_.borrow(range.size).data());
        data_.give_back(range.size - moved);
        return moved;
    }
    const coll::Scratch stage(std::min(range.size, stage_size(*target_.storage)));
    for (Count done = 0; done < range.size;) {
        const Range piece{range.start + done, std::min(range.size - done, stage.buffer().count)};
        if (writes()) data_.take(front_of(stage, piece.size));
        const Count moved = call_for_each_run(piece, stage.buffer().data());
        if (!writes()) data_.give(front_of(stage, moved));
        done += moved;
        if (moved < piece.size) return done;
    }
    return range.size;
}

Count Transfer::call_for_each_run(Range range, std::byte* memory) const {
    Count moved = 0;
    bool is_at_end = false;
    visit_runs(target_.view->layout(), range.start, range.size, [&](Count offset, Count size) {
        if (is_at_end) return;
        const Count place = target_.view->displacement() + offset;
        const std::span<std::byte> run(memory + moved, size);
        if (writes()) target_.storage->write(place, run);
        const Count done = writes() ? size : target_.storage->read(place, run);
        moved += done;
        is_at_end = done < size;
    });
    return moved;
}

Count Transfer::sieve(const Window& window) {
    const View& view = *target_.view;
    const coll::Scratch stage(std::min(window.extent.size(), stage_size(*target_.storage)));
    for (Range rest = window.range; rest.size > 0;) {
        const Count place = view.place_of(rest.start);
        Range piece{rest.start, view.bytes_before(place + stage.buffer().count, rest)};
        const std::span<std::byte> image = front_of(stage, view.extent_of(piece).size());
        const Count present = target_.storage->read(place, image);
        if (writes()) {
            std::fill(image.begin() + present, image.end(), std::byte{0});
        } else if (present < std::ssize(image)) {
            piece.size = view.bytes_before(place + present, piece);
            if (piece.size > 0) copy(image.data(), place, piece);
            return piece.end() - window.range.start;
        }
        copy(image.data(), place, piece);
        if (writes()) target_.storage->write(place, image);
        rest = {piece.end(), rest.size - piece.size};
    }
    return window.range.size;
}

// Whether the file reaches to the window's end. A write lengthens it, but no further than the access goes.
bool Transfer::is_backed(const Window& window) {
    if (known_length_ < window.extent.end) known_length_ = target_.storage->length();
    if (known_length_ >= window.extent.end || !writes()) return known_length_ >= window.extent.end;
    const Count boundary = (window.extent.start / window_size + 1) * window_size;
    return target_.storage->try_allocate(
        {window.extent.start, std::min(boundary, target_.view->extent_of(rest_).end)});
}

std::optional<Count> Transfer::try_mapping(const Window& window) {
    if (!is_backed(window)) return std::nullopt;
    const Storage::Mapping mapping(*target_.storage, window.extent, target_.direction);
    if (!mapping.data()) return std::nullopt;
    const Clock::time_point start = Clock::now();
    copy(mapping.data(), window.extent.start, window.range);
    // The other ways copy too, so they are worth a try only if mapping costs well over its copy.
    if (unmapped_cost_ == 0) unmapped_cost_ = 2 * cost_since(start, window.range.size);
    return window.range.size;
}

// Between the user's data and `image`, which holds the file's bytes from `place` on.
void Transfer::copy(std::byte* image, Count place, Range range) {
    const Buffer file = target_.view->over(image, place, range);
    if (data_.is_plain()) {
        const std::span<std::byte> memory = data_.borrow(range.size);
        return writes() ? unpack(file, range.start, memory) : pack(file, range.start, memory);
    }
    const coll::Scratch stage(std::min(range.size, 16 * kibibyte));
    for (Count position = range.start; position < range.end(); position += stage.buffer().count) {
        const std::span<std::byte> piece =
            front_of(stage, std::min(range.end() - position, stage.buffer().count));
        if (writes()) {
            data_.take(piece);
            unpack(file, position, piece);
        } else {
            pack(file, position, piece);
            data_.give(piece);
        }
    }
}

}  // namespace methane::io
