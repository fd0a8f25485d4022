"""Send the outbox to a back end, and take in what it has. capture/upload_policy.py says what may go."""
