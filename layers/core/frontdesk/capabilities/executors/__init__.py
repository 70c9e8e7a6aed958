"""Executors: each takes a call, sends it to one kind of backend, and gives a report.

To add a kind, implement `base.Executor` in a module here, give `ExecutorConfig` its fields, and list it in
`kinds.py`. Tasks, retries and logging then work for it unchanged.
"""
