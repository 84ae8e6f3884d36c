// Windows of each flavor behind one face, for the one-sided tests.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <utility>
#include <vector>

#include "support.hpp"

namespace methane::test {

enum class Flavor { created, allocated, dynamic };

inline const auto each_flavor = testing::Values(Flavor::created, Flavor::allocated, Flavor::dynamic);

class Hints {
public:
    Hints(std::initializer_list<std::pair<const char*, const char*>> entries) {
        MPI_Info_create(&info_);
        for (const auto& [key, value] : entries) MPI_Info_set(info_, key, value);
    }
    Hints(const Hints&) = delete;
    ~Hints() { MPI_Info_free(&info_); }
    operator MPI_Info() const { return info_; }

private:
    MPI_Info info_;
};

// An array on each rank of the world, whose elements start as `initial`. Errors return.
template <typename Value>
class Array {
public:
    Array(Flavor flavor, int length, Value initial = {}, MPI_Info hints = MPI_INFO_NULL)
        : length_(length), storage_(length), data_(storage_.data()), starts_(world_size()) {
        const MPI_Aint bytes = length * MPI_Aint{sizeof(Value)};
        if (flavor == Flavor::created) {
            EXPECT_SUCCESS(MPI_Win_create(data_, bytes, sizeof(Value), hints, MPI_COMM_WORLD, &window_));
        } else if (flavor == Flavor::allocated) {
            EXPECT_SUCCESS(MPI_Win_allocate(bytes, sizeof(Value), hints, MPI_COMM_WORLD, &data_, &window_));
        } else {
            EXPECT_SUCCESS(MPI_Win_create_dynamic(hints, MPI_COMM_WORLD, &window_));
            EXPECT_SUCCESS(MPI_Win_attach(window_, data_, bytes));
            MPI_Aint start = 0;
            MPI_Get_address(data_, &start);
            MPI_Allgather(&start, 1, MPI_AINT, starts_.data(), 1, MPI_AINT, MPI_COMM_WORLD);
            step_ = sizeof(Value);
        }
        MPI_Win_set_errhandler(window_, MPI_ERRORS_RETURN);
        std::fill_n(data_, length, initial);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    Array(const Array&) = delete;
    ~Array() { EXPECT_SUCCESS(MPI_Win_free(&window_)); }

    operator MPI_Win() const { return window_; }
    Value* data() const { return data_; }
    // The displacement of an element.
    MPI_Aint at(int rank, MPI_Aint index = 0) const { return starts_[rank] + index * step_; }

    // Collective: this rank's elements, once all ranks have got here.
    std::vector<Value> settled() const {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_sync(window_);
        std::vector<Value> values(data_, data_ + length_);
        MPI_Barrier(MPI_COMM_WORLD);
        return values;
    }

private:
    int length_;
    std::vector<Value> storage_;
    Value* data_;
    std::vector<MPI_Aint> starts_;
    MPI_Aint step_ = 1;
    MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace methane::test
