"""Renders templates. Whatever is filled in stays text, unless the filter `prose` renders it as safe Markdown."""

import re

import jinja2
from markupsafe import Markup

from mandatemarshal.base import text


def render(package: str, template: str, **context: object) -> str:
    """Fill in one of a package's `templates/`. An HTML one extends `base.html`, which allows no script."""
    is_html = template.endswith(".html")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, "mandatemarshal.base")]),
        autoescape=is_html,
        finalize=None if is_html else as_markdown_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters["prose"] = lambda source, prefix="": _prose(source, prefix, is_html)
    return text.printable(environment.get_template(template).render(context))


def _prose(source: str, prefix: str, is_html: bool) -> Markup:
    """Render a model's Markdown. In a Markdown page, `prefix` starts each of its lines."""
    from mandatemarshal.base import prose

    if is_html:
        return Markup(f'<div class="prose">{prose.as_html(source)}</div>')
    return Markup("\n".join(f"{prefix}{line}".rstrip() for line in prose.as_markdown(source).split("\n")))


def as_markdown_text(value: object) -> str:
    """Escape a value and put it on one line, so that it cannot leave its cell, quotation or list item."""
    if isinstance(value, Markup):
        return value
    line = text.one_line(str(value))
    return re.sub(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\d)[.)](?= )", r"\\\g<0>", line)
