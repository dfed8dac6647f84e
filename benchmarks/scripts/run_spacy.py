"""Run every component of the spaCy pipeline in PIPELINE_DIRECTORY on CORPUS.jsonl."""

import json
import sys
from pathlib import Path

import spacy

BATCH_SIZE = 64

if __name__ == "__main__":
    pipeline_directory, corpus_path = map(Path, sys.argv[1:])
    pipeline = spacy.load(pipeline_directory)
    with corpus_path.open(encoding="utf-8") as lines:
        for _ in pipeline.pipe((json.loads(line)["text"] for line in lines), batch_size=BATCH_SIZE):
            pass
