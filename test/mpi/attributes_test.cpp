#include <vector>

#include "support.hpp"

namespace methane::test {
namespace {

using Numbers = std::vector<std::intptr_t>;

struct Log {
    Numbers deleted;
    int copy_result = MPI_SUCCESS, delete_result = MPI_SUCCESS;
};

void* as_value(std::intptr_t number) { return reinterpret_cast<void*>(number); }

// These serve datatypes too.
template <typename Handle>
int copy_plus_100(Handle, int, void* log, void* value, void* copy, int* wanted) {
    *static_cast<void**>(copy) = as_value(reinterpret_cast<std::intptr_t>(value) + 100);
    *wanted = 1;
    return static_cast<Log*>(log)->copy_result;
}

template <typename Handle>
int log_deletion(Handle, int, void* value, void* log) {
    static_cast<Log*>(log)->deleted.push_back(reinterpret_cast<std::intptr_t>(value));
    return static_cast<Log*>(log)->delete_result;
}

std::intptr_t attribute_of(MPI_Comm comm, int key) {
    void* value = as_value(-1);
    int found = 0;
    EXPECT_SUCCESS(MPI_Comm_get_attr(comm, key, &value, &found));
    return found ? reinterpret_cast<std::intptr_t>(value) : -1;
}

class Attributes : public testing::Test {
protected:
    Attributes() { MPI_Comm_dup(MPI_COMM_WORLD, &comm); }
    int attach(MPI_Comm_copy_attr_function* on_copy, std::intptr_t value, Log& its_log) const {
        int key = MPI_KEYVAL_INVALID;
        EXPECT_SUCCESS(MPI_Comm_create_keyval(on_copy, log_deletion, &key, &its_log));
        EXPECT_SUCCESS(MPI_Comm_set_attr(comm, key, as_value(value)));
        return key;
    }

    MPI_Comm comm = MPI_COMM_NULL, copy = MPI_COMM_NULL;
    Log log;
};

TEST_F(Attributes, AreCopiedByTheirCallbacksAndDeletedNewestFirst) {
    const int shifted = attach(copy_plus_100, 1, log), same = attach(MPI_COMM_DUP_FN, 2, log),
              dropped = attach(MPI_COMM_NULL_COPY_FN, 3, log);
    ASSERT_SUCCESS(MPI_Comm_dup(comm, &copy));
    EXPECT_EQ((Numbers{attribute_of(copy, shifted), attribute_of(copy, same), attribute_of(copy, dropped)}),
              (Numbers{101, 2, -1}));
    MPI_Attr_put(copy, shifted, as_value(4));
    MPI_Comm_free(&comm);
    MPI_Comm_free(&copy);
    EXPECT_EQ(log.deleted, (Numbers{101, 3, 2, 1, 4, 2}));
}

TEST_F(Attributes, AFreedKeyLastsAsLongAsItsAttributes) {
    int key = attach(MPI_COMM_DUP_FN, 8, log);
    const int number = key;
    ASSERT_SUCCESS(MPI_Comm_free_keyval(&key));
    EXPECT_EQ(key, MPI_KEYVAL_INVALID);
    EXPECT_EQ(attribute_of(comm, number), 8);
    MPI_Comm_free(&comm);
    EXPECT_EQ(log.deleted, Numbers{8});
    EXPECT_ERROR(MPI_Comm_set_attr(MPI_COMM_SELF, number, nullptr), MPI_ERR_KEYVAL, "freed");
}

TEST_F(Attributes, AFailingCallbackFailsTheCall) {
    Log failing{{}, MPI_ERR_IO, MPI_ERR_QUOTA};
    attach(copy_plus_100, 1, log);
    const int key = attach(copy_plus_100, 2, failing);
    copy = MPI_COMM_SELF;
    EXPECT_ERROR(MPI_Comm_dup(comm, &copy), MPI_ERR_IO);
    EXPECT_EQ(copy, MPI_COMM_NULL);
    EXPECT_EQ(log.deleted, Numbers{101});
    EXPECT_ERROR(MPI_Comm_free(&comm), MPI_ERR_QUOTA);
    EXPECT_EQ(attribute_of(comm, key), 2);
    failing.delete_result = MPI_SUCCESS;
    EXPECT_SUCCESS(MPI_Comm_free(&comm));
}

TEST_F(Attributes, PredefinedOnesAreReadOnly) {
    EXPECT_EQ(*static_cast<int*>(as_value(attribute_of(comm, MPI_TAG_UB))), INT32_MAX);
    EXPECT_EQ(*static_cast<int*>(as_value(attribute_of(comm, MPI_IO))), MPI_ANY_SOURCE);
    EXPECT_EQ(*static_cast<int*>(as_value(attribute_of(comm, MPI_APPNUM))), 0);
    EXPECT_ERROR(MPI_Comm_delete_attr(comm, MPI_TAG_UB), MPI_ERR_KEYVAL, "predefined");
    MPI_Comm_free(&comm);
}

TEST_F(Attributes, DatatypesHaveTheirOwnKeys) {
    int key = MPI_KEYVAL_INVALID;
    ASSERT_SUCCESS(MPI_Type_create_keyval(copy_plus_100, log_deletion, &key, &log));
    EXPECT_ERROR(MPI_Comm_set_attr(comm, key, nullptr), MPI_ERR_KEYVAL, "made for datatypes");
    MPI_Datatype type = MPI_DATATYPE_NULL;
    ASSERT_SUCCESS(MPI_Type_set_attr(MPI_INT, key, as_value(5)));
    ASSERT_SUCCESS(MPI_Type_dup(MPI_INT, &type));
    MPI_Type_free(&type);
    MPI_Type_delete_attr(MPI_INT, key);
    EXPECT_EQ(log.deleted, (Numbers{105, 5}));
    MPI_Comm_free(&comm);
}

}  // namespace
}  // namespace methane::test
