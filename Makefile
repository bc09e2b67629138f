# Each target sets up what it needs. Variables: PYTHON, DATA=folder, VECTORS=file, SEED=n,
# PRESET=paper, RAW=1, TEXT=files of unlabelled text, FLAGS=further flags for the target's script.
PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
BIN = $(VENV)/bin
RUN = $(BIN)/python -m
OPTIONS = $(if $(DATA),--data="$(DATA)") $(if $(SEED),--seed=$(SEED)) $(FLAGS)
REPRODUCE = reproduce-ncbi reproduce-bc2gm reproduce-jnlpba

.PHONY: demo test lint ablations benchmark models vocabularies $(REPRODUCE)
.PRECIOUS: $(VENV)/.with-%

demo: $(VENV)/.installed
	$(BIN)/gram-cnn demo

test: $(VENV)/.with-test
	$(RUN) pytest --numprocesses=2 --dist=loadfile $(FLAGS)

lint: $(VENV)/.with-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

$(REPRODUCE): reproduce-%: $(VENV)/.with-addons
	$(RUN) experiments.reproduce --corpus=$* $(if $(PRESET),--preset=$(PRESET)) \
	  $(if $(RAW),--raw) $(if $(VECTORS),--vectors="$(VECTORS)") $(OPTIONS)

ablations: $(VENV)/.installed
	$(RUN) experiments.ablations $(OPTIONS)

models: $(VENV)/.with-vectors $(PEERS)/.installed
	$(RUN) experiments.bundled --teacher=$(PEERS)/bin/python $(OPTIONS) $(TEXT)

vocabularies: $(VENV)/.with-vocabularies
	$(RUN) experiments.vocabularies.standard $(OPTIONS)
	$(RUN) experiments.linking_odds $(OPTIONS)
	$(RUN) experiments.vocabularies.genes $(OPTIONS)
	$(RUN) experiments.genes_weights $(OPTIONS)

benchmark: $(VENV)/.with-test $(PEERS)/.installed
	$(RUN) experiments.benchmarks.whole_job $(OPTIONS) $(TEXT)
	$(RUN) experiments.benchmarks.tagging --peers=$(PEERS)/bin/python $(OPTIONS) $(TEXT)
	$(RUN) experiments.benchmarks.scaling $(OPTIONS) $(TEXT)
	$(RUN) experiments.benchmarks.baseline $(OPTIONS)

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.installed: setup.py | $(BIN)/python
	$(RUN) pip install --quiet --editable .
	@touch $@

$(VENV)/.with-%: setup.py | $(BIN)/python
	$(RUN) pip install --quiet --editable ".[$*]"
	@touch $@ $(VENV)/.installed

$(PEERS)/.installed: experiments/peers.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/python -m pip install --quiet --requirement $<
	@touch $@
