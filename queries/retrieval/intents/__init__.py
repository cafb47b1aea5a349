"""What is retrieved for each sub-intent: one module for each."""
