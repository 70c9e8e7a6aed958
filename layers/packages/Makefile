# uv finds or downloads Lambda's Python, but stops at pyenv's shim for a version that is not active.
PYTHON = PATH="$$PATH:$$(pyenv prefix 3.13 2>/dev/null)/bin" uv run --no-project --python 3.13 python
INSTALL = $(PYTHON) install.py "$(ARTIFACTS_DIR)"

build-X86Layer:
	$(INSTALL) core.txt x86_64

build-ArmLayer:
	$(INSTALL) core.txt aarch64

build-SignInX86Layer:
	$(INSTALL) signin.txt x86_64

build-SignInArmLayer:
	$(INSTALL) signin.txt aarch64

# Pure Python, so it suits both architectures.
build-OpenSearchLayer:
	$(INSTALL) opensearch.txt x86_64

build-SemanticX86Layer:
	$(INSTALL) semantic.txt x86_64

build-SemanticArmLayer:
	$(INSTALL) semantic.txt aarch64
