#include "datatype/constructors.hpp"

#include <unordered_map>

#include "datatype/checked.hpp"
#include "datatype/derived.hpp"

namespace methane {
namespace {

void check_count(Count count) {
    if (count < 0) throw Error(ErrorClass::count, "count {} is negative", count);
}

// `length` consecutive elements.
TypeMap block_of(const Datatype& type, Count length) {
    if (length < 0) throw Error(ErrorClass::count, "block length {} is negative", length);
    return repeated(map_of(type), length, type.extent());
}

// Gives equal blocks one loop between them, which saves memory and lets `joined` see that they are alike.
class BlockCache {
public:
    const TypeMap& get(const Datatype& type, Count length) {
        if (&type == type_ && length == length_) return latest_;
        latest_ = type.is_contiguous(length) ? block_of(type, length) : remembered(type, length);
        type_ = &type;
        length_ = length;
        return latest_;
    }

private:
    const TypeMap& remembered(const Datatype& type, Count length) {
        const auto [entry, is_new] = blocks_[&type].try_emplace(length);
        if (is_new) entry->second = block_of(type, length);
        return entry->second;
    }

    const Datatype* type_ = nullptr;
    Count length_ = 0;
    TypeMap latest_;
    std::unordered_map<const Datatype*, std::unordered_map<Count, TypeMap>> blocks_;
};

Ref<Datatype> make_uneven_blocks(Counts lengths, Counts displacements, Count unit, const Datatype& old) {
    TypeMapBuilder builder(lengths.size());
    BlockCache blocks;
    for (std::size_t i = 0; i < lengths.size(); ++i)
        if (lengths[i] != 0)
            builder.add(blocks.get(old, lengths[i]), checked_product(displacements[i], unit));
    return make_ref<DerivedType>(builder.finish(), old);
}

Ref<Datatype> make_even_blocks(Count length, Counts displacements, Count unit, const Datatype& old) {
    TypeMapBuilder builder(displacements.size());
    const TypeMap block = block_of(old, length);
    for (const Count displacement : displacements) builder.add(block, checked_product(displacement, unit));
    return make_ref<DerivedType>(builder.finish(), old);
}

}  // namespace

Ref<Datatype> make_duplicate(const Datatype& old) {
    Ref<Datatype> type = make_ref<DerivedType>(map_of(old), old);
    if (old.is_committed()) type->commit();
    return type;
}

Ref<Datatype> make_contiguous(Count count, const Datatype& old) {
    check_count(count);
    return make_ref<DerivedType>(block_of(old, count), old);
}

Ref<Datatype> make_vector(Count count, Count length, Count stride, const Datatype& old) {
    return make_hvector(count, length, count > 1 ? checked_product(stride, old.extent()) : 0, old);
}

Ref<Datatype> make_hvector(Count count, Count length, Count byte_stride, const Datatype& old) {
    check_count(count);
    return make_ref<DerivedType>(repeated(block_of(old, length), count, byte_stride), old);
}

Ref<Datatype> make_indexed(Counts lengths, Counts displacements, const Datatype& old) {
    return make_uneven_blocks(lengths, displacements, old.extent(), old);
}

Ref<Datatype> make_hindexed(Counts lengths, Counts byte_displacements, const Datatype& old) {
    return make_uneven_blocks(lengths, byte_displacements, 1, old);
}

Ref<Datatype> make_indexed_block(Count length, Counts displacements, const Datatype& old) {
    return make_even_blocks(length, displacements, old.extent(), old);
}

Ref<Datatype> make_hindexed_block(Count length, Counts byte_displacements, const Datatype& old) {
    return make_even_blocks(length, byte_displacements, 1, old);
}

Ref<Datatype> make_struct(Counts lengths, Counts byte_displacements, std::span<const Datatype* const> types) {
    TypeMapBuilder builder(types.size());
    BlockCache blocks;
    std::vector<Member> members;
    members.reserve(types.size());
    for (std::size_t i = 0; i < types.size(); ++i) {
        builder.add(blocks.get(*types[i], lengths[i]), byte_displacements[i]);
        members.push_back({lengths[i], types[i]});
    }
    return make_ref<DerivedType>(padded(builder.finish()), std::move(members));
}

Ref<Datatype> make_resized(const Datatype& old, Count lower_bound, Count extent) {
    return make_ref<DerivedType>(resized(map_of(old), lower_bound, extent), old);
}

}  // namespace methane
