#include "stage.hpp"

#include <fmt/core.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>

namespace methane::chaos {

int Dice::length(int most_bits) {
    const int bits = below(1 + (one_in(4) ? most_bits : std::min(most_bits, 10)));
    return one_in(2) ? (1 << bits) - 1 + below(3) : below(1 << bits);
}

Data::Data(int length, Layout layout)
    : length_(length),
      count_(length),
      stride_(layout == Layout::dense       ? 1
              : layout == Layout::backwards ? -1
                                            : 2),
      first_(stride_ < 0 ? length : 1),
      memory_(length * std::abs(stride_) + 2, untouched) {
    if (layout == Layout::dense) return;
    if (layout == Layout::spaced) {
        MPI_Type_create_resized(MPI_UNSIGNED, 0, stride_ * MPI_Aint{sizeof(Value)}, &type_);
    } else {
        MPI_Type_vector(length, 1, stride_, MPI_UNSIGNED, &type_);
        count_ = 1;
    }
    MPI_Type_commit(&type_);
}

Data::~Data() {
    if (type_ != MPI_UNSIGNED) MPI_Type_free(&type_);
}

void Data::expect(const std::vector<Value>& values, const std::string& what) {
    std::vector<Value> expected(memory_.size(), untouched);
    for (int index = 0; index < std::ssize(values); ++index)
        expected[first_ + index * stride_] = values[index];
    const auto [found, wanted] = std::mismatch(memory_.begin(), memory_.end(), expected.begin());
    if (found == memory_.end()) return;
    fail(fmt::format("{}: word {} of {} elements at stride {} is {:#x}, not {:#x}", what,
                     found - memory_.begin() - first_, values.size(), stride_, *found, *wanted));
}

void expect_equal(long long found, long long expected, const std::string& what) {
    if (found != expected) fail(fmt::format("{} is {}, not {}", what, found, expected));
}

Stage::Stage(MPI_Comm its_comm, std::uint64_t seed, int its_depth)
    : comm(its_comm), depth(its_depth), dice(seed), own_dice(0) {
    MPI_Comm_rank(comm, &rank);
    MPI_Comm_size(comm, &size);
    own_dice = Dice(dice.next() + rank);
}

// The longest sleep outlasts a peer's spinning and yielding, and lets the helper thread step in.
void Stage::dawdle() {
    if (own_dice.one_in(8)) sched_yield();
    if (own_dice.one_in(40)) usleep(own_dice.below(own_dice.one_in(8) ? 4000 : 200));
}

std::vector<MPI_Status> Stage::complete(std::vector<MPI_Request>& requests) {
    const int count = static_cast<int>(requests.size());
    std::vector<MPI_Status> statuses(count), some(count);
    std::vector<int> indices(count);
    int done = 0;
    switch (own_dice.below(5)) {
        case 0: MPI_Waitall(count, requests.data(), statuses.data()); break;
        case 1:
            while (MPI_Testall(count, requests.data(), &done, statuses.data()), !done) dawdle();
            break;
        case 2:
            for (int index = count; index-- > 0;) MPI_Wait(&requests[index], &statuses[index]);
            break;
        case 3:
            for (MPI_Status status;
                 MPI_Waitany(count, requests.data(), &done, &status), done != MPI_UNDEFINED;)
                statuses[done] = status;
            break;
        default:
            for (const auto call = own_dice.one_in(2) ? MPI_Waitsome : MPI_Testsome; done != MPI_UNDEFINED;) {
                call(count, requests.data(), &done, indices.data(), some.data());
                for (int index = 0; index < done; ++index) statuses[indices[index]] = some[index];
                dawdle();
            }
    }
    return statuses;
}

void Stage::defer(MPI_Request request, std::function<void()> check) {
    deferred_.push_back(request);
    checks_.push_back(std::move(check));
}

void Stage::finish_deferred() {
    complete(deferred_);
    for (const auto& check : checks_) check();
    deferred_.clear();
    checks_.clear();
}

}  // namespace methane::chaos
