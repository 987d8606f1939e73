"""The data preparation of third-party Foundry systems: from an actor's stored values to those that its sheet shows."""
