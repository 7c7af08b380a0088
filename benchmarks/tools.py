"""What is timed and what it is timed on, each fetched once into `.tools/benchmarks`."""

import shutil
import subprocess
import sys
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parent.parent
CACHE = CHECKOUT / ".tools/benchmarks"
PYTHON, PROGRAM = CACHE / "ours/bin/python", CACHE / "ours/bin/mandatemarshal"

_LINUX = r"""
apt-get download -qq linux-source-6.1
dpkg-deb --fsys-tarfile *.deb | tar -xO --wildcards '*/linux-source-6.1.tar.xz' | tar -xJ --strip-components=1
rm *.deb
sed -i '/^\/\*$/d' .gitignore  # Debian's packaging ignores the whole top level.
export HOME=/nonexistent
git init -qb main
git -c core.bigFileThreshold=1 -c pack.compression=1 add -Af  # Straight into one pack, as in a clone.
git -c gc.auto=0 -c user.name=Test -c user.email=test@example.invalid commit -qm Linux
"""


def install():
    """A wheel of the checkout as it is now, in a virtual environment of its own."""
    needs = "".join((CHECKOUT / name).read_text(encoding="utf-8") for name in ("pyproject.toml", "constraints.txt"))
    script = '"$1" -m venv .; bin/pip install -q -c "$2/constraints.txt" hatchling "$2[team]"'
    _cached("ours", sys.version + needs, script, sys.executable, CHECKOUT)
    sources = sorted(path for path in (CHECKOUT / "src").rglob("*.*") if path.suffix != ".pyc")
    script = '../ours/bin/pip install -q --no-deps --no-build-isolation --force-reinstall "$1"'
    _cached("source", needs + str([(path, path.stat().st_mtime_ns) for path in sources]), script, CHECKOUT)


def safety_net():
    """Node on the package's own entry point, as its plugin runs it. `npx` would add to its time."""
    package = "cc-safety-net@2.4.5"
    folder = _cached("cc-safety-net", package, 'npm install --silent --prefix . --ignore-scripts "$1"', package)
    return [shutil.which("node"), folder / "node_modules/cc-safety-net/dist/bin/cc-safety-net.js"]


def nah():
    return _from_pypi("nah", "0.11.0")


def agentic_preflight():
    return _from_pypi("agentic-preflight", "0.8.0")


def no_human():
    """It needs Python 3.12. The SDK's own copy of Claude Code is removed, so that only a stub can answer."""
    python = shutil.which("python3.12")
    if python is None:
        raise FileNotFoundError("no-human needs python3.12 on PATH")
    script = '"$1" -m venv .; bin/pip install -q "$2" pytest; rm lib/*/site-packages/claude_agent_sdk/_bundled/claude'
    return _cached("no-human", "0.2.4", script, python, "no-human==0.2.4") / "bin/nh"


def linux():
    """Debian's kernel source as a repository with one commit."""
    return _cached("linux", "6.1", _LINUX)


def _from_pypi(name, version):
    script = '"$1" -m venv .; bin/pip install -q "$2"'
    return _cached(name, f"{version} {sys.version}", script, sys.executable, f"{name}=={version}") / "bin" / name


def _cached(name, version, script, *arguments):
    """The folder that the script fills. It runs again when `version` changes, or if it did not finish."""
    folder, stamp = CACHE / name, CACHE / f"{name}.version"
    if not (folder.exists() and stamp.exists() and stamp.read_text(encoding="utf-8") == version):
        print(f"Preparing {folder.relative_to(CHECKOUT)}", file=sys.stderr)
        stamp.unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        command = ["bash", "-eo", "pipefail", "-c", f"export PIP_DISABLE_PIP_VERSION_CHECK=1; {script}", name]
        subprocess.run([*command, *arguments], cwd=folder, stdout=sys.stderr, check=True)
        stamp.write_text(version, encoding="utf-8")
    return folder
