"""The output of `slotscout evaluate`: text for the terminal, JSON, and a self-contained HTML page."""
