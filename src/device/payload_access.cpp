#include "device/payload_access.hpp"

#include "base/clock.hpp"
#include "base/copy.hpp"
#include "base/cpu.hpp"
#include "datatype/pack.hpp"
#include "shm/uncached_copy.hpp"

namespace methane::device {

// Loads a few lines one after the other, from pages of their own so that no prefetcher helps.
bool Distance::measure(std::span<const std::byte> bytes) {
    constexpr int lines = 4;
    constexpr Clock::duration longest_near = 60ns;
    const Clock::time_point start = Clock::now();
    std::size_t zero = 0;
    for (int line = 1; line <= lines; ++line) {
        const auto loaded = static_cast<std::size_t>(bytes[line * (bytes.size() / lines) - 1 + zero]);
        zero = loaded;
        asm volatile("" : "+r"(zero));  // or the compiler would see that the next load need not wait
        zero -= loaded;
    }
    const bool was_near = std::exchange(is_near_, Clock::now() - start <= lines * longest_near);
    return is_near_ != was_near;
}

void PayloadWriter::write(std::byte* room, std::span<const std::byte> data) {
    distance_.note({room, data.size()});
    if (distance_.is_near()) return copy_many_bytes(room, data.data(), data.size());
    write_for_distant_reader(room, data);
}

void PayloadWriter::write_for_distant_reader(std::byte* room, std::span<const std::byte> data) {
    constexpr unsigned writes_per_timing = 4;
    // Uncached stores leave the reader to fetch the data from memory, which the writer does not see.
    constexpr float uncached_surcharge = 2.25F;
    const auto copy = [&] {
        (is_uncached_ ? shm::copy_uncached : copy_many_bytes)(room, data.data(), data.size());
    };
    if (writes_++ % writes_per_timing != 0) return copy();
    is_uncached_ = trials_.choose(2) == 1;
    const Clock::time_point start = Clock::now();
    copy();
    const float cost = static_cast<float>((Clock::now() - start).count()) / static_cast<float>(data.size());
    trials_.record(is_uncached_ ? 1 : 0, is_uncached_ ? cost * uncached_surcharge : cost);
}

void PayloadReader::unpack(const Buffer& buffer, Count offset, std::span<const std::byte> bytes) const {
    constexpr std::size_t piece = 3 * kibibyte;
    if (bytes.size() <= always_prefetched || distance_.is_near() || is_prefetched_)
        return methane::unpack(buffer, offset, bytes);
    std::size_t asked = 0;
    for (std::size_t done = 0; done < bytes.size(); done += piece) {
        for (; asked < std::min(done + 2 * piece, bytes.size()); asked += cache_line)
            __builtin_prefetch(&bytes[asked]);
        methane::unpack(buffer, offset + static_cast<Count>(done),
                        bytes.subspan(done, std::min(piece, bytes.size() - done)));
    }
}

}  // namespace methane::device
