#include "binding/fortran/section.hpp"

#include <cstring>
#include <map>
#include <mutex>
#include <new>
#include <string>

namespace methane::fortran {
namespace {

std::unique_ptr<char[]> allocate(std::ptrdiff_t size) {
    std::unique_ptr<char[]> memory(new (std::nothrow) char[size]);
    if (!memory)
        throw Refusal{MPI_ERR_NO_MEM, "there is no memory for a contiguous copy of the array section"};
    return memory;
}

// Most runs are one number, and a copy of a known size is one instruction.
inline void copy_run(char* to, const char* from, std::ptrdiff_t size) {
    switch (size) {
        case 4: std::memcpy(to, from, 4); break;
        case 8: std::memcpy(to, from, 8); break;
        default: std::memcpy(to, from, size);
    }
}

}  // namespace

int Refusal::code(const char* procedure) const {
    static std::mutex lock;
    static auto& codes = *new std::map<std::string, int>;
    const std::lock_guard hold(lock);
    const auto [entry, is_new] = codes.try_emplace(std::string(procedure) + ": " + sentence, error_class);
    if (is_new) {
        PMPI_Add_error_code(error_class, &entry->second);
        PMPI_Add_error_string(entry->second, entry->first.c_str());
    }
    return entry->second;
}

OwnedTypes::~OwnedTypes() {
    for (MPI_Datatype& type : types_)
        if (type != MPI_DATATYPE_NULL) PMPI_Type_free(&type);
}

Section::Section(const Descriptor& array) : first_(array.first), run_size_(array.element_size) {
    for (int dimension = 0; dimension < array.rank; ++dimension) {
        const Axis axis{array.dimensions[dimension].extent(), array.byte_stride(dimension)};
        // An empty array has no gaps, and neither has an assumed-size one.
        if (axis.length <= 0 || run_size_ == 0) {
            axes_.clear();
            return;
        }
        if (axis.length == 1) continue;
        if (axes_.empty() && axis.stride == run_size_)
            run_size_ *= axis.length;
        else if (!axes_.empty() && axis.stride == axes_.back().length * axes_.back().stride)
            axes_.back().length *= axis.length;
        else
            axes_.push_back(axis);
    }
}

std::ptrdiff_t Section::size() const {
    std::ptrdiff_t bytes = run_size_;
    for (const Axis& axis : axes_) bytes *= axis.length;
    return bytes;
}

// Written with one digit for each axis, `count` says how many whole slices to take along each, outermost
// first.
std::optional<MPI_Datatype> Section::type_of(MPI_Count count, MPI_Datatype item, MPI_Aint item_extent,
                                             bool repeats, OwnedTypes& types) const {
    struct Slice {
        MPI_Datatype type;
        MPI_Count items;
        MPI_Aint stride;
    };
    std::vector<Slice> slices{{item, 1, item_extent}};
    MPI_Count length = run_size_ / item_extent;
    for (const Axis& axis : axes_) {
        const Slice inner = slices.back();
        MPI_Datatype& type = types.add();
        PMPI_Type_create_hvector_c(length, 1, inner.stride, inner.type, &type);
        slices.push_back({type, inner.items * length, axis.stride});
        length = axis.length;
    }
    if (repeats && count % slices.back().items != 0) return std::nullopt;

    std::vector<MPI_Datatype> pieces;
    std::vector<MPI_Aint> offsets{0};
    for (auto slice = slices.rbegin(); count > 0; ++slice) {
        const MPI_Count whole = count / slice->items;
        if (whole == 0) continue;
        MPI_Datatype& piece = types.add();
        PMPI_Type_create_hvector_c(whole, 1, slice->stride, slice->type, &piece);
        pieces.push_back(piece);
        offsets.push_back(offsets.back() + whole * slice->stride);
        count %= slice->items;
    }

    MPI_Datatype result = pieces.front();
    if (repeats || pieces.size() > 1) {
        const std::vector<int> ones(pieces.size(), 1);
        MPI_Datatype& joined = types.add();
        if (repeats)
            PMPI_Type_create_resized(result, 0, offsets.back(), &joined);
        else
            PMPI_Type_create_struct(static_cast<int>(ones.size()), ones.data(), offsets.data(), pieces.data(),
                                    &joined);
        result = joined;
    }
    PMPI_Type_commit(&result);
    return result;
}

StagedSection::StagedSection(const Descriptor& array, Access access, bool program_runs_on)
    : section_(array), element_size_(array.element_size), access_(access), copy_(allocate(section_.size())) {
    if (access == Access::write && program_runs_on) original_ = allocate(section_.size());
}

// MPI may write only a part of an output, so those are copied in too.
void StagedSection::copy_in() const {
    section_.for_each_run(
        [copy = copy_.get(), size = section_.run_size()](const char* run, std::ptrdiff_t offset) {
            copy_run(copy + offset, run, size);
        });
    if (original_) std::memcpy(original_.get(), copy_.get(), section_.size());
}

void StagedSection::copy_back() const {
    if (access_ == Access::read) return;
    const std::ptrdiff_t size = section_.run_size();
    if (!original_) {
        section_.for_each_run([copy = copy_.get(), size](char* run, std::ptrdiff_t offset) {
            copy_run(run, copy + offset, size);
        });
        return;
    }
    section_.for_each_run([&](char* run, std::ptrdiff_t offset) {
        for (std::ptrdiff_t at = offset; at < offset + size; at += element_size_)
            if (std::memcmp(&copy_[at], &original_[at], element_size_) != 0)
                copy_run(run + (at - offset), &copy_[at], element_size_);
    });
}

}  // namespace methane::fortran
