#!/usr/bin/env python3
"""Compares mpi.h with a packaged MPICH's, and the library's exported names with the API table.

Run it in the build folder. MPICH_CFLAGS names another MPICH's headers than those that pkg-config finds.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.dont_write_bytecode = True
sys.path.insert(0, str(ROOT / "maint"))

from generator.c_header import prototype  # noqa: E402
from generator.table import read_table  # noqa: E402

TABLE = read_table(ROOT / "maint/api")
PROCEDURES = [procedure for chapter in TABLE.chapters.values() for procedure in chapter]
COMPILER = shlex.split(os.environ.get("CC", "cc"))
OURS = ["-Iinclude", f"-I{ROOT}/include"]

DATA = {
    "MPI_UNWEIGHTED",
    "MPI_WEIGHTS_EMPTY",
    "MPI_F_STATUS_IGNORE",
    "MPI_F_STATUSES_IGNORE",
    "MPI_F08_STATUS_IGNORE",
    "MPI_F08_STATUSES_IGNORE",
    "MPI_T_PVAR_ALL_HANDLES",
}
STATUS_FIELDS = ("count_lo", "count_hi_and_cancelled", "MPI_SOURCE", "MPI_TAG", "MPI_ERROR")

# In MPICH's header, but not in MPI. The names that end in _T number its procedures.
PRIVATE = re.compile(r"MPI_(T_\w+_INVALID|AINT_FMT_\w+|FILE_DEFINED|PROTO_H_INCLUDED|(?!U?INT\d)\w+_T)")

# MPICH 4.0 lacks the const that the standard gives this one's array.
CORRECTED = {"MPI_Pready_list"}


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
class HeaderTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.theirs = mpich_flags()
        self.their_names = self.names(self.theirs)
        self.assertNotIn("#define METHANE", self.compile(self.theirs, "", "-E", "-dM"))

    def compile(self, flags: list[str], code: str, *options: str) -> str:
        source = self.folder / "probe.c"
        source.write_text(f"#include <mpi.h>\n{code}\n")
        return run(*COMPILER, *flags, *options, str(source))

    def names(self, flags: list[str]) -> set[str]:
        return set(re.findall(r"\bP?MPI_\w+", self.compile(flags, "", "-E", "-dD")))

    def values(self, flags: list[str], expressions: list[str]) -> dict[str, str]:
        prints = "".join(f'printf("%lld\\n", (long long)(intptr_t)({each}));\n' for each in expressions)
        includes = "#include <stddef.h>\n#include <stdint.h>\n#include <stdio.h>\n"
        program = str(self.folder / "probe")
        self.compile(flags, f"{includes}int main(void) {{ {prints} }}", "-o", program)
        return dict(zip(expressions, run(program).split()))

    def test_constants_have_mpichs_values(self) -> None:
        names = {constant.name for group in TABLE.groups for constant in group.constants}
        shared = sorted(names & self.their_names)
        self.assertGreater(len(shared), 0.9 * len(names))
        ours, theirs = self.values(OURS, shared), self.values(self.theirs, shared)
        # MPICH 4.0 spelt the Fortran types that its compiler lacked as the null handle.
        lacking = {name for name in shared if theirs[name] == theirs["MPI_DATATYPE_NULL"]} & {"MPI_INTEGER16"}
        self.assertEqual(
            {name: theirs[name] for name in shared if ours[name] != theirs[name]}.keys() - lacking, set()
        )

    def test_types_have_mpichs_sizes_and_layout(self) -> None:
        c_types = {kind.c_type for kind in TABLE.kinds.values() if re.fullmatch(r"MPI_\w+", kind.c_type)}
        expressions = [
            f"{measure}({c_type})" for c_type in sorted(c_types) for measure in ("sizeof", "_Alignof")
        ]
        for status in ("MPI_Status", "MPI_F08_status"):
            expressions += [f"offsetof({status}, {field})" for field in STATUS_FIELDS]
        self.assertEqual(self.values(OURS, expressions), self.values(self.theirs, expressions))

    def test_prototypes_agree_with_mpichs(self) -> None:
        """C refuses a second declaration of another type. The parentheses get past MPICH's macros."""
        known = [each for each in PROCEDURES if each.c_name in self.their_names - CORRECTED]
        self.assertGreater(len(known), 0.85 * len(PROCEDURES))
        code = "\n".join(
            prototype(each, "").replace(each.c_name, f"({each.c_name})", 1) + ";" for each in known
        )
        self.compile(self.theirs, code, "-fsyntax-only")

    def test_callback_types_agree_with_mpichs(self) -> None:
        ours = self.compile(OURS, "", "-E", "-P")
        typedefs = re.findall(r"typedef \w+ MPI_\w+_function\w*\([^;]+;", ours)
        self.assertGreater(len(typedefs), 15)
        self.compile(self.theirs, "\n".join(typedefs), "-std=c11", "-fsyntax-only")

    def test_nothing_of_mpichs_is_missing(self) -> None:
        missing = {name for name in self.their_names - self.names(OURS) if not PRIVATE.fullmatch(name)}
        self.assertEqual(missing, set())


class LibraryTest(unittest.TestCase):
    LIBRARY = ".libs/libmpi.so.12"

    def test_exports_are_exactly_the_tables(self) -> None:
        listing = run("nm", "--dynamic", "--defined-only", self.LIBRARY)
        exported = {name: letter for _, letter, name in map(str.split, listing.splitlines())}
        expected = {"P" + procedure.c_name: "T" for procedure in PROCEDURES} | {"MPIR_Dup_fn": "T"}
        expected |= {procedure.c_name: "W" for procedure in PROCEDURES}
        self.assertEqual(exported.keys(), expected.keys() | DATA)
        self.assertEqual({name: exported[name] for name in expected}, expected)

    def test_soname_is_mpichs(self) -> None:
        self.assertIn("soname: [libmpi.so.12]", run("readelf", "--dynamic", self.LIBRARY))


if __name__ == "__main__":
    unittest.main(verbosity=2)
