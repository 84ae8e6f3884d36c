/* The swap: an auditor of the dynamic loader (see rtld-audit(7)) that answers every request for an MPI
 * library with the one in its own folder, whatever the program's RPATH says and whether or not it uses
 * dlopen. Unlike a preloaded library, it adds nothing to a process that asks for no MPI, and leaves the order
 * of symbols alone. It has no hooks for symbols, so calls are not slowed. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <link.h>

#include "tools/swap/bare.h"
#include "tools/swap/name.h"
#include "tools/swap/static_tls.h"

#define EXPORTED __attribute__((visibility("default")))
#define LENGTH(array) (sizeof(array) / sizeof(array)[0])

typedef enum { plain, cxx_bindings, open_mpi } Treatment;

/* A name also stands for longer versions: libmpi.so.12 for libmpi.so.12.6.2. MVAPICH has version 0. */
static const struct {
    char stem[16], versions[3][4], ours[20];
    Treatment treatment;
} libraries[] = {
    {"libmpi.so", {"", ".12", ".0"}, "libmpi.so.12", plain},
    {"libmpich.so", {"", ".12", ".0"}, "libmpi.so.12", plain},
    {"libmpifort.so", {"", ".12", ".0"}, "libmpifort.so.12", plain},
    {"libmpichfort.so", {"", ".12", ".0"}, "libmpifort.so.12", plain},
    {"libmpicxx.so", {"", ".12", ".0"}, "libmpi.so.12", cxx_bindings},
    {"libmpichcxx.so", {"", ".12", ".0"}, "libmpi.so.12", cxx_bindings},
    {"libmpi_abi.so", {"", ".1", ".1"}, "libmpi_abi.so.1", plain},
    {"libmpi.so", {".40", ".20", ".1"}, "", open_mpi},
};

static char **arguments, **environment; /* the process's own; read only before main() can change them */
static bool has_started;
static long launcher_socket = -1;
static Text path;            /* our folder, and the latest answer's file */
static size_t folder_length; /* with its slash */

static bool has_name(const char* file, const char* stem, const char* version) {
    const char* rest = after(file, stem);
    if (rest) rest = after(rest, version);
    return rest && (*rest == '\0' || (*rest == '.' && *version));
}

/* An index into `libraries`, or -1. */
static int recognize(const char* name) {
    const char* file = after_last(name, "/") ? after_last(name, "/") : name;
    for (size_t i = 0; i < LENGTH(libraries); ++i)
        for (size_t version = 0; version < LENGTH(libraries[i].versions); ++version)
            if (has_name(file, libraries[i].stem, libraries[i].versions[version])) return (int)i;
    return -1;
}

static bool is_ours(const char* name) {
    cut(&path, folder_length);
    return after(name, path.letters);
}

/* Whether the name of one of an object's symbols has `part` in it; at its end, if `ends`. */
static bool has_symbol(const struct link_map* object, const char* part, bool ends) {
    ElfW(Addr) strings = 0, size = 0;
    for (const ElfW(Dyn)* entry = object->l_ld; entry && entry->d_tag != DT_NULL; ++entry) {
        if (entry->d_tag == DT_STRTAB) strings = entry->d_un.d_ptr;
        if (entry->d_tag == DT_STRSZ) size = entry->d_un.d_val;
    }
    if (strings < object->l_addr) strings += object->l_addr; /* where the loader could not relocate it */
    for (ElfW(Addr) i = 0; i < size; ++i) {
        const char* rest = after((const char*)(strings + i), part);
        if (rest && (!ends || *rest == '\0')) return true;
    }
    return false;
}

static bool starts_mpi(const struct link_map* object) {
    return has_symbol(object, "MPI_Init", true) || has_symbol(object, "MPI_Init_thread", true) ||
           has_symbol(object, "MPI_Session_init", true) || has_symbol(object, "mpi_init_", false);
}

static bool uses_cxx_bindings(const struct link_map* object) {
    return has_symbol(object, "_ZN3MPI", false) || has_symbol(object, "_ZNK3MPI", false) ||
           has_symbol(object, "_ZTVN3MPI", false);
}

/* Whether a rank would start Open MPI, and so run as a job of its own. A tool that is only linked with it may
 * run, and so may a child of a rank, which does not inherit the launcher's socket. */
static bool would_run_alone(const struct link_map* object) {
    if (system_call(SYS_fcntl, launcher_socket, F_GETFD, 0) < 0) return false;
    while (object->l_prev) object = object->l_prev;
    for (; object; object = object->l_next)
        if (!is_ours(object->l_name) && starts_mpi(object)) return true;
    return false;
}

static void refuse_open_mpi(const struct link_map* requester, const char* name) {
    Text message;
    cut(&message, 0);
    append(&message, "methane: ");
    append(&message, *requester->l_name ? requester->l_name : has_started ? "the program" : arguments[0]);
    append(&message, " was built for Open MPI's ABI (it needs ");
    append(&message, name);
    append(&message, "), which Methane does not have. Install its MPICH build, or compile it with mpicc.\n");
    system_call(SYS_write, STDERR_FILENO, (long)message.letters, (long)message.length);
    system_call(SYS_exit_group, 1, 0, 0);
}

/* Our folder is in our own entry of LD_AUDIT, which is a list. */
static void find_folder(const char* auditors) {
    const char* end = auditors ? after_last(auditors, "/" SWAP_LIBRARY) : NULL;
    if (!end) return;
    const char* start = end;
    while (start > auditors && start[-1] != ':') --start;
    append(&path, start);
    const size_t length = end - start - (sizeof SWAP_LIBRARY - 1);
    if (length < path.length) folder_length = length;
}

__attribute__((constructor)) static void start(int count, char** process_arguments,
                                               char** process_environment) {
    (void)count;
    arguments = process_arguments;
    environment = process_environment;
    find_folder(variable(environment, "LD_AUDIT="));
    const char* descriptor = variable(environment, "PMI_FD=");
    if (descriptor) launcher_socket = (long)leading_number(descriptor);
}

EXPORTED unsigned la_version(unsigned version) { return version < LAV_CURRENT ? version : LAV_CURRENT; }

/* It is called with the name that was asked for, and then with each file that the loader tries. */
EXPORTED char* la_objsearch(const char* name, uintptr_t* cookie, unsigned stage) {
    const struct link_map* requester = (const struct link_map*)*cookie;
    const int found = folder_length ? recognize(name) : -1;
    if (found < 0) return (char*)name;
    switch (libraries[found].treatment) {
        case open_mpi:
            if (stage == LA_SER_ORIG && would_run_alone(requester)) refuse_open_mpi(requester, name);
            return (char*)name;
        case cxx_bindings:
            /* Ours has none. MPICH's own only call the C library, so they run on top of Methane. */
            if (stage != LA_SER_ORIG) return is_ours(name) ? NULL : (char*)name;
            if (uses_cxx_bindings(requester)) return (char*)name;
            break;
        case plain: break;
    }
    cut(&path, folder_length);
    append(&path, libraries[found].ours);
    return path.letters;
}

EXPORTED unsigned la_objopen(struct link_map* object, Lmid_t space, uintptr_t* cookie) {
    (void)cookie;
    if (!has_started && space == LM_ID_BASE) make_room_for_tls(object, arguments, environment);
    return 0;
}

/* The first time that the list of objects is complete, libraries' constructors are about to run. */
EXPORTED void la_activity(uintptr_t* cookie, unsigned activity) {
    (void)cookie;
    if (activity == LA_ACT_CONSISTENT) has_started = true;
}
