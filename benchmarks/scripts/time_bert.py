"""Print the seconds that MODEL_NAME's forward passes would take on CORPUS.jsonl, on one thread.

The time is measured on a sample of the documents, and extrapolated by character count.
"""

import json
import sys
import time
from pathlib import Path

import torch
from transformers import AutoModel, AutoTokenizer

SAMPLE_STRIDE = 20
MAX_WINDOW_TOKENS = 512

if __name__ == "__main__":
    model_name, corpus_path = sys.argv[1:]
    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(model_name)
    model = AutoModel.from_pretrained(model_name)
    with Path(corpus_path).open(encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines]
    sampled_texts = texts[::SAMPLE_STRIDE]
    start_time = time.perf_counter()
    with torch.inference_mode():
        for text in sampled_texts:
            input_ids = tokenizer(text, return_tensors="pt").input_ids
            for window in input_ids.split(MAX_WINDOW_TOKENS, dim=1):
                model(window)
    elapsed_seconds = time.perf_counter() - start_time
    print(elapsed_seconds * sum(map(len, texts)) / sum(map(len, sampled_texts)))
