#include "shm/image.hpp"

#include <algorithm>

#include "base/constants.hpp"

namespace methane::shm {

Image::Image(const Descriptor& file)
    : size_(check_system(lseek(file.get(), 0, SEEK_END), "save shared memory")) {
    constexpr off_t longest_piece = 64 * mebibyte;  // one call moves that much of a file in memory
    for (off_t start = 0; (start = lseek(file.get(), start, SEEK_DATA)) >= 0;) {
        const off_t end = check_system(lseek(file.get(), start, SEEK_HOLE), "save shared memory");
        std::vector<std::byte>& piece = pieces_[start];
        piece.resize(std::min(end - start, longest_piece));
        if (pread(file.get(), piece.data(), piece.size(), start) != std::ssize(piece))
            throw_system_error("save shared memory");
        start += std::ssize(piece);
    }
    if (errno != ENXIO) throw_system_error("save shared memory");
}

void Image::write_to(const Descriptor& file) const {
    check_system(ftruncate(file.get(), size_), "restore shared memory");
    for (const auto& [start, piece] : pieces_) {
        if (pwrite(file.get(), piece.data(), piece.size(), start) != std::ssize(piece))
            throw_system_error("restore shared memory");
    }
}

}  // namespace methane::shm
