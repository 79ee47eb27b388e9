"""One page that holds its own styles, scripts and data, and may load nothing else."""

import base64
import hashlib
import json
from importlib.resources import files
from string import Template

from sdp_hook.formats.context import Context
from sdp_hook.formats.html.data import page_data
from sdp_hook.report import Report

STYLES = ("theme", "page", "treemap", "table", "detail", "evidence")
# Joined into one script, in which each may use the names of those before it.
SCRIPTS = (
    "dom arrows clicks folding address search evidence summary view folders squarify tiles treemap totals "
    "table filters waterfall detail sheet page"
).split()


def _read(path: str) -> str:
    return files(__name__).joinpath(path).read_text(encoding="utf-8")


def _hash_source(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _policy(style: str, script: str) -> str:
    return (
        f"default-src 'none'; style-src {_hash_source(style)}; script-src {_hash_source(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
    )


def render(report: Report, context: Context) -> str:
    style = "\n".join(_read(f"styles/{name}.css") for name in STYLES)
    script = "\n".join(_read(f"scripts/{name}.js") for name in SCRIPTS)
    # Inside a script element, only `</script` and `<!--` mean anything to the HTML parser.
    data = json.dumps(page_data(report, context), separators=(",", ":")).replace("<", "\\u003c")
    page = Template(_read("page.html"))
    return page.substitute(policy=_policy(style, script), style=style, script=script, data=data)
