"""learnable against its peers, on the same data with the same settings."""
