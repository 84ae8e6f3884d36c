// Attributes between the languages. One that C sets is an address, which Fortran reads as an integer. One
// that Fortran sets is an integer, whose address C reads; so it lives in a box, and the attribute is the
// box's address.
#pragma once

#include "binding/fortran/arguments.hpp"

namespace methane::fortran {

// The key under which C knows a predefined attribute; any other key as it is.
int c_key(int key);

// C's extra state for a key with these callbacks.
void* key_state(Procedure* on_copy, Procedure* on_delete, MPI_Aint extra_state);

// C's callbacks for a key made in Fortran. `Integer` is the type of the values in Fortran's.
template <typename Integer>
int copy_attribute(int object, int key, void* state, void* attribute, void* copy, int* wanted);
template <typename Integer>
int delete_attribute(int object, int key, void* attribute, void* state);

class NewKey {
public:
    NewKey(int* key, const int& code) : key_(key), code_(code) {}
    ~NewKey();
    operator int*() const { return key_; }

private:
    int* key_;
    const int& code_;
};

int* freed_key(int* key);

class NewAttribute {
public:
    NewAttribute(int key, MPI_Aint value, const int& code);
    ~NewAttribute();
    operator void*() const { return box_; }

private:
    void* box_;
    const int& code_;
};

MPI_Aint attribute_value(int key, const void* attribute);

template <typename Integer>
class FoundAttribute {
public:
    FoundAttribute(Integer* value, int key, const int* found, const int& code)
        : value_(value), key_(key), found_(found), code_(code) {}
    ~FoundAttribute() {
        if (code_ == MPI_SUCCESS && *found_)
            *value_ = static_cast<Integer>(attribute_value(key_, attribute_));
    }
    operator void*() { return &attribute_; }

private:
    Integer* value_;
    int key_;
    const int* found_;
    const int& code_;
    void* attribute_ = nullptr;
};

}  // namespace methane::fortran
