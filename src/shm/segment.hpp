#pragma once

#include <atomic>

#include "base/descriptor.hpp"
#include "shm/mapping.hpp"

namespace methane::shm {

// An anonymous file that a machine's ranks share. It has no name, so nothing is left when they die, and it is
// sparse, so only touched pages take memory. Any member carves extents from it; offsets are never reused.
class Segment {
public:
    static Descriptor create_file();
    explicit Segment(Descriptor file);

    const Descriptor& file() const { return file_; }

    // The first reservation in a file starts here.
    static std::uint64_t first_offset();
    static std::uint64_t whole_pages(std::uint64_t bytes);

    Extent reserve(std::uint64_t bytes);
    Mapping map(Extent extent) const { return {file_, extent}; }
    void discard(Extent extent) const;

    // Nothing may touch shared memory between these. `file` has what the old one had.
    void close();
    void reopen(Descriptor file);

private:
    void grow_to(std::uint64_t size) const;

    Descriptor file_;
    Mapping first_page_;  // counts the bytes reserved
};

}  // namespace methane::shm
