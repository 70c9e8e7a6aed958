"""Search by meaning. Only a release built with `semantic_model` imports this package."""

import os

# onnxruntime and huggingface-hub report usage to their makers unless these are set before they are imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
