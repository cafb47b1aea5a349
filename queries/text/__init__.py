"""Russian and English words: their forms, their translations, and the cue language."""
