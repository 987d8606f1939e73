"""Two-way synchronization of actor files and gloam.toml with the journal."""
