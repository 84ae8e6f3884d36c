#pragma once

#include <exception>
#include <utility>
#include <vector>

#include "base/pool.hpp"
#include "coll/blocks.hpp"
#include "datatype/pack.hpp"

namespace methane::coll {

template <typename Value>
using Vector = std::vector<Value, PoolAllocator<Value>>;

// Uninitialised working memory for `count` elements, laid out as their datatype says.
class Scratch {
public:
    Scratch() = default;
    explicit Scratch(Count count, const Datatype& type = byte_type()) {
        constexpr Count alignment = alignof(std::max_align_t);  // elements keep theirs
        const bool is_bytes = type.id() == TypeId::byte;
        const Footprint touched = is_bytes ? footprint(count, type) : footprint_for_op(count, type);
        size_ = touched.size + (is_bytes ? 0 : alignment);
        memory_ = pool.take(size_);
        buffer_ = {displaced(memory_, -(touched.start & -alignment)), count, &type};
    }
    explicit Scratch(const ConstBuffer& model) : Scratch(model.count, *model.type) {}
    Scratch(Scratch&& other) noexcept { *this = std::move(other); }
    Scratch& operator=(Scratch&& other) noexcept {
        std::swap(memory_, other.memory_);
        std::swap(size_, other.size_);
        std::swap(buffer_, other.buffer_);
        return *this;
    }
    // An algorithm that throws may leave messages on their way into this memory, so it is given up then.
    ~Scratch() {
        if (memory_ && std::uncaught_exceptions() == exceptions_before_) pool.give_back(memory_, size_);
    }

    const Buffer& buffer() const { return buffer_; }
    // For a model of the same type that is no longer than this.
    Buffer shaped_like(const ConstBuffer& model) const { return {buffer_.address, model.count, model.type}; }

private:
    void* memory_ = nullptr;
    Count size_ = 0;
    Buffer buffer_;
    int exceptions_before_ = std::uncaught_exceptions();
};

// A buffer as plain bytes, which every rank can cut at the same places whatever its datatype. They are the
// buffer's own if it is contiguous; then load() and store() cost nothing.
class Packed {
public:
    explicit Packed(const Buffer& buffer)
        : original_(buffer), bytes_(bytes_at(buffer.data(), buffer.bytes())) {
        if (!buffer.is_contiguous()) stage_bytes();
    }
    // Loaded at once, and only for reading. An input that the call overwrites is always copied.
    explicit Packed(const ConstBuffer& buffer, bool is_overwritten = false) : Packed(writable(buffer)) {
        if (is_overwritten && buffer.is_contiguous()) stage_bytes();
        if (is_overwritten || !buffer.is_contiguous()) copy(buffer, bytes_);
    }

    const Buffer& bytes() const { return bytes_; }
    void load() const {
        if (!original_.is_contiguous()) copy(original_, bytes_);
    }
    void store() const {
        if (!original_.is_contiguous()) copy(bytes_, original_);
    }

private:
    void stage_bytes() {
        staging_ = Scratch(original_.bytes());
        bytes_ = staging_.buffer();
    }

    Buffer original_, bytes_;
    Scratch staging_;
};

}  // namespace methane::coll
