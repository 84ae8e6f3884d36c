#include "coll/agreement/signature.hpp"

#include <gtest/gtest.h>

namespace methane::coll {
namespace {

TEST(CallSignature, PersistentCallsThatShareATagAreToldApart) {
    CallSignature earlier;
    earlier.form = Form::persistent;
    CallSignature later = earlier;
    EXPECT_EQ(difference(earlier, later), Difference::none);
    ++later.era;
    EXPECT_EQ(difference(earlier, later), Difference::grave);
}

}  // namespace
}  // namespace methane::coll
