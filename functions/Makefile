# A function's own package is one small file. All that runs is in the layers.
build-%:
	cp *_function.py "$(ARTIFACTS_DIR)"
