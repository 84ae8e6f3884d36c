#!/usr/bin/env python3
"""Runs programs that are tied to other MPI libraries under mpiexec. Run it in the build folder."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path.cwd()
COMPILER = shlex.split(os.environ.get("CC", "cc"))
MPICH_ABI = ["-Iinclude", f"-I{HERE.parents[1]}/include"]
STANDARD_ABI = [f"{option}/mpi_abi" for option in MPICH_ABI]
ON_METHANE = "Methane 2\n" * 2

PMPI_TOOL = r"""
#include <mpi.h>
#include <stdio.h>
int MPI_Comm_size(MPI_Comm comm, int* size) { puts("seen"); return PMPI_Comm_size(comm, size); }
"""
SPAWNER = """
#include <mpi.h>
int main(int argc, char** argv) {
    MPI_Comm children;
    MPI_Init(&argc, &argv);
    MPI_Comm_spawn(argv[1], MPI_ARGV_NULL, 3, MPI_INFO_NULL, 0, MPI_COMM_WORLD, &children,
                   MPI_ERRCODES_IGNORE);
    return MPI_Finalize();
}
"""
LARGE_TLS = """
__attribute__((tls_model("initial-exec"))) __thread char storage[100000];
char* place(void) { return storage; }
"""
CXX_BINDINGS = r"""
#include <mpi.h>
#include <cstdio>
int main() {
    char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0, one = 1, size = 0;
    MPI::Init();
    MPI_Get_library_version(version, &length);
    MPI::COMM_WORLD.Allreduce(&one, &size, 1, MPI::INT, MPI::SUM);
    std::printf("%.7s %d\n", version, size);
    MPI::Finalize();
}
"""


class SwapTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def compile(self, name: str, source: object, *options: object, headers: list[str] = MPICH_ABI) -> Path:
        """The source is a file, or the text of one."""
        text = source.read_text() if isinstance(source, Path) else str(source)
        command = [*COMPILER, *headers, "-o", self.folder / name, "-x", "c", "-", "-x", "none", *options]
        subprocess.run(list(map(str, command)), input=text, text=True, check=True)
        return self.folder / name

    def library(
        self, name: str, source: object = HERE / "other_mpi.c", headers: list[str] = MPICH_ABI
    ) -> Path:
        return self.compile(name, source, "-shared", "-fPIC", f"-Wl,-soname,{name}", headers=headers)

    def program(
        self, *libraries: Path, source: object = HERE / "program.c", headers: list[str] = MPICH_ABI
    ) -> Path:
        """It has a DT_RPATH, which even LD_LIBRARY_PATH does not override."""
        options = f"-Wl,--no-as-needed,--disable-new-dtags,-rpath,{self.folder}"
        return self.compile(f"with_{libraries[0].name}", source, options, *libraries, headers=headers)

    def mpiexec(self, *words: object, **variables: str) -> "subprocess.CompletedProcess[str]":
        command = [str(BUILD / "mpiexec"), "-n", "2", *map(str, words)]
        environment = os.environ | variables
        return subprocess.run(
            command, env=environment, capture_output=True, text=True, timeout=60, check=False
        )

    def output(self, *words: object, **variables: str) -> str:
        result = self.mpiexec(*words, **variables)
        self.assertEqual((result.returncode, result.stderr), (0, ""))
        return "".join(sorted(result.stdout.splitlines(keepends=True)))

    def test_each_name_of_mpichs_library_gives_methane(self) -> None:
        for name in ("libmpi.so.12", "libmpich.so.12", "libmpi.so.0", "libmpicxx.so.12", "libmpichcxx.so.12"):
            with self.subTest(name):
                self.assertEqual(self.output(self.program(self.library(name))), ON_METHANE)

    def test_the_standard_abi_stays_the_standard_abi(self) -> None:
        program = self.program(self.library("libmpi_abi.so.1", headers=STANDARD_ABI), headers=STANDARD_ABI)
        self.assertEqual(self.output(program), ON_METHANE)

    def test_a_library_opened_by_its_path_is_swapped(self) -> None:
        script = (
            "import ctypes, sys; mpi = ctypes.CDLL(sys.argv[1]); size = ctypes.c_int(); "
            "mpi.MPI_Init(None, None); mpi.MPI_Comm_size(0x44000000, ctypes.byref(size)); "
            "print(size.value); mpi.MPI_Finalize()"
        )
        for name in ("libmpi.so", "libmpi.so.12.6.2"):
            with self.subTest(name):
                self.assertEqual(self.output(sys.executable, "-c", script, self.library(name)), "2\n2\n")

    def test_it_reaches_through_a_script(self) -> None:
        program = self.program(self.library("libmpi.so.12"))
        self.assertEqual(self.output("sh", "-c", '"$0"; exit', program), ON_METHANE)

    @unittest.skipUnless(shutil.which("mpiexec.hydra"), "needs Hydra (package mpich)")
    def test_it_reaches_ranks_that_hydra_starts(self) -> None:
        program = self.program(self.library("libmpi.so.12"))
        hosts = ("-launcher", "fork", "-hosts", "localhost,127.0.0.1")
        loopback = {
            "UCX_TLS": "tcp,self",
            "UCX_NET_DEVICES": "lo",
            "FI_PROVIDER": "tcp",
            "FI_TCP_IFACE": "lo",
        }
        self.assertEqual(self.output(*hosts, program, **loopback), ON_METHANE)

    def test_it_reaches_spawned_ranks(self) -> None:
        program = self.program(self.library("libmpi.so.12"))
        parent = self.compile("parent", SPAWNER, f"{BUILD}/.libs/libmpi.so")
        self.assertEqual(self.output(parent, program), "Methane 3\n" * 3)

    def test_it_can_be_turned_off(self) -> None:
        program = self.program(self.library("libmpi.so.12"))
        self.assertEqual(self.output(program, METHANE_SWAP="Off"), "Other 1\n" * 2)
        self.assertEqual(self.output("-genv", "METHANE_SWAP", "off", program), "Other 1\n" * 2)
        self.assertIn("METHANE_SWAP", self.mpiexec(program, METHANE_SWAP="maybe").stderr)

    def test_similar_names_are_left_alone(self) -> None:
        for name in ("libmpi.so.120", "libmpix.so.12", "mylibmpi.so.12"):
            with self.subTest(name):
                self.assertEqual(self.output(self.program(self.library(name))), "Other 1\n" * 2)

    def test_other_programs_load_no_mpi(self) -> None:
        self.assertNotIn("libmpi", self.output("cat", "/proc/self/maps"))

    def test_the_users_auditors_stay(self) -> None:
        auditor = self.library("auditor.so", "unsigned la_version(unsigned version) { return version; }")
        expected = f"{auditor}:{BUILD}/.libs/libmethane_swap.so\n" * 2
        self.assertEqual(self.output("printenv", "LD_AUDIT", LD_AUDIT=str(auditor)), expected)
        self.assertEqual(self.output("-env", "LD_AUDIT", auditor, "printenv", "LD_AUDIT"), expected)
        program = self.program(self.library("libmpi.so.12"))
        self.assertEqual(self.output(program, LD_AUDIT=str(auditor)), ON_METHANE)

    def test_a_preloaded_tool_sees_each_call_once(self) -> None:
        program, tool = self.program(self.library("libmpi.so.12")), self.library("tool.so", PMPI_TOOL)
        self.assertEqual(self.output("-env", "LD_PRELOAD", tool, program), ON_METHANE + "seen\n" * 2)

    def test_a_library_may_have_large_static_tls(self) -> None:
        program = self.program(self.library("libmpi.so.12"), self.library("liblarge.so", LARGE_TLS))
        self.assertEqual(self.output(program), ON_METHANE)
        self.assertEqual(self.output(program, GLIBC_TUNABLES="glibc.rtld.optional_static_tls=9"), ON_METHANE)

    def test_each_rank_names_its_library(self) -> None:
        errors = self.mpiexec(self.program(self.library("libmpi.so.12")), METHANE_VERBOSE="1").stderr
        for rank in (0, 1):
            self.assertIn(f"rank {rank}: library: {BUILD}/.libs/libmpi.so.12", errors)

    def test_a_program_for_open_mpi_is_refused(self) -> None:
        program = self.program(self.library("libmpi.so.40"))
        result = self.mpiexec(program)
        self.assertEqual((result.returncode, result.stdout), (1, ""))
        self.assertIn(f"{program} was built for Open MPI's ABI (it needs libmpi.so.40)", result.stderr)

    def test_a_tool_that_is_only_linked_with_open_mpi_runs(self) -> None:
        tool = self.program(self.library("libmpi.so.40"), source="int main(void) { return 0; }")
        self.assertEqual(self.output(tool), "")

    def test_a_ranks_child_may_use_open_mpi(self) -> None:
        parent, child = (self.program(self.library(name)) for name in ("libmpi.so.12", "libmpi.so.40"))
        self.assertEqual(self.output(parent, child), ON_METHANE + "Other 1\n" * 2)

    @unittest.skipUnless(shutil.which("mpicxx.mpich"), "needs Debian's MPICH (package libmpich-dev)")
    def test_mpichs_cxx_bindings_run_on_methane(self) -> None:
        source, program = self.folder / "bindings.cpp", self.folder / "bindings"
        source.write_text(CXX_BINDINGS)
        subprocess.run(["mpicxx.mpich", "-fno-lto", source, "-o", program], check=True)
        self.assertEqual(self.output(program), ON_METHANE)


if __name__ == "__main__":
    unittest.main(verbosity=2)
