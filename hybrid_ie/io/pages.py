"""Self-contained HTML pages.

A page embeds its data as JSON, and its script builds the DOM from text nodes. Text from documents
is therefore never parsed as markup.
"""

import json
from base64 import b64encode
from collections.abc import Iterable, Sequence
from hashlib import sha256
from pathlib import Path
from typing import Any

from hybrid_ie.io.atomic import open_atomic_text
from hybrid_ie.io.jsonl import serialize_result
from hybrid_ie.records import Result

_ASSET_DIRECTORY = Path(__file__).with_name("page_assets")
_PAGE_TEMPLATE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{script_digest}'">
<title>{title}</title>
<style>{style}</style>
<body class="{page_name}"><h1>{title}</h1>
<script type="application/json" id="data">{data_json}</script>
<script>{script}</script>
</html>
"""


def save_page(page_name: str, data: object, path: Path) -> None:
    """Write a page that works offline, and whose security policy allows only its own script.

    Args:
        page_name: The stem of the page's script in page_assets, which is also the page's title.
        data: A JSON-serializable value, which the script reads as `pageData`.
        path: The output file.
    """
    script = _read_asset("common.js") + _read_asset(f"{page_name}.js")
    html = _PAGE_TEMPLATE.format(
        page_name=page_name,
        title=page_name.capitalize(),
        style=_read_asset("page.css"),
        script=script,
        script_digest=b64encode(sha256(script.encode()).digest()).decode(),
        # With "<" escaped, a "</script>" in the data cannot close its element.
        data_json=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    with open_atomic_text(path) as stream:
        stream.write(html)


def save_result_page(results: Iterable[Result], path: Path, roles: Sequence[str] = ()) -> None:
    """Write the page of events and errors. It embeds only the texts of documents with events.

    Args:
        results: The results to show.
        path: The output file.
        roles: The order of the role columns. Other roles follow, and unused ones are omitted.
    """
    records: list[dict[str, Any]] = []
    document_count = 0
    for result in results:
        document_count += 1
        if result.events or result.error:
            text = result.document.text if result.document and result.events else ""
            records.append(serialize_result(result) | {"text": text})
    used_roles = dict.fromkeys(
        role for record in records for event in record.get("events", ()) for role in event["roles"]
    )
    ordered_roles = [role for role in dict.fromkeys([*roles, *used_roles]) if role in used_roles]
    data = {"document_count": document_count, "roles": ordered_roles, "results": records}
    save_page("results", data, path)


def _read_asset(file_name: str) -> str:
    return (_ASSET_DIRECTORY / file_name).read_text(encoding="utf-8")
