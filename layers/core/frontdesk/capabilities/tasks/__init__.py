"""Jobs that outlast a request: their states and their storage. `capabilities/worker.py` runs them."""
