"""A synthetic archive that is large enough to fill many batches."""

import json

from hybrid_ie import Document
from hybrid_ie.io.jsonl import serialize_result

ARCHIVE_DOCUMENTS = [
    Document(
        str(index),
        f"Rebels bombed bank {index}. The maker recalled {index} toys."
        if index % 9 == 0
        else f"It rained for {index} days.",
    )
    for index in range(4200)
]
ARCHIVE_JSONL = "".join(
    json.dumps({"id": document.id, "text": document.text}) + "\n" for document in ARCHIVE_DOCUMENTS
)


def serialize_results(results):
    """Return `results` in a form whose comparison includes confidences and evidence."""
    return [serialize_result(result) for result in results]
