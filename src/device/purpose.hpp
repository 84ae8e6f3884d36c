// Why a thread waits. It is put into words only when a wait has grown long, or somebody asks.
#pragma once

#include <utility>

namespace methane::device {

class Explanation;

// The purposes of one thread nest, like its calls.
class AnyPurpose {
public:
    AnyPurpose(const AnyPurpose&) = delete;
    AnyPurpose& operator=(const AnyPurpose&) = delete;

    // The innermost first.
    static void explain_all(Explanation& explanation) {
        for (const AnyPurpose* purpose = innermost; purpose; purpose = purpose->outer_)
            purpose->explain(explanation);
    }

protected:
    AnyPurpose() : outer_(std::exchange(innermost, this)) {}
    ~AnyPurpose() { innermost = outer_; }

private:
    virtual void explain(Explanation& explanation) const = 0;

    [[gnu::visibility("hidden"),
      gnu::tls_model("initial-exec")]] static inline constinit thread_local const AnyPurpose* innermost =
        nullptr;
    const AnyPurpose* outer_;
};

// Explains the waits in its scope, for the price of a few stores. `explain(Explanation&)` runs on the waiting
// thread, outside every lock. A wait that nothing explains is never taken for part of a deadlock.
template <typename Explain>
class [[nodiscard]] Purpose final : AnyPurpose {
public:
    explicit Purpose(Explain explain) : explain_(explain) {}

private:
    [[gnu::cold]] void explain(Explanation& explanation) const override { explain_(explanation); }

    Explain explain_;
};

}  // namespace methane::device
