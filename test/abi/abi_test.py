#!/usr/bin/env python3
"""Compares each ABI's mpi.h with another implementation's, and the exported names with the API table.

Run it in the build folder. MPICH_CFLAGS names another MPICH's headers than those that pkg-config finds.
STANDARD_ABI_CFLAGS names a header of the standard ABI: the MPI Forum's, or MPICH 5's with -DMPI_ABI.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "maint"))

from generator.c_header import prototype  # noqa: E402
from generator.constants import ABSENT, Abi  # noqa: E402
from generator.table import read_table  # noqa: E402

TABLE = read_table(ROOT / "maint/api")
PROCEDURES = [procedure for chapter in TABLE.chapters.values() for procedure in chapter]
COMPILER = shlex.split(os.environ.get("CC", "cc"))

DATA = {
    "MPI_UNWEIGHTED",
    "MPI_WEIGHTS_EMPTY",
    "MPI_F_STATUS_IGNORE",
    "MPI_F_STATUSES_IGNORE",
    "MPI_F08_STATUS_IGNORE",
    "MPI_F08_STATUSES_IGNORE",
    "MPI_T_PVAR_ALL_HANDLES",
}

# In MPICH's header, but not in MPI. The names that end in _T number its procedures.
PRIVATE = re.compile(
    r"MPI_(T_\w+_(INVALID|t)|AINT_FMT_\w+|FILE_DEFINED|PROTO_H_INCLUDED|(H_)?ABI\w*|(?!U?INT\d)\w+_T)"
)


def run(*command: str) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        raise AssertionError(f"{shlex.join(command)} failed:\n{result.stderr}")
    return result.stdout


def mpich_flags() -> list[str]:
    if "MPICH_CFLAGS" in os.environ:
        return shlex.split(os.environ["MPICH_CFLAGS"])
    found = subprocess.run(
        ["pkg-config", "--cflags-only-I", "mpich"], capture_output=True, text=True, check=False
    )
    return shlex.split(found.stdout)


@unittest.skipUnless(mpich_flags(), "needs MPICH's headers (package libmpich-dev)")
class MpichHeaderTest(unittest.TestCase):
    abi = Abi.MPICH
    ours = ("-Iinclude", f"-I{ROOT}/include")
    theirs = mpich_flags()
    statuses = ("MPI_Status", "MPI_F08_status")
    status_fields = ("count_lo", "count_hi_and_cancelled", "MPI_SOURCE", "MPI_TAG", "MPI_ERROR")
    macros = ("MPI_NULL_COPY_FN", "MPI_NULL_DELETE_FN", "MPI_CONVERSION_FN_NULL")
    # MPICH 4.0 lacks the const that the standard gives this one's array.
    corrected = ("MPI_Pready_list",)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.their_names = self.names(self.theirs)
        self.assertNotIn("#define METHANE", self.compile(self.theirs, "", "-E", "-dM"))

    def compile(self, flags: Sequence[str], code: str, *options: str) -> str:
        source = self.folder / "probe.c"
        source.write_text(f"#include <mpi.h>\n{code}\n")
        return run(*COMPILER, *flags, *options, str(source))

    def names(self, flags: Sequence[str]) -> set[str]:
        return set(re.findall(r"\bP?MPI_\w+", self.compile(flags, "", "-E", "-dD")))

    def values(self, flags: Sequence[str], expressions: list[str]) -> dict[str, str]:
        prints = "".join(f'printf("%lld\\n", (long long)(intptr_t)({each}));\n' for each in expressions)
        includes = "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n"
        program = str(self.folder / "probe")
        self.compile(flags, f"{includes}int main(void) {{ {prints} }}", "-o", program)
        return dict(zip(expressions, run(program).split()))

    def test_constants_have_their_values(self) -> None:
        names = {
            each.name for group in TABLE.groups for each in group.constants if each.value(self.abi) != ABSENT
        }
        names |= set(self.macros)
        shared = sorted(names & self.their_names)
        self.assertGreater(len(shared), 0.9 * len(names))
        ours, theirs = self.values(self.ours, shared), self.values(self.theirs, shared)
        # MPICH 4.0 spelt the Fortran types that its compiler lacked as the null handle.
        lacking = {name for name in shared if theirs[name] == theirs["MPI_DATATYPE_NULL"]} & {"MPI_INTEGER16"}
        self.assertEqual(
            {name: theirs[name] for name in shared if ours[name] != theirs[name]}.keys() - lacking, set()
        )

    def test_types_have_their_sizes_and_layout(self) -> None:
        c_types = {kind.c_type for kind in TABLE.kinds.values()} & self.names(self.ours)
        expressions = [
            f"{measure}({c_type})" for c_type in sorted(c_types) for measure in ("sizeof", "_Alignof")
        ]
        for status in self.statuses:
            expressions += [f"offsetof({status}, {field})" for field in self.status_fields]
        self.assertEqual(self.values(self.ours, expressions), self.values(self.theirs, expressions))

    def test_prototypes_agree_with_theirs(self) -> None:
        """C refuses a second declaration of another type. The parentheses get past MPICH's macros."""
        declared = [each for each in PROCEDURES if each.is_declared_in(self.abi)]
        known = [each for each in declared if each.c_name in self.their_names - {*self.corrected}]
        self.assertGreater(len(known), 0.85 * len(declared))
        code = "\n".join(
            prototype(each, "").replace(each.c_name, f"({each.c_name})", 1) + ";" for each in known
        )
        self.compile(self.theirs, code, "-fsyntax-only")

    def test_callback_types_agree_with_theirs(self) -> None:
        ours = self.compile(self.ours, "", "-E", "-P")
        typedefs = re.findall(r"typedef \w+ MPI_\w+_function\w*\([^;]+;", ours)
        self.assertGreater(len(typedefs), 15)
        self.compile(self.theirs, "\n".join(typedefs), "-std=c11", "-fsyntax-only")

    def test_nothing_of_theirs_is_missing(self) -> None:
        missing = {name for name in self.their_names - self.names(self.ours) if not PRIVATE.fullmatch(name)}
        self.assertEqual(missing, set())


@unittest.skipUnless(os.environ.get("STANDARD_ABI_CFLAGS"), "needs STANDARD_ABI_CFLAGS")
class StandardHeaderTest(MpichHeaderTest):
    abi = Abi.STANDARD
    ours = ("-Iinclude/mpi_abi", f"-I{ROOT}/include/mpi_abi")
    theirs = shlex.split(os.environ.get("STANDARD_ABI_CFLAGS", ""))
    statuses = ("MPI_Status",)
    status_fields = ("MPI_SOURCE", "MPI_TAG", "MPI_ERROR")
    macros = (
        *MpichHeaderTest.macros,
        *(f"MPI_{kind}DUP_FN" for kind in ("", "COMM_", "TYPE_", "WIN_")),
        *(
            "MPI_ABI_VERSION",
            "MPI_ABI_SUBVERSION",
            "MPI_UNWEIGHTED",
            "MPI_WEIGHTS_EMPTY",
            "MPI_T_PVAR_ALL_HANDLES",
        ),
    )
    # An erratum narrows MPI 5.0's MPI_Count here to an int. The wide one serves callers of both.
    corrected = ("MPI_Psend_init", "MPI_Precv_init")

    def test_scalar_and_handle_types_are_theirs(self) -> None:
        """C++ puts them into the names of users' functions. MPICH 5.0 has tags of its own for MPI_T's."""
        typedefs = re.findall(
            r"typedef (?:struct )?\w+ \*?MPI_(?!T_)\w+;", self.compile(self.ours, "", "-E", "-P")
        )
        self.assertGreater(len(typedefs), 13)
        self.compile(self.theirs, "\n".join(typedefs), "-std=c11", "-fsyntax-only")


class LibraryTest(unittest.TestCase):
    def check(self, soname: str, abi: Abi, functions: set[str], data: set[str]) -> None:
        """Each procedure is weak, so that a profiler's may take its place."""
        self.assertIn(f"soname: [{soname}]", run("readelf", "--dynamic", f".libs/{soname}"))
        listing = run("nm", "--dynamic", "--defined-only", f".libs/{soname}")
        exported = {name: letter for _, letter, name in map(str.split, listing.splitlines())}
        names = {procedure.c_name for procedure in PROCEDURES if procedure.is_in(abi)}
        expected = dict.fromkeys(names, "W") | dict.fromkeys(functions | {f"P{name}" for name in names}, "T")
        self.assertEqual(exported.keys(), expected.keys() | data)
        self.assertEqual({name: exported[name] for name in expected}, expected)

    def test_mpichs_abi_exports_exactly_its_names(self) -> None:
        for_cxx = {"MPII_Errhandler_set_cxx", "MPII_Keyval_set_proxy", "MPII_Op_set_cxx"}
        self.check("libmpi.so.12", Abi.MPICH, {"MPIR_Dup_fn", *for_cxx}, DATA)

    def test_no_variable_is_set_at_load_time(self) -> None:
        """The write would kill a program whose linker put its copy of a constant in read-only memory."""
        listing = run("nm", "--dynamic", "--defined-only", ".libs/libmpi.so.12")
        in_image = {name for _, letter, name in map(str.split, listing.splitlines()) if letter in "DR"}
        self.assertEqual(in_image, DATA)

    def test_the_standard_abi_exports_exactly_its_names(self) -> None:
        self.check("libmpi_abi.so.1", Abi.STANDARD, set(), set())


if __name__ == "__main__":
    unittest.main(verbosity=2)
