#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace methane::shm {

// A page-aligned piece of a segment.
struct Extent {
    std::uint64_t offset = 0, size = 0;
    std::uint64_t segment = 0;  // for callers that have several
};

// Owns an extent's addresses in this process.
class Mapping {
public:
    Mapping() = default;
    Mapping(void* address, std::size_t size) : data_(static_cast<std::byte*>(address)), size_(size) {}
    Mapping(Mapping&& other) noexcept : data_(std::exchange(other.data_, nullptr)), size_(other.size_) {}
    Mapping& operator=(Mapping&& other) noexcept {
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
        return *this;
    }
    ~Mapping() {
        if (data_) munmap(data_, size_);
    }

    std::byte* data() const { return data_; }
    std::size_t size() const { return size_; }

private:
    std::byte* data_ = nullptr;
    std::size_t size_ = 0;
};

}  // namespace methane::shm
