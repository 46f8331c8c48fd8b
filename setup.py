import os
import re
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

HAS_BOUNDS_CHECKS = os.environ.get("MULTICUE_BOUNDSCHECK") == "1"

if sys.platform == "win32":
    FLAGS = ["/std:c++17", "/O2"]
else:
    # No fused multiply-add, so that scores round identically on every processor.
    FLAGS = [
        "-std=c++17",  # Apple's Clang 16 and older default to C++98
        "-O3",
        "-g0",
        "-Wno-sign-compare",
        "-Wno-unused-function",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-ffp-contract=off",
    ]
    FLAGS += ["-D_GLIBCXX_ASSERTIONS"] if HAS_BOUNDS_CHECKS else []

extensions = [
    Extension(".".join(path.with_suffix("").parts[1:]), [path.as_posix()], language="c++", extra_compile_args=FLAGS)
    for path in sorted(Path("src").rglob("*.pyx"))
]


def read_package_description() -> str:
    """Return the README without its images and relative links, which a package index cannot resolve."""
    text = re.sub(r"!\[.*?\]\(.*?\)\n*", "", Path("README.md").read_text(encoding="utf-8"))
    return re.sub(r"\[([^\]]+)\]\((?!https:).*?\)", r"\1", text)


setup(
    long_description=read_package_description(),
    long_description_content_type="text/markdown",
    ext_modules=cythonize(
        extensions,
        include_path=["src"],
        build_dir="build/checked" if HAS_BOUNDS_CHECKS else "build/cython",
        compiler_directives={
            "language_level": 3,
            "boundscheck": HAS_BOUNDS_CHECKS,
            "initializedcheck": HAS_BOUNDS_CHECKS,
            "wraparound": False,
            "cdivision": True,
            "auto_pickle": False,
        },
    ),
    options={
        "build": {"build_base": "build/checked" if HAS_BOUNDS_CHECKS else "build"},
        "build_ext": {"parallel": os.cpu_count()},
    },
)
