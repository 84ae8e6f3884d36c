#include "binding/c/handle_table.hpp"

#include "base/pool.hpp"

namespace methane::c {

struct HandleTable::Label : RefCounted::Label {
    Label(HandleTable* its_table, int its_handle) : table(its_table), handle(its_handle) {}
    ~Label() override {
        if (table) table->recycle(handle);
    }

    static Label* of(const RefCounted& object) {
        return static_cast<Label*>(object.handle_label.load(std::memory_order_acquire));
    }
    bool is_predefined() const { return !table; }
    bool is_held() const { return user_references + loans > 0; }
    std::int64_t& count(Hold hold) { return hold == Hold::by_user ? user_references : loans; }

    HandleTable* table;
    int handle;
    std::int64_t user_references = 0, loans = 0;
};

// The pool is safe only for the threads that the thread level admits.
struct HandleTable::PooledLabel final : Label, Pooled {
    using Label::Label;
};

std::unique_lock<SpinLock> HandleTable::locked() {
    if (kind_.is_for_any_thread || is_concurrent()) return std::unique_lock(lock_);
    return {};
}

void HandleTable::recycle(int handle) {
    std::unique_lock guard(lock_, std::defer_lock);
    if (kind_.is_for_any_thread) guard.lock();  // otherwise the slots' own lock is enough
    slots_.recycle(handle, slots_.slot(handle));
}

void HandleTable::add_predefined(AnyHandle handle, RefCounted& object) {
    object.handle_label.store(new Label(nullptr, handle), std::memory_order_release);
    Predefined& entry = predefined_[hash(handle)];
    entry.object.store(&object, std::memory_order_relaxed);
    entry.handle.store(handle, std::memory_order_release);
}

[[gnu::noinline]] void HandleTable::ensure_predefined() {
    std::call_once(predefined_added_, kind_.add_all_predefined, *this);
}

RefCounted* HandleTable::find_slowly(int handle) {
    if (handle == kind_.null_handle) return nullptr;
    ensure_predefined();
    return find_quickly(handle);
}

RefCounted& HandleTable::get_slowly(int handle) {
    if (RefCounted* object = find_slowly(handle)) return *object;
    if (handle == kind_.null_handle)
        throw Error(kind_.error_class, "the {} is {}", kind_.name, kind_.null_name);
    const auto bits = static_cast<std::uint32_t>(handle);
    if (slots_.has_prefix(bits)) throw Error(kind_.error_class, "{} {:#x} has been freed", kind_.name, bits);
    throw Error(kind_.error_class, "{:#x} is not the handle of any {}", bits, kind_.name);
}

[[gnu::flatten]] int HandleTable::acquire(const RefCounted& object, Hold hold) {
    if (!Label::of(object)) ensure_predefined();
    if (const Label* label = Label::of(object); label && label->is_predefined()) return label->handle;

    const auto guard = locked();
    if (!Label::of(object)) {
        const auto [handle, slot] = slots_.reserve();
        slot.value = const_cast<RefCounted*>(&object);
        const int number = static_cast<int>(handle);
        Label* made = kind_.is_for_any_thread ? new Label(this, number) : new PooledLabel(this, number);
        object.handle_label.store(made, std::memory_order_release);
    }
    Label& label = *Label::of(object);
    if (!label.is_held()) {
        object.retain();
        slots_.slot(label.handle).open(label.handle);
    }
    ++label.count(hold);
    return label.handle;
}

[[gnu::flatten]] void HandleTable::release(const RefCounted& object, Hold hold) {
    Label& label = *Label::of(object);
    if (label.is_predefined()) return;
    {
        const auto guard = locked();
        if (label.count(hold) == 0)
            throw Error(kind_.error_class, "this {} was only lent to a callback, which may not free it",
                        kind_.name);
        --label.count(hold);
        if (label.is_held()) return;
        slots_.slot(label.handle).close(label.handle);
    }
    object.release();
}

bool HandleTable::has_one_user_reference(const RefCounted& object) {
    const auto guard = locked();
    return Label::of(object)->user_references == 1;
}

}  // namespace methane::c
