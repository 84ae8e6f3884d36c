#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "base/descriptor.hpp"

namespace methane::shm {

// A private copy of a sparse file. It takes room only for the pages that have been touched.
class Image {
public:
    explicit Image(const Descriptor& file);
    // `file` is empty.
    void write_to(const Descriptor& file) const;

private:
    off_t size_;
    std::map<off_t, std::vector<std::byte>> pieces_;
};

}  // namespace methane::shm
