"""Renders templates. In HTML and in Markdown alike, whatever is filled in stays text."""

import re

import jinja2

from mandatemarshal.base import text


def render(package: str, template: str, **context: object) -> str:
    """Fill in one of a package's `templates/`. An HTML one extends `base.html`, which allows no script."""
    is_html = template.endswith(".html")
    environment = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(name) for name in (package, "mandatemarshal.base")]),
        autoescape=is_html,
        finalize=None if is_html else _as_markdown_text,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return text.printable(environment.get_template(template).render(context))


def _as_markdown_text(value: object) -> str:
    """On one line, so that it cannot leave its cell, quotation or list item."""
    line = text.one_line(str(value))
    return re.sub(r"[\\`*\[\]<>|~$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^[#+=-]|(?<=\d)[.)](?= )", r"\\\g<0>", line)
