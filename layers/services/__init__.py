"""What each repository offers to other services and uses of theirs. A view joins the two."""
