#include "mpi/attributes.hpp"

#include <algorithm>
#include <unordered_map>

#include "base/constants.hpp"
#include "base/error.hpp"

namespace methane {
namespace {

// Both ABIs keep their predefined keys outside this range.
constexpr int first_user_key = 1 << 16, user_key_count = 1 << 29;

struct Registration {
    Ref<Keyval> key;
    Count attributes = 0;
    bool freed = false;
};

struct KeyTable {
    SpinLock lock;
    std::unordered_map<int, Registration> keys;
    // Numbers go round, so that a freed key stays an error for as long as can be.
    int next_offset = 0;
};

KeyTable& key_table() {
    static KeyTable& table = *new KeyTable;
    return table;
}

// Changes a key's registration, and ends it if nothing needs it any more.
template <typename Change>
void update_registration(int number, Change change) {
    KeyTable& table = key_table();
    const Guard guard(table.lock);
    const auto found = table.keys.find(number);
    if (found == table.keys.end()) return;
    change(found->second);
    if (found->second.freed && found->second.attributes == 0) table.keys.erase(found);
}

[[noreturn]] void throw_unknown_key(int number) {
    if (number == keyval::invalid) throw Error(ErrorClass::keyval, "the key is MPI_KEYVAL_INVALID");
    if (number > keyval::invalid && number <= keyval::win_model)
        throw Error(ErrorClass::keyval,
                    "the key is predefined: it can only be read, and only on its own kind of object");
    throw Error(ErrorClass::keyval, "key {} was never created, or has been freed", number);
}

}  // namespace

int Keyval::create(ObjectKind kind, Copy on_copy, Delete on_delete, void* extra_state) {
    const Ref<Keyval> key = make_ref<Keyval>();
    key->kind = kind;
    key->on_copy = std::move(on_copy);
    key->on_delete = std::move(on_delete);
    key->extra_state = extra_state;

    KeyTable& table = key_table();
    const Guard guard(table.lock);
    do {
        key->number = first_user_key + table.next_offset;
        table.next_offset = (table.next_offset + 1) % user_key_count;
    } while (!table.keys.try_emplace(key->number, Registration{key}).second);
    return key->number;
}

Ref<Keyval> Keyval::find(ObjectKind kind, int number) {
    KeyTable& table = key_table();
    const Guard guard(table.lock);
    const auto found = table.keys.find(number);
    if (found == table.keys.end()) throw_unknown_key(number);
    const Ref<Keyval>& key = found->second.key;
    if (key->kind != kind)
        throw Error(ErrorClass::keyval, "key {} was made for {}, not for {}", number, plural_name(key->kind),
                    plural_name(kind));
    return key;
}

void Keyval::free(ObjectKind kind, int number) {
    update_registration(find(kind, number)->number, [](Registration& entry) { entry.freed = true; });
}

std::optional<void*> Attributes::get(const Keyval& key) const {
    const Guard guard(lock_);
    for (const Entry& entry : entries_) {
        if (entry.key.get() == &key) return entry.value;
    }
    return std::nullopt;
}

void Attributes::set(const RefCounted& owner, Keyval& key, void* value) {
    const std::optional<void*> old_value = get(key);
    if (old_value && key.on_delete) key.on_delete(owner, key.number, *old_value, key.extra_state);
    store(key, value);
}

void Attributes::erase(const RefCounted& owner, const Keyval& key) {
    const std::optional<void*> value = get(key);
    if (!value) return;
    if (key.on_delete) key.on_delete(owner, key.number, *value, key.extra_state);
    const Guard guard(lock_);
    drop(key);
}

void Attributes::copy_to(const RefCounted& owner, const RefCounted& new_owner, Attributes& target) const {
    try {
        for (const Entry& entry : snapshot()) {
            Keyval& key = *entry.key;
            // An earlier callback may have changed or deleted this attribute.
            const std::optional<void*> value = get(key);
            void* copy = nullptr;
            if (value && key.on_copy && key.on_copy(owner, key.number, key.extra_state, *value, copy))
                target.store(key, copy);
        }
    } catch (const Error&) {
        target.clear(new_owner);
        throw;
    }
}

void Attributes::clear(const RefCounted& owner) {
    for (std::vector<Entry> left = snapshot(); !left.empty(); left = snapshot()) {
        std::for_each(left.rbegin(), left.rend(), [&](const Entry& entry) { erase(owner, *entry.key); });
    }
}

std::vector<Attributes::Entry> Attributes::snapshot() const {
    const Guard guard(lock_);
    return entries_;
}

void Attributes::store(Keyval& key, void* value) {
    update_registration(key.number, [](Registration& entry) { ++entry.attributes; });
    const Guard guard(lock_);
    drop(key);
    entries_.push_back({&key, value});
}

// The caller holds the lock.
void Attributes::drop(const Keyval& key) {
    if (std::erase_if(entries_, [&](const Entry& entry) { return entry.key.get() == &key; }) > 0)
        update_registration(key.number, [](Registration& entry) { --entry.attributes; });
}

}  // namespace methane
