"""How any paid work is run: the runner, its ledger, the fleet of actors, cluster jobs and publishing."""
