"""Paid work as a Ray job: submitting and following it, and what changes on the head node. No key travels with one."""
