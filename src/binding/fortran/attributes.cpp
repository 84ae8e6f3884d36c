#include "binding/fortran/attributes.hpp"

#include <memory>
#include <mutex>
#include <set>
#include <tuple>
#include <unordered_map>
#include <unordered_set>

namespace methane::fortran {
namespace {

using KeyState = std::tuple<Procedure*, Procedure*, MPI_Aint>;

// A box of a key made in Fortran belongs to its attribute, and our delete callback frees it. A key made in C
// does not tell us when its attributes are copied or deleted, so those with equal values share a box that
// stays.
class Boxes {
public:
    // C does not say when a key ends either, so equal keys share a state that stays.
    const KeyState& share(const KeyState& state) {
        const std::lock_guard hold(lock_);
        return *states_.insert(state).first;
    }
    void add_key(int key) {
        const std::lock_guard hold(lock_);
        fortran_keys_.insert(key);
    }
    void remove_key(int key) {
        const std::lock_guard hold(lock_);
        fortran_keys_.erase(key);
    }

    void* make(int key, MPI_Aint value) {
        std::unique_lock hold(lock_);
        if (!fortran_keys_.contains(key)) {
            MPI_Aint* box = &shared_by_value_.try_emplace(value, value).first->second;
            shared_.insert(box);
            return box;
        }
        hold.unlock();
        return make_owned(value);
    }
    void* make_owned(MPI_Aint value) {
        auto box = std::make_unique<MPI_Aint>(value);
        void* address = box.get();
        const std::lock_guard hold(lock_);
        owned_.emplace(address, std::move(box));
        return address;
    }
    bool contains(const void* attribute) {
        const std::lock_guard hold(lock_);
        return owned_.contains(attribute) || shared_.contains(attribute);
    }
    void release(const void* attribute) {
        const std::lock_guard hold(lock_);
        owned_.erase(attribute);
    }

private:
    std::mutex lock_;
    std::set<KeyState> states_;
    std::unordered_set<int> fortran_keys_;
    std::unordered_map<const void*, std::unique_ptr<MPI_Aint>> owned_;
    std::unordered_map<MPI_Aint, MPI_Aint> shared_by_value_;
    std::unordered_set<const void*> shared_;
};

Boxes& boxes() {
    static Boxes& all = *new Boxes;
    return all;
}

}  // namespace

int c_key(int key) {
    constexpr int predefined[] = {
        MPI_TAG_UB, MPI_HOST,     MPI_IO,       MPI_WTIME_IS_GLOBAL, MPI_UNIVERSE_SIZE,     MPI_LASTUSEDCODE,
        MPI_APPNUM, MPI_WIN_BASE, MPI_WIN_SIZE, MPI_WIN_DISP_UNIT,   MPI_WIN_CREATE_FLAVOR, MPI_WIN_MODEL};
    for (const int each : predefined)
        if (key == each + 1) return each;
    return key;
}

MPI_Aint attribute_value(int key, const void* attribute) {
    if (key == MPI_WIN_SIZE + 1 || boxes().contains(attribute))
        return *static_cast<const MPI_Aint*>(attribute);
    if (key != c_key(key) && c_key(key) != MPI_WIN_BASE) return *static_cast<const int*>(attribute);
    return reinterpret_cast<MPI_Aint>(attribute);
}

void* key_state(Procedure* on_copy, Procedure* on_delete, MPI_Aint extra_state) {
    return const_cast<KeyState*>(&boxes().share({on_copy, on_delete, extra_state}));
}

template <typename Integer>
int copy_attribute(int object, int key, void* state, void* attribute, void* copy, int* wanted) {
    const auto [on_copy, on_delete, extra_state] = *static_cast<const KeyState*>(state);
    Integer extra = extra_state, value = attribute_value(key, attribute), new_value = 0;
    int code = MPI_SUCCESS;
    using Callback = void(int*, int*, Integer*, Integer*, Integer*, int*, int*);
    reinterpret_cast<Callback*>(on_copy)(&object, &key, &extra, &value, &new_value, wanted, &code);
    if (code != MPI_SUCCESS || !*wanted) return code;
    // The copy of an address that C set is an address too.
    *static_cast<void**>(copy) = boxes().contains(attribute) ? boxes().make_owned(new_value)
                                                             : reinterpret_cast<void*>(MPI_Aint{new_value});
    return MPI_SUCCESS;
}

template <typename Integer>
int delete_attribute(int object, int key, void* attribute, void* state) {
    const auto [on_copy, on_delete, extra_state] = *static_cast<const KeyState*>(state);
    Integer extra = extra_state, value = attribute_value(key, attribute);
    int code = MPI_SUCCESS;
    using Callback = void(int*, int*, Integer*, Integer*, int*);
    reinterpret_cast<Callback*>(on_delete)(&object, &key, &value, &extra, &code);
    if (code == MPI_SUCCESS) boxes().release(attribute);
    return code;
}

template MPI_Copy_function copy_attribute<int>;
template MPI_Copy_function copy_attribute<MPI_Aint>;
template MPI_Delete_function delete_attribute<int>;
template MPI_Delete_function delete_attribute<MPI_Aint>;

NewKey::~NewKey() {
    if (code_ == MPI_SUCCESS) boxes().add_key(*key_);
}

int* freed_key(int* key) {
    boxes().remove_key(*key);
    return key;
}

NewAttribute::NewAttribute(int key, MPI_Aint value, const int& code)
    : box_(boxes().make(key, value)), code_(code) {}

NewAttribute::~NewAttribute() {
    if (code_ != MPI_SUCCESS) boxes().release(box_);
}

}  // namespace methane::fortran
