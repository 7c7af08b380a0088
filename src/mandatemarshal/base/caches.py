"""Tells by its name what kind of file git is ignoring: one that tools make again, or one with secrets."""

_BY_PRODUCTS = frozenset(
    """
    __pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache .ipynb_checkpoints htmlcov
    .coverage coverage.xml .nyc_output test-results playwright-report .turbo .vite .vite-temp .parcel-cache .eslintcache
    .cache .sass-cache .gradle .zig-cache .DS_Store Thumbs.db
    """.split()  # noqa: SIM905
)
_BY_PRODUCT_ENDINGS = (".pyc", ".pyo", ".tsbuildinfo", ".log", ".swp")
_DEPENDENCIES = frozenset(
    """
    .tox .nox .venv venv .eggs site-packages node_modules bower_components .pnpm-store .yarn vendor Pods .terraform
    """.split()  # noqa: SIM905
)
_OUTPUT = frozenset(
    """
    .next .nuxt .svelte-kit .astro .angular .docusaurus storybook-static DerivedData .build .dart_tool _build _site
    zig-out CMakeFiles CMakeCache.txt
    """.split()  # noqa: SIM905
)
_USUALLY_OUTPUT = frozenset(("build", "dist", "out", "target", "bin", "obj", "site", "deps", "cache", "coverage"))
"""People give these names to folders of their own too."""
_DOCUMENT_ENDINGS = tuple(
    """
    .md .txt .rst .org .tex .pdf .doc .docx .odt .ppt .pptx .xls .xlsx .ods .csv .tsv .jsonl .parquet .ipynb .sql .db
    .sqlite .sqlite3 .sh .patch .diff
    """.split()  # noqa: SIM905
)
_OUTPUT_ENDINGS = (".o", ".obj", ".a", ".so", ".dylib", ".class")
_SECRET_NAMES = (".env", ".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", "id_rsa", "id_ecdsa", "id_ed25519")
_SECRET_BEGINNINGS = (".env.", ".env-", ".env_", ".dev.vars")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".keystore", ".jks")
_TEMPLATE_ENDINGS = tuple(mark + word for mark in ".-_" for word in ("example", "sample", "template", "dist"))


def is_cache(path: str) -> bool:
    """Whether this path in a project is, or lies in, a cache, a build's output or installed dependencies.

    Ask only about what git ignores: a tracked `build/` or `bin/` is somebody's work.
    """
    return is_surely_cache(path) or _has_name(path, _USUALLY_OUTPUT, ())


def is_surely_cache(path: str) -> bool:
    """Like `is_cache`, but only by the names that nobody gives a folder of their own. `build` and `out` are not."""
    return is_by_product(path) or is_dependency(path) or _has_name(path, _OUTPUT, _OUTPUT_ENDINGS)


def is_document(path: str) -> bool:
    """Whether a file of this name usually holds notes, data or a script, which a build would not make again."""
    return path.lower().endswith(_DOCUMENT_ENDINGS)


def is_by_product(path: str) -> bool:
    """Whether this is, or lies in, a tool's own cache, log or report, on which no check's result should depend."""
    return _has_name(path, _BY_PRODUCTS, _BY_PRODUCT_ENDINGS)


def is_dependency(path: str) -> bool:
    """Whether this is, or lies in, what a package manager installs."""
    return _has_name(path, _DEPENDENCIES) or ".egg-info/" in f"{path}/"


def _has_name(path: str, names: frozenset[str], endings: tuple[str, ...] = ()) -> bool:
    """Whether any part of a path is one of these names, or its last part has one of these endings."""
    parts = path.split("/")
    return parts[-1].endswith(endings) or not names.isdisjoint(parts)


def is_secret_file(path: str) -> bool:
    """Whether a file of this name usually holds passwords or keys."""
    name = path.rpartition("/")[2].lower()
    if name.endswith(_TEMPLATE_ENDINGS):
        return False
    return name in _SECRET_NAMES or name.startswith(_SECRET_BEGINNINGS) or name.endswith(_SECRET_ENDINGS)
