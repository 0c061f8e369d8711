PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest --numprocesses 2 --dist loadgroup --no-loadscope-reorder
SLOW := tests/cluster tests/deployment tests/end_to_end/test_ray.py tests/models/test_pretrained.py

.PHONY: demo test test-slow lint

demo: .venv/installed
	$(BIN)/redraft build examples/shop.jsonl --out .demo/model train.minutes=0.3
	$(BIN)/python examples/show_replies.py .demo/model examples/prompts.jsonl
	@echo "To serve it, with a console at http://127.0.0.1:8000:  $(BIN)/redraft serve .demo/model"
	@echo "Then ask it:  head -1 examples/prompts.jsonl | curl -s --data-binary @- http://127.0.0.1:8000/v1/reply"

test: .venv/installed
	$(PYTEST) $(addprefix --ignore ,$(SLOW)) $(PYTEST_FLAGS)

test-slow: .venv/installed
	$(PYTEST) $(SLOW) $(PYTEST_FLAGS)

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
