"""`bench init`: drafts a card for a table or a folder. Only this package guesses, and it marks each guess."""
