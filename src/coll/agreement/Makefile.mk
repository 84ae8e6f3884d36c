libcore_la_SOURCES += \
    src/coll/agreement/auditor.cpp src/coll/agreement/auditor.hpp \
    src/coll/agreement/ledger.cpp src/coll/agreement/ledger.hpp \
    src/coll/agreement/mismatch.cpp src/coll/agreement/mismatch.hpp \
    src/coll/agreement/signature.cpp src/coll/agreement/signature.hpp \
    src/coll/agreement/vetting.hpp \
    src/coll/agreement/witness.cpp src/coll/agreement/witness.hpp
