include lab.mk

.PHONY: test notebooks bench student handouts

test: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check --exclude '*.ipynb' .
	$(BIN)/ruff format --check --line-length 88 lectures/*.ipynb
	$(BIN)/mypy
	$(BIN)/python -m pytest --numprocesses 2 $(ARGS)

notebooks: $(READY)
	$(BIN)/python -m lectures store $(ARGS)

bench: .venv/.peers
	$(BIN)/python -m tests.benchmarks $(ARGS)

student: $(READY)
	$(BIN)/python -m lectures student $(ARGS)

handouts: $(READY)
	$(BIN)/python -m lectures handouts $(ARGS)

.venv/.peers: $(READY)
	$(BIN)/python -m pip install --quiet -r requirements.txt -e '.[peers]'
	@touch $@
