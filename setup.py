"""Puts libpagefit, and the libraries that it needs, into the Python package.

The library is built in build/library, with the options in the environment's CMAKE_ARGS, unless PAGEFIT_LIBRARY names
one that is already built.
"""

import functools
import os
import platform
import re
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py
from wheel.bdist_wheel import bdist_wheel

ROOT = Path(__file__).resolve().parent
FOR_WINDOWS = os.environ.get("PAGEFIT_LIBRARY", "").endswith(".dll")
# Every system that the wheel's tag admits has these.
SYSTEM = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so")
# From N in GLIBCXX_3.4.N to the manylinux_2_M that promises it. For any later one, this system stands in.
GLIBC_WITH_LIBSTDCXX = {29: 34, 30: 35}


@functools.cache
def built_library() -> Path:
    if named := os.environ.get("PAGEFIT_LIBRARY"):
        return Path(named).resolve(strict=True)
    if platform.system() == "Windows":
        raise SystemExit("pagefit is not built on Windows itself. Install the wheel that scripts/package-windows makes.")
    folder = ROOT / "build" / "library"
    options = ["-G", "Ninja", "-DPAGEFIT_PROGRAMS=OFF", *shlex.split(os.environ.get("CMAKE_ARGS", ""))]
    try:
        subprocess.run(["cmake", "-S", str(ROOT), "-B", str(folder), *options], check=True)
    except (OSError, subprocess.CalledProcessError):
        needed = re.findall(
            r"^build +(?!qt6|libqcustomplot|fonts)(\S+)$", (ROOT / "scripts/packages.txt").read_text(), re.MULTILINE
        )
        raise SystemExit(f"pagefit could not be configured. On Debian it needs:\napt install {' '.join(needed)}")
    # A compiler takes up to 1.5 GB.
    room = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 1_500_000_000
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(max(1, min(len(os.sched_getaffinity(0)), room)))
    subprocess.run(["cmake", "--build", str(folder), "--parallel", jobs, "--target", "pagefit-library"], check=True)
    return folder / "lib" / "libpagefit.so"


def carried_by(library: Path) -> dict[str, str]:
    """The name and the path of each library that it needs, and that a system may lack."""
    listing = subprocess.check_output(["ldd", str(library)], text=True)
    return {name: path for name, path in re.findall(r"(\S+) => (/.+) \(", listing) if not SYSTEM.match(name)}


def least_glibc() -> int:
    """The minor version of glibc in the oldest systems that have every symbol that the wheel asks for."""
    files = [str(built_library()), *carried_by(built_library()).values()]
    asked = set(subprocess.check_output(["objdump", "--private-headers", *files], text=True).split())
    least = [int(found[1]) for word in asked if (found := re.fullmatch(r"GLIBC_2\.(\d+)[.\d]*", word))]
    for word in asked:
        if (found := re.fullmatch(r"GLIBCXX_3\.4\.(\d+)", word)) and int(found[1]) > 29:
            least.append(GLIBC_WITH_LIBSTDCXX.get(int(found[1]), int(platform.libc_ver()[1].split(".")[1])))
    return max(*least, GLIBC_WITH_LIBSTDCXX[29])


def bundle(library: Path, folder: Path) -> None:
    """Each copy gets a name of its own, so that it is not mistaken for another package's version of it."""
    needed = carried_by(library)
    renamed = {name: "libpagefit-" + name.removeprefix("lib") for name in needed}
    for name, source in {"libpagefit.so": str(library), **{renamed[name]: needed[name] for name in needed}}.items():
        copy = shutil.copy(source, folder / name)
        subprocess.run(["strip", "--strip-unneeded", copy], check=True)
        renames = [word for pair in renamed.items() for word in ("--replace-needed", *pair)]
        for change in (renames, ["--set-soname", name], ["--force-rpath", "--set-rpath", "$ORIGIN"]):
            subprocess.run(["patchelf", *change, copy], check=True)


class BuildWithLibrary(build_py):
    def run(self) -> None:
        super().run()
        folder = Path(self.build_lib, "pagefit", "lib")
        folder.mkdir(parents=True, exist_ok=True)
        if FOR_WINDOWS:
            shutil.copy(built_library(), folder)
        else:
            bundle(built_library(), folder)
        shutil.copy(ROOT / "docs" / "licences.md", folder)
        notices = "share/doc/pagefit/licences" if FOR_WINDOWS else "licences"
        shutil.copytree(built_library().parents[1] / notices, folder / "licences")


class BinaryDistribution(Distribution):
    def has_ext_modules(self) -> bool:
        return True


class WheelForEveryPython(bdist_wheel):
    def get_tag(self) -> tuple[str, str, str]:
        return "py3", "none", "win_amd64" if FOR_WINDOWS else f"manylinux_2_{least_glibc()}_{platform.machine()}"


with tempfile.TemporaryDirectory() as scratch:
    setup(
        version=re.findall(r"project\(pagefit VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0],
        distclass=BinaryDistribution,
        cmdclass={"build_py": BuildWithLibrary, "bdist_wheel": WheelForEveryPython},
        options={"build": {"build_base": scratch}},
    )
