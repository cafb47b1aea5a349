"""What the stages of a question's path hand to one another."""
