# All of mpiexec but main(), so that the unit tests can link it too.
noinst_LTLIBRARIES += libmpiexec.la
libmpiexec_la_SOURCES = \
    src/tools/mpiexec/bad_end.cpp src/tools/mpiexec/bad_end.hpp \
    src/tools/mpiexec/binding.cpp src/tools/mpiexec/binding.hpp \
    src/tools/mpiexec/cluster.cpp src/tools/mpiexec/cluster.hpp \
    src/tools/mpiexec/command_line.cpp src/tools/mpiexec/command_line.hpp \
    src/tools/mpiexec/config_file.cpp src/tools/mpiexec/config_file.hpp \
    src/tools/mpiexec/hosts.cpp src/tools/mpiexec/hosts.hpp \
    src/tools/mpiexec/input.cpp src/tools/mpiexec/input.hpp \
    src/tools/mpiexec/job.cpp src/tools/mpiexec/job.hpp \
    src/tools/mpiexec/output.cpp src/tools/mpiexec/output.hpp \
    src/tools/mpiexec/pipe.hpp \
    src/tools/mpiexec/pmi_server.cpp src/tools/mpiexec/pmi_server.hpp \
    src/tools/mpiexec/poller.cpp src/tools/mpiexec/poller.hpp \
    src/tools/mpiexec/process.cpp src/tools/mpiexec/process.hpp \
    src/tools/mpiexec/program.cpp src/tools/mpiexec/program.hpp \
    src/tools/mpiexec/remote_input.cpp src/tools/mpiexec/remote_input.hpp \
    src/tools/mpiexec/remote_rank.cpp src/tools/mpiexec/remote_rank.hpp \
    src/tools/mpiexec/signals.cpp src/tools/mpiexec/signals.hpp \
    src/tools/mpiexec/stand_in.cpp src/tools/mpiexec/stand_in.hpp \
    src/tools/mpiexec/status.cpp src/tools/mpiexec/status.hpp \
    src/tools/mpiexec/swap.cpp src/tools/mpiexec/swap.hpp \
    src/tools/mpiexec/text_file.cpp src/tools/mpiexec/text_file.hpp

bin_PROGRAMS += mpiexec
mpiexec_SOURCES = src/tools/mpiexec/main.cpp
mpiexec_LDADD = libmpiexec.la libcore.la

include src/tools/info/Makefile.mk
include src/tools/swap/Makefile.mk
include src/tools/tune/Makefile.mk

install-exec-local: install-mpirun
uninstall-local: uninstall-mpirun
.PHONY: install-mpirun uninstall-mpirun
install-mpirun:
	$(MKDIR_P) "$(DESTDIR)$(bindir)"
	ln -sf mpiexec "$(DESTDIR)$(bindir)/mpirun"
uninstall-mpirun:
	rm -f "$(DESTDIR)$(bindir)/mpirun"

# The wrappers and the pkg-config files hold only relative paths, so an installed tree can be moved.
relative_path = $$(realpath -ms --relative-to="$(1)" "$(2)")

bin_SCRIPTS = mpicc mpicxx mpicc_abi mpicxx_abi
mpicc mpicc_abi: WRAPPER = s|@language[@]|C|; s|@compiler[@]|$(CC)|; s|@compiler_variable[@]|MPICH_CC|; s|@compiler_option[@]|-cc|
mpicxx mpicxx_abi: WRAPPER = s|@language[@]|C++|; s|@compiler[@]|$(CXX)|; s|@compiler_variable[@]|MPICH_CXX|; s|@compiler_option[@]|-cxx|
# With mpif.h, programs pass buffers of several types to one routine, which gfortran otherwise refuses.
mpifort: WRAPPER = s|@language[@]|Fortran|; s|@compiler[@]|$(FC)|; s|@compiler_variable[@]|MPICH_FC|; \
    s|@compiler_option[@]|-fc|; s|@libraries[@]|-lmpifort -lmpi|; s|@options[@]| -fallow-argument-mismatch|
MPI_LIBRARY = mpi
MPI_INCLUDE = $(includedir)
mpicc_abi mpicxx_abi methane-abi.pc: MPI_LIBRARY = mpi_abi
mpicc_abi mpicxx_abi methane-abi.pc: MPI_INCLUDE = $(standard_abidir)
mpicc mpicxx mpifort mpicc_abi mpicxx_abi: src/tools/compiler_wrapper.in Makefile
	$(AM_V_GEN)sed -e '$(WRAPPER)' -e 's|@libraries[@]|-l$(MPI_LIBRARY)|; s|@options[@]||; s|@version[@]|$(VERSION)|' \
	    -e "s|@bin_to_include[@]|$(call relative_path,$(bindir),$(MPI_INCLUDE))|" \
	    -e "s|@bin_to_lib[@]|$(call relative_path,$(bindir),$(libdir))|" $< >$@ && chmod +x $@

pkgconfigdir = $(libdir)/pkgconfig
pkgconfig_DATA = methane.pc methane-abi.pc mpich.pc
methane.pc methane-abi.pc: PC_VERSION = $(VERSION)
# Builds that ask for mpich compare its version with MPICH's releases; this is the first with MPI 5.0.
mpich.pc: PC_VERSION = 5.0.0
methane.pc methane-abi.pc mpich.pc: src/tools/methane.pc.in Makefile
	$(AM_V_GEN)sed -e 's|@version[@]|$(PC_VERSION)|; s|@library[@]|$(MPI_LIBRARY)|' \
	    -e "s|@pkgconfig_to_prefix[@]|$(call relative_path,$(pkgconfigdir),$(prefix))|" \
	    -e "s|@pkgconfig_to_include[@]|$(call relative_path,$(pkgconfigdir),$(MPI_INCLUDE))|" $< >$@

CLEANFILES += $(bin_SCRIPTS) $(pkgconfig_DATA)
EXTRA_DIST += src/tools/compiler_wrapper.in src/tools/methane.pc.in
