#include "device/payload_access.hpp"

#include "base/copy.hpp"
#include "base/cpu.hpp"
#include "base/topology.hpp"
#include "datatype/pack.hpp"
#include "shm/uncached_copy.hpp"

namespace methane::device {
namespace {

// Loads a few lines one after the other, from pages of their own so that no prefetcher helps.
bool lies_far(std::span<const std::byte> bytes) {
    constexpr int lines = 4;
    constexpr Clock::duration longest_near = 75ns;
    const Clock::time_point start = Clock::now();
    std::size_t zero = 0;
    for (int line = 1; line <= lines; ++line) {
        const auto loaded = static_cast<std::size_t>(bytes[line * (bytes.size() / lines) - 1 + zero]);
        zero = loaded;
        asm volatile("" : "+r"(zero));  // or the compiler would see that the next load need not wait
        zero -= loaded;
    }
    return Clock::now() - start > lines * longest_near;
}

}  // namespace

void PayloadWriter::write(std::byte* room, std::span<const std::byte> data) {
    constexpr unsigned writes_per_timing = 4;
    if (!chooser_) chooser_ = std::make_unique<WayChooser>(false, shared_cache_bytes(), uncached_surcharge);
    const bool is_timed = writes_++ % writes_per_timing == 0;
    if (is_timed) way_ = chooser_->begin(std::ssize(data), false, Clock::now());
    (way_ == Way::packets ? copy_many_bytes : shm::copy_uncached)(room, data.data(), data.size());
    if (is_timed) chooser_->end(Clock::now());
}

void PayloadReader::unpack(const Buffer& buffer, Count offset, std::span<const std::byte> bytes) {
    constexpr unsigned reads_per_timing = 16;
    constexpr std::size_t piece = 3 * kibibyte;
    if (reads_++ % reads_per_timing == 0) is_far_ = lies_far(bytes);
    if (!is_far_) return methane::unpack(buffer, offset, bytes);
    std::size_t asked = 0;
    for (std::size_t done = 0; done < bytes.size(); done += piece) {
        for (; asked < std::min(done + 2 * piece, bytes.size()); asked += cache_line)
            __builtin_prefetch(&bytes[asked]);
        methane::unpack(buffer, offset + static_cast<Count>(done),
                        bytes.subspan(done, std::min(piece, bytes.size() - done)));
    }
}

}  // namespace methane::device
