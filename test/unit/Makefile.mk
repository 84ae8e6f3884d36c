# One program per room. They need no launcher.
include test/unit/base/Makefile.mk
include test/unit/coll/Makefile.mk
include test/unit/netmod/Makefile.mk
