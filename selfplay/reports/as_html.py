"""A report as one HTML page, which has no scripts and loads nothing."""

import base64
from html import escape

from selfplay.reports.sections import Contents, Section, as_png

HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: #fff;
       max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; overflow-wrap: anywhere; }
h2 { font-size: 1.2rem; margin: 2rem 0 0; }
p { color: #555; margin: 0.2rem 0 0.8rem; }
img { width: 100%; }
.table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; font-size: 0.9rem;
        font-variant-numeric: tabular-nums; }
th, td { padding: 0.3rem 0.6rem; text-align: right; border-bottom: 1px solid #ddd;
         white-space: nowrap; }
th { border-bottom: 2px solid #888; }
tr > :first-child { text-align: left; }
ul { background: #fdf6e3; border-left: 4px solid #e69f00; padding: 0.6rem 1rem 0.6rem 2rem; }
code { display: inline-block; background: #f2f2f2; padding: 0 0.4rem; margin: 0.15rem 0; }
</style>"""


def render_html(contents: Contents) -> bytes:
    heading, *rows = contents.table
    settings = [f"{name}={value}" for name, value in contents.shared_settings.items()]
    parts = [
        HEAD,
        tags("title", contents.title),
        tags("h1", contents.title),
        '<div class="table"><table>',
        f"<tr>{tags('th', *heading)}</tr>",
        *(f"<tr>{tags('td', *row)}</tr>" for row in rows),
        "</table></div>",
        f"<ul>{tags('li', *contents.notes)}</ul>" if contents.notes else "",
        *map(_section, contents.sections),
        tags("h2", "Settings in common" if len(rows) > 1 else "Settings"),
        f"<p>{tags('code', *settings)}</p>",
        "</html>\n",
    ]
    return "\n".join(parts).encode(errors="replace")


def tags(name: str, *texts: str) -> str:
    """Every text goes into the page through here, so none can become markup."""
    return " ".join(f"<{name}>{escape(text)}</{name}>" for text in texts)


def _section(section: Section) -> str:
    png = base64.b64encode(as_png(section.height, section.draw)).decode()
    image = f'<img alt="{escape(section.title)}" src="data:image/png;base64,{png}">'
    return tags("h2", section.title) + tags("p", section.caption) + image
