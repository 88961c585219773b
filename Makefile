# Each target is `python -m lectures TARGET`, which sets up .venv first. Windows can type just that.
PYTHON ?= python3
TARGETS = lab live edit student handouts notebooks changes nbval test test-elsewhere bench

.PHONY: $(TARGETS)
$(TARGETS):
	$(PYTHON) -m lectures $@ $(if $(DIR),"$(DIR)") $(ARGS)
