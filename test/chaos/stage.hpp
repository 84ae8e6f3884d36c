// What the steps of a random program share. Every rank of a communicator throws the same dice, so each knows
// the whole program, plays its own part, and can work out what it must receive.
#pragma once

#include <mpi.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace methane::chaos {

using Value = unsigned;

// The splitmix64 generator. Unlike <random>'s distributions, it gives the same numbers everywhere.
class Dice {
public:
    explicit Dice(std::uint64_t seed) : state_(seed) {}

    std::uint64_t next() {
        std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
        mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
        mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
        return mixed ^ mixed >> 31;
    }
    int below(int limit) { return static_cast<int>(next() % static_cast<unsigned>(limit)); }
    bool one_in(int cases) { return below(cases) == 0; }
    // A number of elements up to 2^most_bits: mostly few, and often next to a power of two.
    int length(int most_bits);

private:
    std::uint64_t state_;
};

// Element `index` of the data that the other arguments name.
inline Value value_of(std::uint64_t name, int from, int to, int index) {
    return static_cast<Value>(
        Dice(name + (std::uint64_t(from) << 48) + (std::uint64_t(to) << 32) + index).next());
}

// In the first two, count() is the number of elements, so a collective can cut them into blocks.
enum class Layout { dense, spaced, vector, backwards };

// Elements in memory, with a datatype that describes them. Whatever is not set holds `untouched`.
class Data {
public:
    static constexpr Value untouched = 0xdeadbeef;

    Data(int length, Layout layout);
    Data(const Data&) = delete;
    ~Data();

    Value& operator[](int index) { return memory_[first_ + index * stride_]; }
    void* address() { return &memory_[first_]; }
    int count() const { return count_; }
    int length() const { return length_; }
    MPI_Datatype type() const { return type_; }

    // Fails unless the elements start with these, and all other memory is untouched.
    void expect(const std::vector<Value>& values, const std::string& what);

private:
    int length_, count_, stride_, first_;
    std::vector<Value> memory_;
    MPI_Datatype type_ = MPI_UNSIGNED;
};

// Ends the job, naming the seed.
[[noreturn]] void fail(const std::string& what);
void expect_equal(long long found, long long expected, const std::string& what);

// One thread's part on one communicator.
class Stage {
public:
    Stage(MPI_Comm its_comm, std::uint64_t seed, int its_depth);

    // Sometimes lets time pass.
    void dawdle();
    // Completes them all, by one of the waits and tests.
    std::vector<MPI_Status> complete(std::vector<MPI_Request>& requests);
    // Leaves an operation under way during the steps that follow.
    void defer(MPI_Request request, std::function<void()> check);
    void finish_deferred();

    MPI_Comm comm;
    int rank = 0, size = 0;
    int depth;  // of communicators made from communicators
    Dice dice;
    Dice own_dice;  // for what the other ranks need not know

private:
    std::vector<MPI_Request> deferred_;
    std::vector<std::function<void()>> checks_;
};

// The steps.
void exchange_messages(Stage& stage);
void share_receives_between_threads(Stage& stage);
void run_collective(Stage& stage);
void access_window(Stage& stage);

}  // namespace methane::chaos
