#include "coll/algorithms/engines/arrivals.hpp"

namespace methane::coll::basic {

Doorman::Doorman(View view) : view_(view), knocks_(view.size()), absent_(view.size() - 1) {
    for (int rank = 0; rank < view.size(); ++rank) {
        if (rank != view.rank()) knocks_[rank] = view.post_receive({}, rank);
    }
}

Task Doorman::admit() {
    const int first = co_await view_.wait_any(knocks_);
    party_.assign(1, first);
    for (int rank = 0; rank < view_.size(); ++rank) {
        if (!knocks_[rank] || !knocks_[rank]->done()) continue;
        view_.call().finish(knocks_[rank]);
        party_.push_back(rank);
    }
    const int size = static_cast<int>(party_.size());
    absent_ -= size;
    Vector<RingPlace> places;
    places.reserve(size);
    Batch batch(view_);
    for (int position = 0; position < size; ++position) {
        places.push_back(
            {party_[wrap(position - 1, size)], party_[wrap(position + 1, size)], position, size});
        batch.send(bytes_at(&places.back(), sizeof(RingPlace)), party_[position]);
    }
    co_await batch.finish();
}

Links Doorman::chain() const {
    Links links;
    links.children.push_back(party_.front());
    return links;
}

Task knock(View view, int root, RingPlace& place) {
    const Buffer nothing;
    co_await view.exchange(nothing, root, bytes_at(&place, sizeof(place)), root);
}

Links chain_through(const RingPlace& place, int root) {
    Links links;
    links.parent = place.position == 0 ? root : place.left;
    if (place.position + 1 < place.size) links.children.push_back(place.right);
    return links;
}

}  // namespace methane::coll::basic
