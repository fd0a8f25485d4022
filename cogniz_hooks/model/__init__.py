"""What a memory is made of, and the events that it is made from."""
