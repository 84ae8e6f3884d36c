#include "datatype/pack.hpp"

#include <algorithm>

#include "datatype/derived.hpp"
#include "datatype/walk.hpp"

namespace methane {
namespace {

Count as_integer(const void* address) { return reinterpret_cast<std::intptr_t>(address); }
std::byte* as_pointer(Count address) { return displaced(static_cast<void*>(nullptr), address); }

// Packing and unpacking differ only in which way these copy. `packed` is the next packed byte.
struct Packing {
    std::byte* packed;

    void run(Count address, Count size) {
        copy_many_bytes(packed, as_pointer(address), size);
        packed += size;
    }
    void runs(Count origin, std::span<const Run> parts) {
        packed += gather_runs(packed, as_pointer(origin), parts);
    }
    void strided(const BodyRun& run, Count packed_stride, Count address, Count stride, Count count) const {
        run.copier->strided(packed, packed_stride, as_pointer(address), stride, count, run.size);
    }
    void indexed(const BodyRun& run, Count packed_stride, Count origin, const Count* offsets,
                 Count count) const {
        run.copier->gather(packed, packed_stride, as_pointer(origin), offsets, count, run.size);
    }
    void sift(const Sieve& sieve, Count packed_stride, Count address, Count stride, Count count) const {
        sieve.loops->pack(packed, packed_stride, as_pointer(address), stride, count, sieve.mask);
    }
};

struct Unpacking {
    const std::byte* packed;

    void run(Count address, Count size) {
        copy_many_bytes(as_pointer(address), packed, size);
        packed += size;
    }
    void runs(Count origin, std::span<const Run> parts) {
        packed += scatter_runs(as_pointer(origin), packed, parts);
    }
    void strided(const BodyRun& run, Count packed_stride, Count address, Count stride, Count count) const {
        run.copier->strided(as_pointer(address), stride, packed, packed_stride, count, run.size);
    }
    void indexed(const BodyRun& run, Count packed_stride, Count origin, const Count* offsets,
                 Count count) const {
        run.copier->scatter(as_pointer(origin), offsets, packed, packed_stride, count, run.size);
    }
    void sift(const Sieve& sieve, Count packed_stride, Count address, Count stride, Count count) const {
        sieve.loops->unpack(as_pointer(address), stride, packed, packed_stride, count, sieve.mask);
    }
};

// The consumer that moves what a walk finds.
template <typename Direction>
class Mover : public Direction {
public:
    void turns(const Loop& loop, Count origin, Count first, Count count) {
        if (loop.sieve.loops || !loop.body.is_run()) return move_in_tiles(loop, origin, first, count);
        move_run(loop, loop.body_runs[0], origin, first, count);
        this->packed += count * loop.body.size;
    }

private:
    [[gnu::noinline]] void move_in_tiles(const Loop& loop, Count origin, Count first, Count count) {
        const Count end = first + count;
        if (loop.sieve.loops) first += sift_turns(loop, origin + first * loop.stride, count);
        const Count tile = loop.body_runs.size() == 1 ? count : turns_per_tile(loop);
        for (; first < end; first += tile) move_tile(loop, origin, first, std::min(tile, end - first));
    }

    // Returns the number of turns that it moved.
    Count sift_turns(const Loop& loop, Count address, Count count) {
        const Sieve& sieve = loop.sieve;
        const Count groups = count / sieve.turns, group_size = sieve.turns * loop.body.size;
        if (groups == 0) return 0;
        this->sift(sieve, group_size, address, sieve.turns * loop.stride, groups);
        this->packed += groups * group_size;
        return groups * sieve.turns;
    }

    // A tile is crossed once for each run of the body, so it must stay in the first-level cache.
    static Count turns_per_tile(const Loop& loop) {
        constexpr Count tile_bytes = 4 * kibibyte, most_turns = 64;
        return std::clamp<Count>(tile_bytes / loop.body.size, 1, most_turns);
    }

    // Taking one run of the body at a time keeps the size fixed in the innermost loop.
    void move_tile(const Loop& loop, Count origin, Count first, Count count) {
        for (const BodyRun& run : loop.body_runs) {
            move_run(loop, run, origin + run.offset, first, count);
            this->packed += run.size;
        }
        this->packed += (count - 1) * loop.body.size;
    }

    void move_run(const Loop& loop, const BodyRun& run, Count origin, Count first, Count count) {
        if (loop.kind == Loop::Kind::strided) {
            this->strided(run, loop.body.size, origin + first * loop.stride, loop.stride, count);
        } else {
            this->indexed(run, loop.body.size, origin, &loop.offsets[first], count);
        }
    }
};

}  // namespace

void pack_scattered(ConstBuffer from, Count offset, std::span<std::byte> out) {
    if (out.empty()) return;
    Mover<Packing> mover{{out.data()}};
    walk(layout_of(*from.type, from.count), as_integer(from.address), offset, std::ssize(out), mover);
}

void unpack_scattered(Buffer to, Count offset, std::span<const std::byte> in) {
    if (in.empty()) return;
    Mover<Unpacking> mover{{in.data()}};
    walk(layout_of(*to.type, to.count), as_integer(to.address), offset, std::ssize(in), mover);
}

void copy_to_scattered(ConstBuffer from, Buffer to) {
    const Count size = std::min(from.bytes(), to.bytes());
    if (from.is_contiguous()) return unpack_scattered(to, 0, std::span(from.data(), size));

    alignas(cache_line) std::array<std::byte, 8 * kibibyte> scratch;
    for (Count done = 0; done < size; done += std::ssize(scratch)) {
        const std::span<std::byte> piece(scratch.data(), std::min(std::ssize(scratch), size - done));
        pack(from, done, piece);
        unpack(to, done, piece);
    }
}

void for_each_run(const Datatype& type, Count offset, Count size, const RunVisitor& visit) {
    if (size == 0) return;
    const Count count = (offset + size - 1) / type.size() + 1;
    if (type.is_contiguous(count)) return visit(type.true_lower_bound() + offset, size);
    visit_runs(layout_of(type, count), offset, size, visit);
}

}  // namespace methane
