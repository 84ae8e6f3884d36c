// The reference model: a type map written out entry by entry, as the standard defines it.
#pragma once

#include <functional>
#include <random>
#include <vector>

#include "datatype/constructors.hpp"

namespace methane::test {

struct Entry {
    Count displacement;
    Count size;
};

struct Model {
    Ref<Datatype> type{};  // what the library made of the same description
    std::vector<Entry> entries{};
    std::vector<Count> lower_markers{}, upper_markers{};
    std::vector<Count> edges{};  // of the data and its padding, which give the bounds if no marker does
    Count alignment = 1;

    Count lower_bound() const;
    Count upper_bound() const;
    Count extent() const { return upper_bound() - lower_bound(); }

    void append(const Model& part, Count displacement, Count count = 1);
    void resize(Count lower, Count upper);

    // The displacement of each packed byte of `count` elements.
    std::vector<Count> byte_displacements(Count count) const;
};

class Dice {
public:
    explicit Dice(unsigned seed) : engine_(seed) {}
    Count between(Count least, Count most) {
        return least + static_cast<Count>(engine_() % (most - least + 1));
    }
    bool one_in(Count odds) { return between(1, odds) == 1; }
    std::vector<std::byte> bytes(Count size);

private:
    std::mt19937 engine_;
};

Model basic_model(TypeId id);
Model random_model(Dice& dice, int depth);

// Runs `check` with each instruction set that the library has loops for and this processor can run.
void on_each_instruction_set(const std::function<void()>& check);

}  // namespace methane::test
