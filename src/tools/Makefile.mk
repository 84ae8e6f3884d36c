# All of mpiexec but main(), so that the unit tests can link it too.
noinst_LTLIBRARIES += libmpiexec.la
libmpiexec_la_SOURCES = \
    src/tools/mpiexec/binding.cpp src/tools/mpiexec/binding.hpp \
    src/tools/mpiexec/command_line.cpp src/tools/mpiexec/command_line.hpp \
    src/tools/mpiexec/input.cpp src/tools/mpiexec/input.hpp \
    src/tools/mpiexec/job.cpp src/tools/mpiexec/job.hpp \
    src/tools/mpiexec/output.cpp src/tools/mpiexec/output.hpp \
    src/tools/mpiexec/pipe.hpp \
    src/tools/mpiexec/pmi_server.cpp src/tools/mpiexec/pmi_server.hpp \
    src/tools/mpiexec/poller.cpp src/tools/mpiexec/poller.hpp \
    src/tools/mpiexec/process.cpp src/tools/mpiexec/process.hpp \
    src/tools/mpiexec/program.cpp src/tools/mpiexec/program.hpp \
    src/tools/mpiexec/signals.cpp src/tools/mpiexec/signals.hpp

bin_PROGRAMS += mpiexec
mpiexec_SOURCES = src/tools/mpiexec/main.cpp
mpiexec_LDADD = libmpiexec.la libcore.la
