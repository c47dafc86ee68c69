"""Takes any workload from its trial to its results. `runner` is the place to start reading."""
