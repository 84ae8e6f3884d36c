// Values that users cache on communicators, datatypes and windows. Callbacks run outside every lock.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "base/ref.hpp"
#include "mpi/object_kind.hpp"

namespace methane {

// The predefined keys. Like the sentinels in base/constants.hpp, they lie far from any user's number.
namespace keyval {
inline constexpr int invalid = INT32_MIN + 16;
inline constexpr int tag_ub = invalid + 1, host = invalid + 2, io = invalid + 3,
                     wtime_is_global = invalid + 4, universe_size = invalid + 5, last_used_code = invalid + 6,
                     appnum = invalid + 7;
inline constexpr int win_base = invalid + 8, win_size = invalid + 9, win_disp_unit = invalid + 10,
                     win_create_flavor = invalid + 11, win_model = invalid + 12;
}  // namespace keyval

// A user's key. After it is freed, its number stays valid for as long as attributes use it.
struct Keyval : RefCounted {
    // Both fail by throwing, and either may be empty. Copy returns whether the new object gets `copy`.
    using Copy =
        std::function<bool(const RefCounted& owner, int key, void* extra_state, void* value, void*& copy)>;
    using Delete = std::function<void(const RefCounted& owner, int key, void* value, void* extra_state)>;

    // Returns the new key's number, which is none of either ABI's predefined keys.
    static int create(ObjectKind kind, Copy on_copy, Delete on_delete, void* extra_state);
    // Both throw unless `number` is a user's key for that kind of object.
    static Ref<Keyval> find(ObjectKind kind, int number);
    static void free(ObjectKind kind, int number);

    ObjectKind kind = ObjectKind::comm;
    int number = 0;
    Copy on_copy;
    Delete on_delete;
    void* extra_state = nullptr;
};

// The attributes of one object, oldest first. `owner` is that object, which callbacks are told of.
// When a delete callback fails, its attribute stays.
class Attributes {
public:
    std::optional<void*> get(const Keyval& key) const;
    void set(const RefCounted& owner, Keyval& key, void* value);
    void erase(const RefCounted& owner, const Keyval& key);

    // Gives a new object what the copy callbacks let it have. If one fails, the copies so far are deleted.
    void copy_to(const RefCounted& owner, const RefCounted& new_owner, Attributes& target) const;
    // Deletes them all, newest first, also those that the callbacks set meanwhile.
    void clear(const RefCounted& owner);

private:
    struct Entry {
        Ref<Keyval> key;
        void* value;
    };

    std::vector<Entry> snapshot() const;
    void store(Keyval& key, void* value);
    void drop(const Keyval& key);

    mutable SpinLock lock_;
    std::vector<Entry> entries_;
};

}  // namespace methane
