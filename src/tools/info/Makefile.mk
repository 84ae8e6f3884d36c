noinst_LTLIBRARIES += libinfo.la
libinfo_la_SOURCES = src/tools/info/decision.cpp src/tools/info/decision.hpp

bin_PROGRAMS += methane-info
methane_info_SOURCES = \
    src/tools/info/formats.hpp \
    src/tools/info/inventory.cpp src/tools/info/inventory.hpp \
    src/tools/info/json.cpp \
    src/tools/info/main.cpp \
    src/tools/info/pages.cpp \
    src/tools/info/text.cpp \
    src/tools/options.cpp src/tools/options.hpp
methane_info_LDADD = libinfo.la libcore.la
$(methane_info_OBJECTS): | config.h build_options.h

# A header of its own, since all files would be compiled again if config.h changed with the options.
c_string = '"$(subst \,,$(subst ",,$(subst ',,$(strip $(1)))))"'
build_options.h: Makefile
	$(AM_V_GEN)printf '#define METHANE_BUILD_%s %s\n' COMPILER $(call c_string,$(notdir $(CXX))) \
	    FLAGS $(call c_string,$(CXXFLAGS)) OPTIONS $(call c_string,$(shell ./config.status --config)) \
	    BIN_TO_LIB "\"$(call relative_path,$(bindir),$(libdir))\"" >$@
BUILT_SOURCES += build_options.h
CLEANFILES += build_options.h

EXTRA_DIST += maint/update-docs
