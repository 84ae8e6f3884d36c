#pragma once

#include <array>
#include <mutex>

#include "base/ref.hpp"
#include "binding/c/glue/null_handles.hpp"
#include "binding/c/slot_table.hpp"

namespace methane::c {

// The handles of one kind of object. An object keeps one handle for life, which is valid while the user holds
// references to it or a callback has it on loan. Meanwhile the table keeps the object alive.
class HandleTable {
public:
    struct Kind {
        int number;  // 0 to 15; part of each handle, so that one of another kind is not valid
        const char *name, *plural_name;
        int null_handle;
        const char* null_name;
        ErrorClass error_class;
        void (*add_all_predefined)(HandleTable&);
        // MPI lets any thread make and free these at any time, whatever the thread level.
        bool is_for_any_thread = false;
    };
    enum class Hold { by_user, on_loan };

    constexpr explicit HandleTable(const Kind& kind)
        : kind_(kind), slots_(0b110000 | kind.number, kind.plural_name) {}

    // Null unless the handle is valid.
    RefCounted* find(int handle) {
        RefCounted* object = find_quickly(handle);
        return object ? object : find_slowly(handle);
    }
    RefCounted& get(int handle) {
        RefCounted* object = find_quickly(handle);
        if (object) [[likely]]
            return *object;
        return get_slowly(handle);
    }
    // As get(), for a kind that has no predefined objects.
    RefCounted& get_made(int handle) {
        RefCounted* const* object = slots_.find(handle);
        if (object) [[likely]]
            return **object;
        return get_slowly(handle);
    }
    const Kind& kind() const { return kind_; }
    // Predefined objects aside.
    std::size_t count_held(bool (*counts)(const RefCounted*)) const { return slots_.count_open(counts); }
    AnyHandle null_handle() const { return kind_.null_handle; }

    int acquire(const RefCounted& object, Hold hold);
    void release(const RefCounted& object, Hold hold);
    bool has_one_user_reference(const RefCounted& object);

    void add_predefined(AnyHandle handle, RefCounted& object);

private:
    struct Label;
    struct PooledLabel;
    struct Predefined {
        std::atomic<int> handle{0};
        std::atomic<RefCounted*> object{nullptr};
    };

    // Tells apart all the predefined handles of any one kind.
    static std::uint8_t hash(int handle) { return handle ^ (handle >> 24); }

    // Misses the predefined objects until the first slow look-up has added them.
    RefCounted* find_quickly(int handle) const {
        const Predefined& entry = predefined_[hash(handle)];
        if (entry.handle.load(std::memory_order_acquire) == handle) [[likely]]
            return entry.object.load(std::memory_order_relaxed);
        RefCounted* const* object = slots_.find(handle);
        return object ? *object : nullptr;
    }
    RefCounted* find_slowly(int handle);
    RefCounted& get_slowly(int handle);
    void ensure_predefined();
    std::unique_lock<SpinLock> locked();
    void recycle(int handle);

    std::array<Predefined, 256> predefined_{};
    Kind kind_;
    std::once_flag predefined_added_;
    SpinLock lock_;  // for the labels, and for the slots of a kind that is for any thread
    SlotTable<RefCounted*, 20, 6> slots_;
};

}  // namespace methane::c
