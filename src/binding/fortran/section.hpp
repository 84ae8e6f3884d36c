// An array section with gaps, such as a(1:9:2, :). MPI treats its elements as if they lay one after another.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "binding/fortran/descriptor.hpp"

namespace methane::fortran {

// Why a section cannot be used in a call.
struct Refusal {
    int error_class;
    const char* sentence;

    // An error code with that class and sentence.
    int code(const char* procedure) const;
};

// Frees the datatypes that it is given.
class OwnedTypes {
public:
    OwnedTypes() = default;
    OwnedTypes(const OwnedTypes&) = delete;
    OwnedTypes& operator=(const OwnedTypes&) = delete;
    ~OwnedTypes();

    MPI_Datatype& add() { return types_.emplace_back(MPI_DATATYPE_NULL); }

private:
    std::vector<MPI_Datatype> types_;
};

// Runs of bytes without gaps, repeated along each axis in turn.
class Section {
public:
    explicit Section(const Descriptor& array);

    bool is_contiguous() const { return axes_.empty(); }
    std::ptrdiff_t run_size() const { return run_size_; }
    std::ptrdiff_t size() const;

    // A committed datatype for the first `count` items of a datatype whose extent divides a run. If it
    // `repeats`, its extent leads to the next `count` items; there is none if those would lie in another
    // pattern.
    std::optional<MPI_Datatype> type_of(MPI_Count count, MPI_Datatype item, MPI_Aint item_extent,
                                        bool repeats, OwnedTypes& types) const;

    // Calls visit(run, offset) for each run, with its offset among the section's bytes.
    template <typename Visit>
    void for_each_run(const Visit& visit) const {
        std::ptrdiff_t offset = 0;
        visit_axis(axes_.size() - 1, first_, offset, visit);
    }

private:
    struct Axis {
        std::ptrdiff_t length, stride;
    };

    template <typename Visit>
    void visit_axis(std::size_t axis, char* start, std::ptrdiff_t& offset, const Visit& visit) const {
        const auto [length, stride] = axes_[axis];
        for (std::ptrdiff_t i = 0; i < length; ++i) {
            if (axis > 0) {
                visit_axis(axis - 1, start + i * stride, offset, visit);
            } else {
                visit(start + i * stride, offset);
                offset += run_size_;
            }
        }
    }

    char* first_;
    std::ptrdiff_t run_size_;
    std::vector<Axis> axes_;
};

enum class Access { read, write };

// A contiguous copy of a section, for MPI to work on in its place.
class StagedSection {
public:
    // If the program runs on while MPI works, it may change the elements that MPI leaves alone. Then only
    // those that MPI changed are copied back.
    StagedSection(const Descriptor& array, Access access, bool program_runs_on);

    void* data() const { return copy_.get(); }
    void copy_in() const;
    void copy_back() const;

private:
    Section section_;
    std::ptrdiff_t element_size_;
    Access access_;
    std::unique_ptr<char[]> copy_, original_;
};

}  // namespace methane::fortran
