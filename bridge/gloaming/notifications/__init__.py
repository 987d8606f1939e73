"""Sending the notifications of triggers, from the outbox to the destinations that this machine knows."""
