#include <map>
#include <tuple>

#include "binding/abi.hpp"
#include "binding/attributes.hpp"
#include "binding/datatypes.hpp"
#include "datatype/derived.hpp"
#include "device/netmod_hooks.hpp"

namespace methane::api {

namespace {

// Writes down a constructor's arguments, in their order, where MPI_Type_get_contents will look for them.
class Recorder {
public:
    Recorder(Combiner combiner, Width width) : recipe_{combiner}, width_(width) {}

    Recorder& integer(int value) {
        recipe_.integers.push_back(value);
        return *this;
    }
    Recorder& count(Count value) {
        if (width_ == Width::plain) return integer(static_cast<int>(value));
        recipe_.large_counts.push_back(value);
        return *this;
    }
    Recorder& address(Count value) {
        (width_ == Width::plain ? recipe_.addresses : recipe_.large_counts).push_back(value);
        return *this;
    }
    Recorder& counts(Counts values) {
        for (const Count value : values) count(value);
        return *this;
    }
    Recorder& addresses(Counts values) {
        for (const Count value : values) address(value);
        return *this;
    }
    Recorder& type(Datatype& value) {
        recipe_.types.emplace_back(&value);
        return *this;
    }
    void attach_to(Datatype& made) { as_derived(made).recipe = std::move(recipe_); }

private:
    Recipe recipe_;
    Width width_;
};

std::vector<Count> read(CountArray array, Count count, const char* name) {
    require_not_negative(count, "count", ErrorClass::count);
    array.require(count, name);
    std::vector<Count> values(count);
    for (Count i = 0; i < count; ++i) values[i] = array[i];
    return values;
}

void check_dimensions(int ndims) {
    if (ndims <= 0) throw Error(ErrorClass::arg, "ndims is {}; an array has at least one dimension", ndims);
}

bool is_fortran_kind(Combiner combiner) {
    return combiner == Combiner::f90_integer || combiner == Combiner::f90_real ||
           combiner == Combiner::f90_complex;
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
        Recorder recorder(combiner, Width::plain);
        if (type_class != TypeClass::integer) recorder.integer(abi::index_value(precision));
        recorder.integer(abi::index_value(range)).attach_to(*type);
    }
    return type;
}

}  // namespace

void type_contiguous(Count count, Datatype& old, Ref<Datatype>& made, Width width) {
    made = make_contiguous(count, old);
    Recorder(Combiner::contiguous, width).count(count).type(old).attach_to(*made);
}

void type_vector(Count count, Count length, Count stride, Datatype& old, Ref<Datatype>& made, Width width) {
    made = make_vector(count, length, stride, old);
    Recorder(Combiner::vector, width).count(count).count(length).count(stride).type(old).attach_to(*made);
}

void type_create_hvector(Count count, Count length, Count stride, Datatype& old, Ref<Datatype>& made,
                         Width width) {
    made = make_hvector(count, length, stride, old);
    Recorder(Combiner::hvector, width).count(count).count(length).address(stride).type(old).attach_to(*made);
}

void type_indexed(Count count, CountArray lengths, CountArray displacements, Datatype& old,
                  Ref<Datatype>& made, Width width) {
    const auto sizes = read(lengths, count, "blocklengths"),
               starts = read(displacements, count, "displacements");
    made = make_indexed(sizes, starts, old);
    Recorder(Combiner::indexed, width).count(count).counts(sizes).counts(starts).type(old).attach_to(*made);
}

void type_create_hindexed(Count count, CountArray lengths, CountArray displacements, Datatype& old,
                          Ref<Datatype>& made, Width width) {
    const auto sizes = read(lengths, count, "blocklengths"),
               starts = read(displacements, count, "displacements");
    made = make_hindexed(sizes, starts, old);
    Recorder(Combiner::hindexed, width)
        .count(count)
        .counts(sizes)
        .addresses(starts)
        .type(old)
        .attach_to(*made);
}

void type_create_indexed_block(Count count, Count length, CountArray displacements, Datatype& old,
                               Ref<Datatype>& made, Width width) {
    const auto starts = read(displacements, count, "displacements");
    made = make_indexed_block(length, starts, old);
    Recorder recorder(Combiner::indexed_block, width);
    recorder.count(count).count(length).counts(starts).type(old).attach_to(*made);
}

void type_create_hindexed_block(Count count, Count length, CountArray displacements, Datatype& old,
                                Ref<Datatype>& made, Width width) {
    const auto starts = read(displacements, count, "displacements");
    made = make_hindexed_block(length, starts, old);
    Recorder recorder(Combiner::hindexed_block, width);
    recorder.count(count).count(length).addresses(starts).type(old).attach_to(*made);
}

void type_create_struct(Count count, CountArray lengths, CountArray displacements, Array<Datatype> types,
                        Ref<Datatype>& made, Width width) {
    const auto sizes = read(lengths, count, "blocklengths"),
               starts = read(displacements, count, "displacements");
    types.require(count, "types");
    Recorder recorder(Combiner::struct_, width);
    std::vector<const Datatype*> members;
    for (Count i = 0; i < count; ++i) {
        Datatype& member = types[i];
        members.push_back(&member);
        recorder.type(member);
    }
    made = make_struct(sizes, starts, members);
    recorder.count(count).counts(sizes).addresses(starts).attach_to(*made);
}

void type_create_subarray(int ndims, CountArray sizes, CountArray subsizes, CountArray starts,
                          ArrayOrder order, Datatype& old, Ref<Datatype>& made, Width width) {
    check_dimensions(ndims);
    const auto whole = read(sizes, ndims, "sizes"), part = read(subsizes, ndims, "subsizes");
    const auto corner = read(starts, ndims, "starts");
    made = make_subarray(whole, part, corner, order, old);
    Recorder recorder(Combiner::subarray, width);
    recorder.integer(ndims).counts(whole).counts(part).counts(corner);
    recorder.integer(abi::order_value(order)).type(old).attach_to(*made);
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

    Recorder recorder(Combiner::darray, width);
    recorder.integer(size).integer(rank).integer(ndims).counts(whole);
    for (int i = 0; i < ndims; ++i) recorder.integer(abi::distribution_value(distributions[i]));
    for (int i = 0; i < ndims; ++i) recorder.integer(abi::distribution_argument_value(arguments[i]));
    for (int i = 0; i < ndims; ++i) recorder.integer(grid[i]);
    recorder.integer(abi::order_value(order)).type(old).attach_to(*made);
}

void type_create_resized(Datatype& old, Count lower_bound, Count extent, Ref<Datatype>& made, Width width) {
    made = make_resized(old, lower_bound, extent);
    Recorder(Combiner::resized, width).address(lower_bound).address(extent).type(old).attach_to(*made);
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
    Recorder(Combiner::dup, Width::plain).type(old).attach_to(*made);
    copy_type_attributes(old, *made);
}

void type_commit(Datatype& type) {
    type.commit();
    device::announce_commit(type);
}

void type_free(const Datatype& type) {
    if (type.is_predefined())
        throw Error(ErrorClass::type, "{} is predefined and cannot be freed", type.label());
    if (is_fortran_kind(as_derived(type).recipe.combiner))
        throw Error(ErrorClass::type, "a type from MPI_Type_create_f90_* is predefined and cannot be freed");
    device::announce_free(type);
}

}  // namespace methane::api
