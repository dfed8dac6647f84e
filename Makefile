PYTHON ?= python3
DATA ?= ../shared/data
BIN := .venv/bin
# torch has an environment of its own, so that the other tests show that nothing else needs it.
TORCH_BIN := .venv-encoder/bin

.PHONY: demo test test-core test-encoder benchmark shipped

demo: .venv/installed
	mkdir -p build
	$(BIN)/hybrid-ie induce --relevant corpora/recalls/relevant.jsonl --irrelevant corpora/recalls/irrelevant.jsonl --scenario recalls -o build/recalls.patterns
	$(BIN)/hybrid-ie inspect build/recalls.patterns --top 10
	$(BIN)/hybrid-ie extract corpora/recalls/new --patterns build/recalls.patterns --format table

test: test-core test-encoder

test-core: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/pytest --ignore tests/test_encoder.py

# mypy runs here, since it needs torch's types.
test-encoder: .venv-encoder/installed
	$(TORCH_BIN)/mypy
	$(TORCH_BIN)/pytest tests/test_encoder.py tests/test_estimators.py tests/test_stored_files.py -k encoder

benchmark: .venv/installed .venv-encoder/installed
	$(BIN)/python -m benchmarks --data $(DATA) $(ONLY)

shipped: .venv/installed
	$(BIN)/python tools/rebuild_shipped.py $(DATA)

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

.venv-encoder/installed: pyproject.toml
	$(PYTHON) -m venv .venv-encoder
	$(TORCH_BIN)/python -m pip install --quiet --editable '.[dev,encoder]'
	touch $@
