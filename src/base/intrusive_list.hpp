#pragma once

namespace methane {

template <typename Item>
struct ListLinks {
    Item *older, *newer;  // meaningful only while the item is in a list
};

// A list in order of age whose links lie in the items, so that it never allocates. It owns nothing.
template <typename Item>
class IntrusiveList {
public:
    bool empty() const { return oldest_ == nullptr; }
    Item* oldest() const { return oldest_; }

    void push(Item& item) {
        item.older = newest_;
        item.newer = nullptr;
        (newest_ ? newest_->newer : oldest_) = &item;
        newest_ = &item;
    }

    void remove(Item& item) {
        (item.older ? item.older->newer : oldest_) = item.newer;
        (item.newer ? item.newer->older : newest_) = item.older;
    }

private:
    Item *oldest_ = nullptr, *newest_ = nullptr;
};

}  // namespace methane
