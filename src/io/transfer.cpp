#include "io/transfer.hpp"

#include <algorithm>

#include "datatype/walk.hpp"
#include "io/stage.hpp"
#include "io/stripes.hpp"

namespace methane::io {
namespace {

constexpr Count window_size = 4 * mebibyte;
// Staged bytes should stay in the second-level cache, but a remote file wants few calls.
constexpr Count local_stage = 256 * kibibyte, remote_stage = window_size;
// A gap is worth passing over with the data if that costs less than a call.
constexpr Count widest_local_gap = 4 * kibibyte, widest_remote_gap = 256 * kibibyte;

// Where less than this part of the file is the rank's own, blocks are not worth reserving or mapping.
constexpr Count sparsest = 16;

Count stage_size(const Storage& storage) { return storage.is_local() ? local_stage : remote_stage; }

std::span<std::byte> front_of(const Stage& scratch, Count size) {
    return {scratch.buffer().data(), static_cast<std::size_t>(size)};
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

// With more than one write to each page, faults are cheaper than calls even if the pages are small.
bool Transfer::needs_mapping(const Window& window) const {
    constexpr Count fewest_runs = 8, longest_pitch = 3 * kibibyte;
    return writes() && window.runs >= fewest_runs && window.extent.size() / window.runs <= longest_pitch;
}

// Mapping takes every page in the window, and a write makes them all dirty.
bool Transfer::suits_mapping(const Window& window) const {
    constexpr Count longest_pitch = 8 * kibibyte;
    if (target_.storage->is_in_memory() && !writes()) return false;  // tmpfs would fill the file's holes
    const Count size = window.extent.size();
    // One call is hard to beat, unless it queues with other ranks' calls for the file's lock.
    if (window.runs == 1) return size >= huge_page && (!writes() || target_.storage->is_shared());
    return size >= 256 * kibibyte &&
           (size <= sparsest * window.range.size || size / window.runs <= longest_pitch);
}

Count Transfer::move(const Window& window) {
    using Pages = Storage::Mapping::Pages;
    constexpr int windows_between_tries = 4;
    std::optional<Count> moved;
    if (ascends_ && target_.storage->can_map() && target_.policy.sieving != Use::disable) {
        if (needs_mapping(window)) {
            moved = try_mapping(window, Pages::any);
        } else if (suits_mapping(window) && --windows_until_mapping_ < 0) {
            moved = try_mapping(window, Pages::only_large);
            windows_until_mapping_ = moved ? 0 : windows_between_tries;
        }
    }
    if (moved) return *moved;
    return suits_sieve(window) ? sieve(window) : call_for_each_run(window.range);
}

Count Transfer::call_for_each_run(Range range) {
    if (data_.is_plain()) {
        const Count moved = call_for_each_run(range, data_.borrow(range.size).data());
        data_.give_back(range.size - moved);
        return moved;
    }
    const Stage stage(std::min(range.size, stage_size(*target_.storage)));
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
    const Stage stage(std::min(window.extent.size(), stage_size(*target_.storage)));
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
    // Ranks that reserve blocks queue for the file's lock, so each takes many windows at once.
    const Extent rest = target_.view->extent_of(rest_);
    const Count windows = rest.size() / sparsest <= rest_.size ? 16 : 1;
    const Count end = std::min((rest.start / window_size + windows) * window_size, rest.end);
    return target_.storage->try_allocate({rest.start, end});
}

std::optional<Count> Transfer::try_mapping(const Window& window, Storage::Mapping::Pages pages) {
    if (!is_backed(window)) return std::nullopt;
    const Storage::Mapping mapping(*target_.storage, window.extent, target_.direction, pages);
    if (!mapping.data()) return std::nullopt;
    const auto [range, extent, runs] = window;
    if (!writes() && data_.is_plain() && runs > 1 && range.size / runs >= Count{cache_line} / 2) {
        gather_prefetching(stripes_of(*target_.view, range, extent.start), mapping.data(),
                           data_.borrow(range.size).data());
    } else {
        copy(mapping.data(), extent.start, range);
    }
    return window.range.size;
}

// Between the user's data and `image`, which holds the file's bytes from `place` on.
void Transfer::copy(std::byte* image, Count place, Range range) {
    const Buffer file = target_.view->over(image, place, range);
    if (data_.is_plain()) {
        const std::span<std::byte> memory = data_.borrow(range.size);
        return writes() ? unpack(file, range.start, memory) : pack(file, range.start, memory);
    }
    const Stage stage(std::min(range.size, 16 * kibibyte));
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
