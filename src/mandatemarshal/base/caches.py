"""Tells by its name what kind of file git is ignoring: one that tools make again, or one with secrets."""

_MADE_AGAIN = frozenset(
    """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache .ipynb_checkpoints .tox .nox
    .venv venv .eggs htmlcov .coverage coverage coverage.xml .nyc_output test-results playwright-report
    node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .astro .angular .turbo .vite .parcel-cache
    .eslintcache .docusaurus storybook-static .cache cache .sass-cache vendor Pods DerivedData .build .dart_tool
    build _build dist out target bin obj site _site deps .gradle .terraform .zig-cache zig-out CMakeFiles
    .DS_Store Thumbs.db
    """.split()  # noqa: SIM905
)
_MADE_AGAIN_ENDINGS = (
    ".egg-info",
    ".pyc",
    ".pyo",
    ".o",
    ".obj",
    ".a",
    ".so",
    ".dylib",
    ".class",
    ".tsbuildinfo",
    ".log",
)
_SECRET_NAMES = (".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", "id_rsa", "id_ecdsa", "id_ed25519")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".keystore", ".jks")
_TEMPLATE_ENDINGS = (".example", ".sample", ".template", ".dist")


def is_cache(path: str) -> bool:
    """Whether this path in a project is, or lies in, a cache, a build's output or installed dependencies.

    Ask only about what git ignores: a tracked `build/` or `bin/` is somebody's work.
    """
    return any(name in _MADE_AGAIN or name.endswith(_MADE_AGAIN_ENDINGS) for name in path.split("/"))


def is_secret_file(path: str) -> bool:
    """Whether a file of this name usually holds passwords or keys."""
    name = path.rpartition("/")[2].lower()
    if name.endswith(_TEMPLATE_ENDINGS):
        return False
    return name in _SECRET_NAMES or name.startswith(".env.") or name.endswith(_SECRET_ENDINGS)
