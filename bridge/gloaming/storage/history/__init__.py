"""The directory history/, in which a campaign's records travel through git."""
