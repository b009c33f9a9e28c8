# `make test` and `make build` need only Go. Other targets install their tools under .ci/tools.

# A source distribution has the file VERSION in place of git's history.
VERSION ?= $(shell cat VERSION 2>/dev/null || git describe --tags --match='v[0-9]*' --always --dirty 2>/dev/null \
	|| echo dev)
BUILD = CGO_ENABLED=0 go build -trimpath \
	-ldflags "-s -w -X github.com/tdsde/tdsde/runner.version=$(VERSION)"

# The assembler knows the NEON kernel's instructions only from Go 1.27.
ARM64 = GOTOOLCHAIN=go1.27.3 GOARCH=arm64
PLATFORMS = linux-amd64 linux-arm64 darwin-amd64 darwin-arm64 windows-amd64 windows-arm64
GENERATOR = model/vec/gen

TOOLS = .ci/tools
LINT_VERSION = v2.15.0
LINTER ?= $(TOOLS)/$(LINT_VERSION)/golangci-lint
# Any environment with the packages of scripts/environment.yml will do.
PYTHON_ENV ?= $(TOOLS)/python
CONDA ?= micromamba
PYTHON = PATH="$(call absolute,$(PYTHON_ENV))/bin:$$PATH" python
WHEEL = TDSDE_VERSION=$(VERSION) $(PYTHON) -m hatchling build --target wheel
absolute = $(if $(filter /%,$1),$1,$(CURDIR)/$1)

.PHONY: build test test-race test-repriced test-neon test-slurm test-python lint lint-go lint-python tools generate \
	wheel dist $(PLATFORMS:%=dist-%) cross bench bench-cores notebook readme clean

build:
	$(BUILD) -o bin/ ./cmd/tdsde

# `make lint` runs all of go vet, and on a first build the part that go test would repeat takes long.
test:
	go test -vet=off ./...

# The detector makes arithmetic very slow, so it sees the numerical packages only through the runs of package runner.
CONCURRENT = atomicfile checkpoint filelock pool store
test-race:
	CGO_ENABLED=1 go test -race -short ./runner ./runner/tables $(CONCURRENT:%=./runner/internal/%)

# Builds the program again with other prices, and has it continue this build's runs.
test-repriced:
	go test ./runner -run UnderOtherPrices -repriced

# Needs qemu-aarch64, from Debian's qemu-user.
test-neon:
	$(ARM64) go vet ./model/vec
	$(ARM64) go test -short -exec qemu-aarch64 ./model/vec ./runner/internal/sim/...

# Needs Debian's slurmctld, slurmd, slurm-client and munge.
test-slurm: build
	scripts/slurm-cluster.sh scripts/test-slurm.sh bin/tdsde

# Installs the wheel outside the checkout, and tests it there. Then recomputes the reference values of the model.
test-python: $(PYTHON_ENV)
	scripts/test-python.sh "$(call absolute,$(PYTHON_ENV))/bin/python"
	$(PYTHON) model/testdata/reference.py

lint: lint-go lint-python

lint-go: $(LINTER)
	go vet ./...
	$(LINTER) run
	cd $(GENERATOR) && go vet ./... && "$(call absolute,$(LINTER))" run

lint-python: $(PYTHON_ENV)
	$(PYTHON) -m ruff check
	$(PYTHON) -m ruff format --check scripts model/testdata
	$(PYTHON) -m mypy

tools: $(LINTER) $(PYTHON_ENV)

$(TOOLS)/$(LINT_VERSION)/golangci-lint:
	GOBIN="$(CURDIR)/$(@D)" go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(LINT_VERSION)

$(TOOLS)/python: scripts/environment.yml
	@command -v $(CONDA) >/dev/null || { echo "$(CONDA) is missing: install it, or set CONDA=conda," \
		"or set PYTHON_ENV to an environment with the packages of $<" >&2; exit 1; }
	rm -rf $@
	$(CONDA) env create --yes --quiet --prefix "$(CURDIR)/$@" --file $< || { rm -rf $@; exit 1; }
	touch $@

generate:
	go generate ./model/vec

# The Python package with the program inside, for this machine.
wheel: $(PYTHON_ENV)
	$(if $(filter arm64,$(shell go env GOARCH)),$(ARM64)) $(WHEEL)

# An archive and a wheel for each platform.
dist: $(PLATFORMS:%=dist-%)

TARGET = GOOS=$(firstword $(subst -, ,$*)) $(if $(filter %-arm64,$*),$(ARM64),GOARCH=amd64)
$(PLATFORMS:%=dist-%): dist-%: $(PYTHON_ENV)
	rm -rf dist/tdsde-$*
	$(TARGET) $(BUILD) -o dist/tdsde-$*/ ./cmd/tdsde
	$(TARGET) $(WHEEL)
	mkdir dist/tdsde-$*/configs
	cp configs/*.yaml dist/tdsde-$*/configs/
	cp -R LICENSE README.md docs dist/tdsde-$*/
	$(TARGET) $(PYTHON) scripts/python/notices.py >dist/tdsde-$*/THIRD-PARTY-NOTICES.txt
	tar -C dist -czf dist/tdsde-$(VERSION)-$*.tar.gz tdsde-$*

# Every system and every processor once, at half the cost of dist. macOS and Windows are
# left unoptimised, and the last line builds the portable kernel that arm64 gets under Go 1.26.
cross: dist-linux-arm64
	GOOS=darwin $(ARM64) $(BUILD) -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/tdsde
	GOOS=windows GOARCH=amd64 $(BUILD) -gcflags='all=-N -l -dwarf=false' -o /dev/null ./cmd/tdsde
	GOARCH=arm64 go build ./model/vec

# For example: make bench BENCH="--rows td-S sde-S --kernel avx2"
bench: build $(PYTHON_ENV)
	OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(PYTHON) scripts/bench/bench.py bin/tdsde $(BENCH)

bench-cores: build $(PYTHON_ENV)
	$(PYTHON) scripts/bench/cores.py bin/tdsde $(BENCH)

# Leaves the executed notebook in results/.
notebook: build $(PYTHON_ENV)
	TDSDE_PROGRAM="$(CURDIR)/bin/tdsde" PYTHONPATH="$(CURDIR)/scripts/python" \
		$(PYTHON) -m nbconvert --to notebook --execute --output-dir results scripts/figures.ipynb

readme: build
	scripts/update-readme.sh bin/tdsde

clean:
	rm -rf bin dist $(TOOLS)
