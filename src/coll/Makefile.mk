include src/coll/schedules/Makefile.mk
