"""`python -m lectures COMMAND`. Each command imports the slow things that it needs only when it runs."""
