#include <map>
#include <tuple>

#include "binding/api/abi.hpp"
#include "binding/api/datatypes.hpp"
#include "datatype/derived.hpp"
#include "device/netmod_hooks.hpp"
#include "mpi/type_attributes.hpp"

namespace methane::api {

namespace {

// Writes down a constructor's arguments, in their order, where MPI_Type_get_contents will look for them.
class Recorder {
public:
    Recorder(Datatype& made, Combiner combiner, Width width)
        : recipe_(as_derived(made).recipe), width_(width) {
        recipe_.combiner = combiner;
    }

    Recorder& integer(int value) { return append(recipe_.integers, value); }
    Recorder& count(Count value) {
        return width_ == Width::plain ? integer(static_cast<int>(value))
                                      : append(recipe_.large_counts, value);
    }
    Recorder& address(Count value) {
        return append(width_ == Width::plain ? recipe_.addresses : recipe_.large_counts, value);
    }
    Recorder& counts(Counts values) {
        if (width_ == Width::plain && values.narrow()) {
            recipe_.integers.append({values.narrow(), values.size()});
        } else {
            for (std::size_t i = 0; i < values.size(); ++i) count(values[i]);
        }
        return *this;
    }
    Recorder& addresses(Counts values) {
        for (std::size_t i = 0; i < values.size(); ++i) address(values[i]);
        return *this;
    }
    Recorder& type(Datatype& value) { return append(recipe_.types, Ref<Datatype>(&value)); }

private:
    template <typename List, typename Value>
    [[gnu::always_inline]] Recorder& append(List& values, Value value) {
        values.push_back(std::move(value));
        return *this;
    }

    Recipe& recipe_;
    Width width_;
};

Counts read(CountArray array, Count count, const char* name) {
    require_not_negative(count, "count", ErrorClass::count);
    require_array(array.data(), count, name);
    return {array, static_cast<std::size_t>(count)};
}

void check_dimensions(int ndims) {
    if (ndims <= 0) throw Error(ErrorClass::arg, "ndims is {}; an array has at least one dimension", ndims);
}

// These types count as predefined: the same arguments give the same handle, and it is never freed.
Ref<Datatype> fortran_kind(Combiner combiner, TypeClass type_class, int precision, int range) {
    static auto& known = *new std::map<std::tuple<Combiner, int, int>, Ref<Datatype>>;
    static SpinLock lock;
    const Datatype& sized = type_of_kind(type_class, precision, range);
    const Guard guard(lock);
    Ref<Datatype>& type = known[{combiner, precision, range}];
    if (!type) {
        type = make_duplicate(sized);
        Recorder recorder(*type, combiner, Width::plain);
        if (type_class != TypeClass::integer) recorder.integer(abi::index_value(precision));
        recorder.integer(abi::index_value(range));
    }
    return type;
}

}  // namespace

void type_contiguous(Count count, Datatype& old, Ref<Datatype>& made, Width width) {
    made = make_contiguous(count, old);
    Recorder(*made, Combiner::contiguous, width).count(count).type(old);
}

void type_vector(Count count, Count length, Count stride, Datatype& old, Ref<Datatype>& made, Width width) {
    made = make_vector(count, length, stride, old);
    Recorder(*made, Combiner::vector, width).count(count).count(length).count(stride).type(old);
}

void type_create_hvector(Count count, Count length, Count stride, Datatype& old, Ref<Datatype>& made,
                         Width width) {
    made = make_hvector(count, length, stride, old);
    Recorder(*made, Combiner::hvector, width).count(count).count(length).address(stride).type(old);
}

void type_indexed(Count count, CountArray lengths, CountArray displacements, Datatype& old,
                  Ref<Datatype>& made, Width width) {
    const auto sizes = read(lengths, count, "blocklengths"),
               starts = read(displacements, count, "displacements");
    made = make_indexed(sizes, starts, old);
    Recorder(*made, Combiner::indexed, width).count(count).counts(sizes).counts(starts).type(old);
}

void type_create_hindexed(Count count, CountArray lengths, CountArray displacements, Datatype& old,
                          Ref<Datatype>& made, Width width) {
    const auto sizes = read(lengths, count, "blocklengths"),
               starts = read(displacements, count, "displacements");
    made = make_hindexed(sizes, starts, old);
    Recorder(*made, Combiner::hindexed, width).count(count).counts(sizes).addresses(starts).type(old);
}

void type_create_indexed_block(Count count, Count length, CountArray displacements, Datatype& old,
                               Ref<Datatype>& made, Width width) {
    const auto starts = read(displacements, count, "displacements");
    made = make_indexed_block(length, starts, old);
    Recorder recorder(*made, Combiner::indexed_block, width);
    recorder.count(count).count(length).counts(starts).type(old);
}

void type_create_hindexed_block(Count count, Count length, CountArray displacements, Datatype& old,
                                Ref<Datatype>& made, Width width) {
    const auto starts = read(displacements, count, "displacements");
    made = make_hindexed_block(length, starts, old);
    Recorder recorder(*made, Combiner::hindexed_block, width);
    recorder.count(count).count(length).addresses(starts).type(old);
}

void type_create_struct(Count count, CountArray lengths, CountArray displacements, Array<Datatype> types,
                        Ref<Datatype>& made, Width width) {
    const auto sizes = read(lengths, count, "blocklengths"),
               starts = read(displacements, count, "displacements");
    types.require(count, "types");
    ShortList<Datatype*, 8> members;
    for (Count i = 0; i < count; ++i) members.push_back(&types[i]);
    made = make_struct(sizes, starts, {members.data(), members.size()});
    Recorder recorder(*made, Combiner::struct_, width);
    for (Datatype* member : members) recorder.type(*member);
    recorder.count(count).counts(sizes).addresses(starts);
}

void type_create_subarray(int ndims, CountArray sizes, CountArray subsizes, CountArray starts,
                          ArrayOrder order, Datatype& old, Ref<Datatype>& made, Width width) {
    check_dimensions(ndims);
    const auto whole = read(sizes, ndims, "sizes"), part = read(subsizes, ndims, "subsizes");
    const auto corner = read(starts, ndims, "starts");
    made = make_subarray(whole, part, corner, order, old);
    Recorder recorder(*made, Combiner::subarray, width);
    recorder.integer(ndims).counts(whole).counts(part).counts(corner);
    recorder.integer(abi::order_value(order)).type(old);
}

void type_create_darray(int size, int rank, int ndims, CountArray sizes, Array<Distribution> distributions,
                        Array<int> arguments, const int* grid, ArrayOrder order, Datatype& old,
                        Ref<Datatype>& made, Width width) {
    check_dimensions(ndims);
    const auto whole = read(sizes, ndims, "gsizes");
    distributions.require(ndims, "distribs");
    arguments.require(ndims, "dargs");
    require_array(grid, ndims, "psizes");
    std::vector<DistributedDimension> dimensions(ndims);
    for (int i = 0; i < ndims; ++i) dimensions[i] = {whole[i], distributions[i], arguments[i], grid[i]};
    made = make_darray(size, rank, dimensions, order, old);

    Recorder recorder(*made, Combiner::darray, width);
    recorder.integer(size).integer(rank).integer(ndims).counts(whole);
    for (int i = 0; i < ndims; ++i) recorder.integer(abi::distribution_value(distributions[i]));
    for (int i = 0; i < ndims; ++i) recorder.integer(abi::distribution_argument_value(arguments[i]));
    for (int i = 0; i < ndims; ++i) recorder.integer(grid[i]);
    recorder.integer(abi::order_value(order)).type(old);
}

void type_create_resized(Datatype& old, Count lower_bound, Count extent, Ref<Datatype>& made, Width width) {
    made = make_resized(old, lower_bound, extent);
    Recorder(*made, Combiner::resized, width).address(lower_bound).address(extent).type(old);
}

void type_create_f90_real(int precision, int range, Ref<Datatype>& made) {
    made = fortran_kind(Combiner::f90_real, TypeClass::real, precision, range);
}

void type_create_f90_complex(int precision, int range, Ref<Datatype>& made) {
    made = fortran_kind(Combiner::f90_complex, TypeClass::complex, precision, range);
}

void type_create_f90_integer(int range, Ref<Datatype>& made) {
    made = fortran_kind(Combiner::f90_integer, TypeClass::integer, undefined, range);
}

void type_dup(Datatype& old, Ref<Datatype>& made) {
    made = make_duplicate(old);
    Recorder(*made, Combiner::dup, Width::plain).type(old);
    type_attributes::copy(old, *made);
}

void type_commit(Datatype& type) {
    type.commit();
    device::announce_commit(type);
}

void type_free(const Datatype& type) {
    if (type.is_predefined())
        throw Error(ErrorClass::type, "{} is predefined and cannot be freed", type.label());
    if (is_elementary(type))
        throw Error(ErrorClass::type, "a type from MPI_Type_create_f90_* is predefined and cannot be freed");
    device::announce_free(type);
}

}  // namespace methane::api
