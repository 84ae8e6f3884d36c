# One program per room. They need no launcher.
include test/unit/base/Makefile.mk
include test/unit/binding/Makefile.mk
include test/unit/coll/Makefile.mk
include test/unit/datatype/Makefile.mk
include test/unit/diagnosis/Makefile.mk
include test/unit/mpi/Makefile.mk
include test/unit/netmod/Makefile.mk
include test/unit/pmi/Makefile.mk
include test/unit/tools/Makefile.mk
include test/unit/device/Makefile.mk
include test/unit/shm/Makefile.mk
