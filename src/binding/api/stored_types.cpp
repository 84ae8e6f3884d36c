#include "binding/api/stored_types.hpp"

#include <unordered_map>

#include "binding/api/abi.hpp"
#include "datatype/derived.hpp"

namespace methane::api {
namespace {

// Reads a constructor's arguments back in the order in which they were recorded.
class Arguments {
public:
    explicit Arguments(const Recipe& recipe) : recipe_(recipe) {}

    int integer() { return recipe_.integers[integers_++]; }
    Count count() { return is_wide() ? recipe_.large_counts[large_counts_++] : integer(); }
    Count address() { return is_wide() ? count() : recipe_.addresses[addresses_++]; }
    std::vector<Count> counts(Count length) { return several(length, &Arguments::count); }
    std::vector<Count> addresses(Count length) { return several(length, &Arguments::address); }
    ArrayOrder order() {
        return integer() == abi::order_value(ArrayOrder::c) ? ArrayOrder::c : ArrayOrder::fortran;
    }

private:
    bool is_wide() const { return !recipe_.large_counts.empty(); }
    std::vector<Count> several(Count length, Count (Arguments::*next)()) {
        std::vector<Count> values(length);
        for (Count& value : values) value = (this->*next)();
        return values;
    }

    const Recipe& recipe_;
    std::size_t integers_ = 0, addresses_ = 0, large_counts_ = 0;
};

Ref<Datatype> remake_subarray(Arguments& given, const Datatype& old) {
    const int dimensions = given.integer();
    const auto sizes = given.counts(dimensions), subsizes = given.counts(dimensions),
               starts = given.counts(dimensions);
    return make_subarray(sizes, subsizes, starts, given.order(), old);
}

Ref<Datatype> remake_darray(Arguments& given, const Datatype& old) {
    const int processes = given.integer(), rank = given.integer();
    std::vector<DistributedDimension> dimensions(given.integer());
    for (DistributedDimension& each : dimensions) each.size = given.count();
    for (DistributedDimension& each : dimensions) {
        const int value = given.integer();
        for (const Distribution known : {Distribution::block, Distribution::cyclic, Distribution::none})
            if (abi::distribution_value(known) == value) each.distribution = known;
    }
    for (DistributedDimension& each : dimensions) {
        each.argument = given.integer();
        if (each.argument == abi::distribution_argument_value(default_distribution_argument))
            each.argument = default_distribution_argument;
    }
    for (DistributedDimension& each : dimensions) each.processes = given.integer();
    return make_darray(processes, rank, dimensions, given.order(), old);
}

Ref<Datatype> remake(const Recipe& recipe, const std::vector<const Datatype*>& members) {
    Arguments given(recipe);
    const auto old = [&]() -> const Datatype& { return *members.front(); };
    switch (recipe.combiner) {
        case Combiner::contiguous: return make_contiguous(given.count(), old());
        case Combiner::vector:
        case Combiner::hvector: {
            const Count count = given.count(), length = given.count();
            return recipe.combiner == Combiner::vector ? make_vector(count, length, given.count(), old())
                                                       : make_hvector(count, length, given.address(), old());
        }
        case Combiner::indexed:
        case Combiner::hindexed:
        case Combiner::struct_: {
            const Count count = given.count();
            const std::vector<Count> lengths = given.counts(count);
            if (recipe.combiner == Combiner::indexed)
                return make_indexed(lengths, given.counts(count), old());
            return recipe.combiner == Combiner::hindexed
                       ? make_hindexed(lengths, given.addresses(count), old())
                       : make_struct(lengths, given.addresses(count), members);
        }
        case Combiner::indexed_block:
        case Combiner::hindexed_block: {
            const Count count = given.count(), length = given.count();
            return recipe.combiner == Combiner::indexed_block
                       ? make_indexed_block(length, given.counts(count), old())
                       : make_hindexed_block(length, given.addresses(count), old());
        }
        case Combiner::subarray: return remake_subarray(given, old());
        case Combiner::darray: return remake_darray(given, old());
        case Combiner::resized: {
            const Count lower_bound = given.address();
            return make_resized(old(), lower_bound, given.address());
        }
        default: return make_duplicate(old());
    }
}

class Translator {
public:
    explicit Translator(const io::Representation& representation) : sizes_(representation) {}

    const Datatype& translate(const Datatype& type) {
        if (type.is_predefined() && type.size() == 0) return type;  // MPI_LB and MPI_UB
        Ref<Datatype>& made = known_[&type];
        if (made) return *made;
        if (is_elementary(type)) return *(made = make_contiguous(sizes_.of(type), byte_type()));
        const Recipe& recipe = as_derived(type).recipe;
        std::vector<const Datatype*> members;
        members.reserve(recipe.types.size());
        for (const Ref<Datatype>& member : recipe.types) members.push_back(&translate(*member));
        return *(made = remake(recipe, members));
    }

private:
    io::StoredSizes sizes_;
    std::unordered_map<const Datatype*, Ref<Datatype>> known_;
};

}  // namespace

Ref<const Datatype> stored_form(const Datatype& type, const io::Representation& representation) {
    if (representation.kind == io::Representation::Kind::native) return &type;
    Translator translator(representation);
    return &translator.translate(type);
}

}  // namespace methane::api
